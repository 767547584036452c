// Takes messages through a consumer's handler. What it cannot take becomes a dead letter, and holds up nothing.
import { describeProblems } from '@assay/api';
import type { Checkpoint, Consumer } from '@assay/contracts';
import { counter, pacer, tracing } from '@assay/runtime';
import { decodeText, messageOf } from '@assay/text';
import type { z } from 'zod';
import type { DeadLetters, Refused } from './dead-letters.ts';
import { traceparentOf } from './headers.ts';
import type { Message } from './message.ts';
import { decodeEvent } from './streams.ts';

/** The most events in one call of `apply`. It gets fewer while calls are slow or fail, as a long transaction does. */
const MAX_APPLIED = 1000;
const SLOW_APPLY_MS = 500;

const consumed = counter('assay_events_consumed_total', 'Events taken from a stream', 'stream', 'outcome');

/** An event as a consumer gets it. */
export interface Received<Event> {
  event: Event;
  subject: string;
  /** The same for every delivery of this event, for events that bring no id. */
  brokerId: string;
  /** When the broker stored it, in microseconds. */
  brokerTimeUs: number;
}

export function parseEvent<Event>(schema: z.ZodType<Event>, json: unknown): Event {
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new Error(describeProblems(parsed.error, 'the event'));
  return parsed.data;
}

export interface Handler<Event> {
  /** False for an event that is left to another consumer. A message that is not JSON is offered as undefined. */
  takes?: (json: unknown, subject: string) => boolean;
  /** An event for which this throws becomes a dead letter, with the error's message as the reason. */
  parse: (json: unknown, subject: string, brokerTime: Date) => Event;
  /** Why an event that is applied is kept as a dead letter too. */
  incomplete?: (event: Event) => string | undefined;
  /** Must commit before it resolves, and must be idempotent. When it throws, the events come again. */
  apply: (received: Received<Event>[]) => Promise<unknown>;
  /** How long an unordered consumer rests between commits, so that a busy stream shares them. */
  restMs?: number;
  /** With one, an ordered consumer applies the waiting messages together. */
  checkpoint?: Checkpoint;
}

/** A parsed event, and a function that describes it as a dead letter. */
type Parsed<Event> = Received<Event> & { refuse: (reason: string) => Refused };

/** PostgreSQL refuses the data itself (classes 22 and 54), so another attempt would only block the stream. */
const isPermanent = (error: unknown) => /^(22|54)\w{3}$/.test(String((error as { code?: unknown } | null)?.code));

function textOf(item: unknown, message: Message): string {
  try {
    return JSON.stringify(item) ?? decodeText(message.data);
  } catch {
    return decodeText(message.data); // It is nested too deeply to be written again.
  }
}

/** A message holds one event or an array of them. */
function* parseMessage<Event>(message: Message, handler: Handler<Event>): Iterable<Parsed<Event> | Refused> {
  const { subject, timeUs, sequence } = message;
  const idAt = (position: number) => `${timeUs}-${sequence}-${position}`;
  let json: unknown;
  try {
    json = decodeEvent(message.data, message.headers);
  } catch (error) {
    if (handler.takes?.(undefined, subject) === false) return;
    yield { id: idAt(0), subject, payload: decodeText(message.data), reason: `not JSON: ${messageOf(error)}` };
    return;
  }
  const isList = Array.isArray(json) && json.some((item) => typeof item === 'object');
  for (const [position, item] of (isList ? (json as unknown[]) : [json]).entries()) {
    if (handler.takes?.(item, subject) === false) continue;
    const brokerId = idAt(position);
    const refuse = (reason: string) => ({ id: brokerId, subject, payload: textOf(item, message), reason });
    try {
      const event = handler.parse(item, subject, new Date(timeUs / 1000));
      const incomplete = handler.incomplete?.(event);
      yield { event, subject, brokerId, brokerTimeUs: timeUs, refuse };
      if (incomplete) yield refuse(incomplete);
    } catch (error) {
      yield refuse(messageOf(error));
    }
  }
}

export function handling<Event>({ stream, ordered }: Consumer, handler: Handler<Event>, dead: DeadLetters) {
  let limit = MAX_APPLIED;
  /** What is applied of messages that will come again, so that each try gets further. */
  const applied = new Set<string>();

  /** Returns the events that cannot be stored, which it finds by halving. */
  async function apply(events: Parsed<Event>[], parent: string | undefined): Promise<Refused[]> {
    const startedMs = performance.now();
    const fewer = Math.ceil(Math.min(limit, events.length) / 4);
    try {
      const run = () => handler.apply(events);
      await (parent || ordered ? tracing.incoming(`consume ${stream}`, parent, run) : run());
      limit = performance.now() - startedMs > SLOW_APPLY_MS ? fewer : Math.min(MAX_APPLIED, limit * 2);
      for (const { brokerId } of events) applied.add(brokerId);
      consumed.inc({ stream, outcome: 'applied' }, events.length);
      return [];
    } catch (error) {
      if (!isPermanent(error)) {
        limit = fewer;
        throw error;
      }
      if (events.length === 1) return events.map(({ refuse }) => refuse(`cannot be stored: ${messageOf(error)}`));
      const half = events.length >> 1;
      return [...(await apply(events.slice(0, half), parent)), ...(await apply(events.slice(half), parent))];
    }
  }

  return async (messages: Message[]): Promise<void> => {
    const parent = messages.map(traceparentOf).find(Boolean);
    const events: Parsed<Event>[] = [];
    const refused: Refused[] = [];
    const flush = async () => events.length > 0 && refused.push(...(await apply(events.splice(0), parent)));
    // Parsing a backlog in one go would hold up the requests that the same process answers.
    const pace = pacer();
    for (const message of messages) {
      for (const item of parseMessage(message, handler)) {
        if (pace.due()) await pace.rest();
        if ('reason' in item) refused.push(item);
        else if (!applied.has(item.brokerId) && events.push(item) >= limit) await flush();
      }
    }
    await flush();
    applied.clear();
    if (refused.length === 0) return;
    await dead.add(refused);
    consumed.inc({ stream, outcome: 'dead_letter' }, refused.length);
  };
}
