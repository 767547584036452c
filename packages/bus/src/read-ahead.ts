// The broker gives an ordered consumer one message at a time, which makes its replicas take turns. The replica that has
// the turn reads the messages behind that one straight from the stream, and applies them together. When the broker
// hands those over later, the checkpoint shows that they only need acknowledging.
import type { Checkpoint, Consumer, Position } from '@assay/contracts';
import type { JsMsg } from 'nats';
import { fromDelivered, fromStored, type Message } from './message.ts';
import { isMissing } from './refusals.ts';
import type { Streams } from './streams.ts';

const MAX_MESSAGES = 1000;
const MAX_BYTES = 1024 * 1024;
/** The most messages that are asked for at once. Fewer are while they are large. */
const MAX_PARALLEL = 128;
/** While applied messages are being acknowledged, the stream is looked at this often for new ones. */
const LOOK_EVERY_MS = 20;

const covers = (applied: Position | undefined, { sequence, timeUs }: Position): applied is Position =>
  applied !== undefined && sequence <= applied.sequence && timeUs <= applied.timeUs;

export function readingAhead(
  { manager }: Streams,
  { stream, filter }: Consumer,
  checkpoint: Checkpoint,
  handle: (messages: Message[]) => Promise<void>,
) {
  let applied: Position | undefined;
  let lookedAtMs = -Infinity;

  const get = (seq: number) =>
    manager.streams.getMessage(stream, { seq }).then(fromStored, (error: unknown) => {
      if (!isMissing(error)) throw error;
    });

  /** Reads one batch from `first` on, and says where the next begins. */
  async function read(first: number, last: number) {
    const messages: Message[] = [];
    let [next, bytes] = [first, 0];
    for (let room = 8; next <= last && next - first < MAX_MESSAGES && bytes < MAX_BYTES;) {
      const count = Math.min(room, last - next + 1);
      for (const message of await Promise.all(Array.from({ length: count }, () => get(next++)))) {
        if (message) messages.push(message);
        bytes += message?.data.length ?? 0;
      }
      room = Math.min(MAX_PARALLEL, room * 4, Math.ceil(((MAX_BYTES - bytes) * (next - first)) / (bytes + 1)));
    }
    return { messages, next };
  }

  async function applyFrom(first: number, signal: AbortSignal): Promise<void> {
    for (let next = first; ;) {
      signal.throwIfAborted();
      const last = (await manager.streams.info(stream)).state.last_seq;
      lookedAtMs = performance.now();
      if (next > last) return;
      const batch = await read(next, last);
      await handle(batch.messages.filter(({ subject }) => subject === (filter ?? subject)));
      const newest = batch.messages.at(-1);
      // A crash before this line has the batch applied again, which changes nothing.
      if (newest) await checkpoint.write((applied = { sequence: newest.sequence, timeUs: newest.timeUs }));
      next = batch.next;
    }
  }

  /** Resolves when the delivered message is applied. */
  return async (delivered: JsMsg, signal: AbortSignal): Promise<void> => {
    const message = fromDelivered(delivered);
    const isLast = delivered.info.pending === 0;
    if (covers(applied, message) && (isLast || performance.now() - lookedAtMs < LOOK_EVERY_MS)) return;
    if (isLast) return handle([message]);
    applied = await checkpoint.read();
    await applyFrom(covers(applied, message) ? applied.sequence + 1 : message.sequence, signal);
  };
}
