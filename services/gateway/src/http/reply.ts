import type { IncomingMessage } from 'node:http';
import type { Needs } from '@assay/api';
import { isRefusal } from '@assay/contracts';
import type { Share } from '../fairness/share.ts';

/** What a route is given. */
export interface Call {
  request: IncomingMessage;
  query: URLSearchParams;
  params: Record<string, string | undefined>;
  /** The hash of the caller's key. Throws a 401 when the request brings none. */
  credential: () => string;
  /** The scopes of which the key needs one. Until a route sets them, metering refuses every limited key. */
  needs?: Needs;
  /** Headers for the response, whether it succeeds or not. */
  headers: Record<string, string | number>;
  /** What the request holds of the gateway's capacity, and for which account. */
  share: Share;
  /** Throws a Refusal for a body that is too large or too slow. `capName` is how that names the cap. */
  readBody: (maxBytes: number, capName: string) => Promise<Buffer>;
}

export interface Reply {
  status: number;
  /** JSON unless the headers say otherwise. */
  body?: string | Uint8Array;
  /** What follows `body`. Each piece is made when the client has read the one before. */
  rest?: AsyncIterable<Uint8Array>;
  /** Called when the gateway itself, and not the client, is why the body is not sent to its end. */
  onUnfinished?: () => Promise<unknown>;
  headers?: Record<string, string | number | string[]>;
}

export type Route = (call: Call) => Reply | Promise<Reply>;
export type Routes = Record<string, Partial<Record<'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE', Route>>>;

/** Undefined gives no body. */
export const json = (value: unknown, status = 200): Reply => ({ status, body: JSON.stringify(value) });

/** A request that is turned down. `detail` tells the client what is wrong and what to do. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly detail: string | { error: string; message: string },
    readonly headers: Record<string, string | number> = {},
  ) {
    super(typeof detail === 'string' ? detail : detail.message);
  }
}

/** Called before each step of work, so that nothing is done for a client that has gone. */
export function assertCallerWaits({ request }: Call): void {
  if (request.socket.destroyed) throw new Refusal(499, 'The client left before the answer.');
}

/** Makes a function that returns a service's reply, or throws the Refusal that the table gives for its reason. */
export const refusing =
  <Reason extends string>(table: Record<Reason, [status: number, detail: string]>) =>
  <Value extends object>(reply: Value | { refused: Reason }): Exclude<Value, { refused: string }> => {
    if (!isRefusal(reply)) return reply as Exclude<Value, { refused: string }>;
    const [status, detail] = table[reply.refused as Reason];
    throw new Refusal(status, detail);
  };
