import { describeProblems } from '@assay/api';
import type { Consumer } from '@assay/contracts';
import { counter, every, tracing, type Log } from '@assay/runtime';
import type { ConsumerMessages, JsMsg } from 'nats';
import type { z } from 'zod';
import type { DeadLetters } from './dead-letters.ts';
import { traceparentOf } from './headers.ts';
import { ACK_WAIT_MS, decodeEvent, type Streams } from './streams.ts';

const PULL_MS = 1000;
const PULL_SIZE = 1000;
const RETRY_MS = 250;

const consumed = counter('assay_events_consumed_total', 'Events taken from a stream', 'stream', 'outcome');

/** An event as a consumer gets it. */
export interface Received<Event> {
  event: Event;
  subject: string;
  /** The same for every delivery of this event, for events that bring no id. */
  brokerId: string;
  brokerTime: Date;
}

export function parseEvent<Event>(schema: z.ZodType<Event>, json: unknown): Event {
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new Error(describeProblems(parsed.error, 'the event'));
  return parsed.data;
}

export interface Handler<Event> {
  /** An event for which this throws goes to the dead-letter stream, with the error's message as the reason. */
  parse: (json: unknown, subject: string) => Event;
  /** Must commit before it resolves, and must be idempotent. When it throws, the events come again. */
  apply: (received: Received<Event>[]) => Promise<unknown>;
  /** How long an unordered consumer rests between commits, so that a busy stream shares them. */
  restMs?: number;
}

/** PostgreSQL refuses the data itself (classes 22 and 54), so another attempt would only block the stream. */
const isPermanent = (error: unknown) => /^(22|54)\w{3}$/.test(String((error as { code?: unknown } | null)?.code));

export function consume<Event>(
  streams: Streams,
  dead: DeadLetters,
  log: Log,
  consumer: Consumer,
  handler: Handler<Event>,
) {
  const { stream } = consumer;
  const queue: JsMsg[] = [];
  let pulling: ConsumerMessages | undefined;

  async function bury(message: JsMsg, position: number, payload: string, reason: string) {
    await dead.add(`${brokerIdOf(message)}-${position}`, message.subject, payload, reason);
    consumed.inc({ stream, outcome: 'dead_letter' });
  }

  /** A message holds one event or an array of them. */
  async function read(message: JsMsg): Promise<Received<Event>[]> {
    let items: unknown[];
    try {
      const json = decodeEvent(message.data, message.headers);
      items = Array.isArray(json) && json.length > 0 && json.every((item) => typeof item === 'object') ? json : [json];
    } catch (error) {
      await bury(message, 0, message.string(), `not JSON: ${(error as Error).message}`);
      return [];
    }
    const received: Received<Event>[] = [];
    const id = brokerIdOf(message);
    const brokerTime = new Date(message.info.timestampNanos / 1e6);
    for (const [position, item] of items.entries()) {
      try {
        received.push({
          event: handler.parse(item, message.subject),
          subject: message.subject,
          brokerId: `${id}-${position}`,
          brokerTime,
        });
      } catch (error) {
        await bury(message, position, textOf(item, message), (error as Error).message);
      }
    }
    return received;
  }

  async function handle(messages: JsMsg[]): Promise<void> {
    const received: Received<Event>[] = [];
    for (const message of messages) received.push(...(await read(message)));
    try {
      const parent = messages.map(traceparentOf).find(Boolean);
      const apply = () => handler.apply(received);
      if (received.length > 0)
        await (parent || consumer.ordered ? tracing.incoming(`consume ${stream}`, parent, apply) : apply());
      consumed.inc({ stream, outcome: 'applied' }, received.length);
    } catch (error) {
      if (!isPermanent(error)) throw error;
      const [only] = messages;
      if (only && messages.length === 1)
        await bury(only, 0, only.string(), `cannot be stored: ${(error as Error).message}`);
      else for (const message of messages) await handle([message]);
    }
  }

  const worker = every(handler.restMs ?? PULL_MS, `applying ${stream} events`, log, async () => {
    const messages = queue.splice(0);
    if (messages.length === 0) return;
    const stillWorking = setInterval(() => messages.forEach((message) => message.working()), ACK_WAIT_MS / 3);
    try {
      await handle(messages);
      // A crash before this line leaves the effect committed and the event unacknowledged, so it comes again.
      for (const message of messages) message.ack();
    } catch (error) {
      for (const message of messages) message.nak(RETRY_MS);
      throw error;
    } finally {
      clearInterval(stillWorking);
    }
  });

  const puller = every(0, `reading the ${stream} stream`, log, async (signal) => {
    const source = await streams.ensureConsumer(consumer);
    if (signal.aborted) return;
    const messages = (pulling = await source.fetch({ max_messages: PULL_SIZE, expires: PULL_MS }));
    // A pull that the broker forgot, by a restart or a deleted stream, never ends by itself.
    const forgotten = setTimeout(() => messages.stop(), PULL_MS * 1.5);
    try {
      for await (const message of messages) {
        queue.push(message);
        if (handler.restMs === undefined) worker.wake();
      }
    } finally {
      clearTimeout(forgotten);
    }
  });

  return async () => {
    const stopped = puller.stop();
    pulling?.stop();
    await stopped;
    await worker.stop();
    for (const message of queue.splice(0)) message.nak();
  };
}

const brokerIdOf = ({ info }: JsMsg) => `${Math.round(info.timestampNanos / 1000)}-${info.streamSequence}`;

function textOf(item: unknown, message: JsMsg): string {
  try {
    return JSON.stringify(item);
  } catch {
    return message.string(); // It is nested too deeply to be written again.
  }
}
