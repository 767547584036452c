import { once } from 'node:events';
import { Agent, request, type ClientRequestArgs, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Attempt } from '@assay/api';
import { messageOf } from '@assay/text';
import type { Guard } from './guard.ts';

export const ATTEMPT_TIMEOUT_MS = 10_000;
const MAX_RESPONSE_BYTES = 4096;
const RESPONSE_BODY_MS = 500;
/** Long enough for a burst of deliveries, and shorter than a server waits before it closes an idle connection. */
const IDLE_MS = 1000;
const OFF_LIMITS = 'the address is private, loopback or reserved';

/** Opens a TLS connection, which emits `secureConnect`. */
export type Connect = (url: URL, addresses: string[]) => Socket;

interface Endpoint extends ClientRequestArgs {
  url: string;
  /** Gives a connection that the guard has passed. */
  open: () => Promise<Socket>;
}

/** A handshake costs more than all the rest of a delivery, so a connection is kept for the next one to the same URL. */
class Connections extends Agent {
  override getName = (options?: ClientRequestArgs) => (options as Endpoint).url;

  override createConnection(options: ClientRequestArgs, done?: (error: Error | null, socket: Duplex) => void) {
    (options as Endpoint).open().then(
      (socket) => done?.(null, socket),
      (error: Error) => done?.(error, undefined as never),
    );
    return undefined;
  }
}

/** Only the status counts. A little of the body is read so that a well-behaved endpoint can finish in peace. */
function drain(response: IncomingMessage): Promise<void> {
  return new Promise((resolve) => {
    let bytes = 0;
    setTimeout(resolve, RESPONSE_BODY_MS).unref();
    response.on('data', (chunk: Buffer) => (bytes += chunk.length) > MAX_RESPONSE_BYTES && resolve());
    response.once('end', resolve).on('error', () => resolve());
  });
}

/** Makes one attempt, and follows no redirect. It never throws. */
export function sender(guard: Guard, connect: Connect) {
  const agent = new Connections({ keepAlive: true, timeout: IDLE_MS });

  async function open(url: URL, addresses: string[], signal: AbortSignal): Promise<Socket> {
    const socket = connect(url, addresses).on('error', () => {});
    try {
      await once(socket, 'secureConnect', { signal });
      if (!guard.permits(socket.remoteAddress ?? '')) throw new Error(OFF_LIMITS);
      return socket;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }

  async function post(url: URL, headers: Record<string, string>, body: string, signal: AbortSignal): Promise<number> {
    const addresses = await guard.addressesOf(url);
    if (!addresses) throw new Error(OFF_LIMITS);
    if (addresses.length === 0) throw new Error('the name does not resolve');

    const endpoint: Endpoint = {
      agent,
      url: url.href,
      open: () => open(url, addresses, signal),
      method: 'POST',
      path: url.pathname + url.search,
      headers: { Host: url.host, ...headers, 'Content-Length': Buffer.byteLength(body) },
    };
    const outgoing = request(endpoint).on('error', () => {});
    try {
      const [response] = (await once(outgoing.end(body), 'response', { signal })) as [IncomingMessage];
      await drain(response);
      return response.statusCode ?? 0;
    } catch (error) {
      // The endpoint may close a kept connection in the moment that it is used again. That is no failed attempt.
      const wasClosed = /^(ECONNRESET|EPIPE)$/.test(String((error as NodeJS.ErrnoException).code));
      if (outgoing.reusedSocket && wasClosed) return await post(url, headers, body, signal);
      throw error;
    } finally {
      // Once the response has ended, this leaves the connection open.
      outgoing.destroy();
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
