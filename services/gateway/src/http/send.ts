import type { ServerResponse } from 'node:http';
import { counter, type Log } from '@assay/runtime';
import { Allowance, type Speed } from './allowance.ts';
import type { Call, Reply } from './reply.ts';

/** A body up to this size fits in the socket's buffer, and is sent without waiting. A larger one goes in such chunks. */
export const CHUNK_BYTES = 64 * 1024;

const cutOff = counter('assay_http_cut_off_total', 'Answers that were begun and not finished', 'cause');

type Outcome = 'sent' | 'client_left' | 'client_too_slow' | 'failed';

function writeHead(response: ServerResponse, { status, body, rest, headers }: Reply, common: Call['headers']): void {
  if (body !== undefined) common['Content-Type'] = 'application/json; charset=utf-8';
  if (body !== undefined && !rest) common['Content-Length'] = Buffer.byteLength(body);
  response.writeHead(status, headers ? { ...common, ...headers } : common);
}

/** Resolves when the socket has taken the chunk, or when it is plain that it will not. */
function write(response: ServerResponse, chunk: Uint8Array, allowance: Allowance): Promise<Outcome> {
  const startedMs = performance.now();
  return new Promise((resolve) => {
    const settle = (outcome: Outcome) => {
      clearTimeout(timer);
      response.req.socket.off('close', left);
      allowance.moved(chunk.length, performance.now() - startedMs);
      resolve(outcome);
    };
    const left = () => settle('client_left');
    const timer = setTimeout(settle, allowance.leftMs, 'client_too_slow');
    if (response.req.socket.destroyed) return left();
    response.req.socket.once('close', left);
    response.write(chunk, (error) => settle(error ? 'client_left' : 'sent'));
  });
}

async function* piecesOf({ body = '', rest }: Reply): AsyncIterable<Uint8Array> {
  yield typeof body === 'string' ? Buffer.from(body) : body;
  if (rest) yield* rest;
}

/** Sends replies. A long one goes as fast as its client reads, and is cut off if that is too slow. */
export function replySender(log: Log, speed: Speed, totalMs: number) {
  const underWay = new Map<ServerResponse, Reply>();

  /** The last bytes hardly ever have to wait, unless the client has read none of many earlier answers. */
  function end(response: ServerResponse, body?: Reply['body']): void {
    const { socket } = response.end(body).req;
    if (socket.writableLength === 0) return;
    const timer = setTimeout(() => {
      cutOff.inc({ cause: 'client_too_slow' });
      socket.destroy();
    }, speed.stallMs);
    response.once('close', () => clearTimeout(timer));
  }

  async function writeBody(response: ServerResponse, reply: Reply): Promise<Outcome> {
    const allowance = new Allowance(speed, totalMs);
    for await (const piece of piecesOf(reply)) {
      for (let at = 0; at < piece.length; at += CHUNK_BYTES) {
        const outcome = await write(response, piece.subarray(at, at + CHUNK_BYTES), allowance);
        if (outcome !== 'sent') return outcome;
      }
    }
    return 'sent';
  }

  async function stream(response: ServerResponse, reply: Reply): Promise<void> {
    underWay.set(response, reply);
    const outcome = await writeBody(response, reply).catch((err: unknown): Outcome => {
      if (response.req.socket.destroyed) return 'client_left';
      log.warn({ err }, 'an answer could not be finished');
      return 'failed';
    });
    underWay.delete(response);
    if (outcome === 'sent') return end(response);
    cutOff.inc({ cause: outcome });
    if (outcome === 'failed') await reply.onUnfinished?.();
    response.req.socket.destroy();
  }

  return {
    /** Returns a promise only when it has to wait for the client. */
    send: (response: ServerResponse, reply: Reply, common: Call['headers']): Promise<void> | void => {
      writeHead(response, reply, common);
      if (reply.rest || (reply.body?.length ?? 0) > CHUNK_BYTES) return stream(response, reply);
      end(response, reply.body);
    },

    /** For a shutdown that can wait no longer. */
    cutOffAll: () =>
      Promise.all(
        [...underWay].map(async ([response, reply]) => {
          response.req.socket.destroy();
          await reply.onUnfinished?.();
        }),
      ),
  };
}
