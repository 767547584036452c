import { setTimeout as sleep } from 'node:timers/promises';
import { describeProblems } from '@assay/api';
import { Bytes, type Operation } from '@assay/contracts';
import { histogram, Rejected, tracing, Unavailable } from '@assay/runtime';
import { ErrorCode, NatsError, type Msg, type Subscription } from 'nats';
import type { Link } from './connection.ts';
import { headersOf, traceparentOf } from './headers.ts';
import { chunking } from './chunks.ts';

const DEFAULT_TIMEOUT_MS = 4000;
const FAULT_HEADER = 'Assay-Fault';
const HINT_HEADER = 'Assay-Hint';
const TIMEOUT_HEADER = 'Assay-Timeout-Ms';
/** In a cluster, a request can still be on its way to a replica that has just unsubscribed. */
const LATE_REQUEST_MS = 50;

const handled = histogram('assay_bus_request_seconds', 'Time to handle a request from the bus', 'operation', 'outcome');

const isBytes = (schema: unknown) => schema === Bytes;
const encode = (schema: unknown, value: unknown) =>
  isBytes(schema) ? (value as Uint8Array) : Buffer.from(JSON.stringify(value));
const decode = (schema: unknown, payload: Buffer): unknown =>
  isBytes(schema) ? payload : JSON.parse(payload.toString());

const faultOf = (error: unknown) =>
  error instanceof Rejected ? error.kind : error instanceof Unavailable ? 'unavailable' : 'error';

function errorOf(fault: string, message: string): Error {
  if (fault === 'invalid' || fault === 'too_large') return new Rejected(fault, message);
  return fault === 'unavailable' ? new Unavailable(message) : new Error(message);
}

/** What a handler is told beside the request. */
export interface Asked {
  hint: string | undefined;
  /** When the caller stops waiting, on the clock of `performance.now()`. */
  untilMs: number;
}

const askedIn = ({ headers }: Msg): Asked => ({
  hint: headers?.get(HINT_HEADER) || undefined,
  untilMs: performance.now() + Number(headers?.get(TIMEOUT_HEADER) || Infinity),
});

export function requests(link: Link) {
  const { pack, unpack, collected } = chunking(link);
  const subscriptions: Subscription[] = [];
  const inHand = new Set<Promise<void>>();

  async function exchange(
    { subject, hint }: Operation<unknown, unknown>,
    payload: Uint8Array,
    timeout: number,
  ): Promise<Buffer> {
    link.assertConnected();
    try {
      const { data, headers } = pack(payload);
      const reply = await link.nats.request(subject, data, {
        timeout,
        headers: headersOf({ ...headers, [HINT_HEADER]: hint, [TIMEOUT_HEADER]: String(timeout) }),
      });
      const fault = reply.headers?.get(FAULT_HEADER);
      if (fault) throw errorOf(fault, reply.string());
      return await unpack(reply);
    } catch (error) {
      if (!(error instanceof NatsError)) throw error;
      const how = error.code === String(ErrorCode.NoResponders) ? 'is not running' : 'did not answer in time';
      throw new Unavailable(`The ${subject.split('.')[1]} service ${how}. Try again shortly.`, { cause: error });
    }
  }

  /** Throws Unavailable when nobody answers in time. The request may have taken effect all the same. */
  function request<Request, Reply>(
    operation: Operation<Request, Reply>,
    input: Request,
    timeoutMs = DEFAULT_TIMEOUT_MS,
  ) {
    return tracing.outgoing(operation.subject, { 'messaging.system': 'nats' }, async () => {
      const reply = await exchange(operation, encode(operation.request, input), timeoutMs);
      return operation.reply.parse(decode(operation.reply, reply));
    });
  }

  /** Each request goes to one replica. */
  function serve<Request, Reply>(
    operation: Operation<Request, Reply>,
    handler: (input: Request, asked: Asked) => Reply | Promise<Reply>,
  ) {
    async function answer(message: Msg) {
      const asked = askedIn(message);
      const input = operation.request.safeParse(decode(operation.request, await unpack(message)));
      if (!input.success) throw new TypeError(describeProblems(input.error, 'the request'));
      const reply = await handler(input.data, asked);
      const { data, headers } = pack(encode(operation.reply, reply));
      message.respond(data, { headers: headersOf({ ...headers, traceparent: undefined }) });
    }

    async function handle(message: Msg) {
      const done = handled.startTimer({ operation: operation.subject });
      try {
        const parent = traceparentOf(message);
        await (parent ? tracing.incoming(operation.subject, parent, () => answer(message)) : answer(message));
        done({ outcome: 'ok' });
      } catch (err) {
        const fault = faultOf(err);
        done({ outcome: fault });
        link.log?.[fault === 'error' ? 'error' : 'debug']({ err, operation: operation.subject }, 'a request failed');
        const text = err instanceof Error ? err.message : 'failed';
        if (!link.nats.isClosed()) message.respond(text, { headers: headersOf({ [FAULT_HEADER]: fault }) });
      }
    }

    const callback = (error: NatsError | null, message: Msg) => {
      if (error) return link.log?.error({ err: error, operation: operation.subject }, 'cannot serve');
      const handling: Promise<void> = handle(message).finally(() => inHand.delete(handling));
      inHand.add(handling);
    };
    subscriptions.push(link.nats.subscribe(operation.subject, { queue: 'replicas', callback }));
  }

  /** Takes no more requests, and resolves when those in hand are answered. */
  async function stopServing() {
    const drained = Promise.allSettled(subscriptions.splice(0).map((subscription) => subscription.drain()));
    await Promise.race([drained, sleep(2000, undefined, { ref: false })]);
    await sleep(LATE_REQUEST_MS);
    await Promise.all(inHand);
    await collected();
  }

  return { request, serve, stopServing };
}
