import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Attempt } from '@assay/api';
import { messageOf } from '@assay/text';
import type { Guard } from './guard.ts';

export const ATTEMPT_TIMEOUT_MS = 10_000;
const MAX_RESPONSE_BYTES = 4096;
const RESPONSE_BODY_MS = 500;
const OFF_LIMITS = 'the address is private, loopback or reserved';

/** Opens a TLS connection, which emits `secureConnect`. */
export type Connect = (url: URL, addresses: string[]) => Socket;

/** Only the status counts. A little of the body is read so that a well-behaved endpoint can finish in peace. */
function drain(response: IncomingMessage): Promise<void> {
  return new Promise((resolve) => {
    let bytes = 0;
    setTimeout(resolve, RESPONSE_BODY_MS).unref();
    response.on('data', (chunk: Buffer) => (bytes += chunk.length) > MAX_RESPONSE_BYTES && resolve());
    response.once('end', resolve).on('error', () => resolve());
  });
}

/** Makes one attempt on a connection of its own, and follows no redirect. It never throws. */
export function sender(guard: Guard, connect: Connect) {
  async function post(url: URL, headers: Record<string, string>, body: string, signal: AbortSignal): Promise<number> {
    const addresses = await guard.addressesOf(url);
    if (!addresses) throw new Error(OFF_LIMITS);
    if (addresses.length === 0) throw new Error('the name does not resolve');

    const socket = connect(url, addresses).on('error', () => {});
    try {
      await once(socket, 'secureConnect', { signal });
      if (!guard.permits(socket.remoteAddress ?? '')) throw new Error(OFF_LIMITS);
      const outgoing = request({
        method: 'POST',
        path: url.pathname + url.search,
        headers: { Host: url.host, ...headers, 'Content-Length': Buffer.byteLength(body), Connection: 'close' },
        createConnection: () => socket,
      });
      const [response] = (await once(outgoing.on('error', () => {}).end(body), 'response', { signal })) as [
        IncomingMessage,
      ];
      await drain(response);
      return response.statusCode ?? 0;
    } finally {
      socket.destroy();
    }
  }

  return async (url: string, headers: Record<string, string>, body: string): Promise<Attempt> => {
    const started = new Date();
    const signal = AbortSignal.timeout(ATTEMPT_TIMEOUT_MS);
    const outcome = await post(new URL(url), headers, body, signal).then(
      (status_code) => ({
        status_code,
        error: status_code >= 300 && status_code < 400 ? 'redirects are not followed' : null,
      }),
      (error: unknown) => ({
        status_code: null,
        error: signal.aborted
          ? `no response within ${ATTEMPT_TIMEOUT_MS / 1000} seconds`
          : messageOf(error)
              .replace(/[\p{Cc}\p{Cs}]/gu, ' ')
              .slice(0, 200),
      }),
    );
    return { at: started.toISOString(), ...outcome, duration_ms: Date.now() - started.getTime() };
  };
}

export type Send = ReturnType<typeof sender>;
