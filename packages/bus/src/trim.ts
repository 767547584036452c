// A stream with a size limit refuses new events when it is full, so that none is dropped before it is applied. Room is
// made here instead, by removing the oldest events that all of Assay's consumers have acknowledged.
import { CONSUMERS, type Consumer, type StreamName } from '@assay/contracts';
import { messageOf } from '@assay/text';
import { DiscardPolicy, type JetStreamManager, type StreamConfig, type StreamInfo } from 'nats';
import { isMissing, jetStreamCode } from './refusals.ts';

/** Marks the streams to trim. Any other is as its operator wants it. */
const TRIMMED = 'Assay removes applied events as this stream fills.';
const TRIM_ABOVE = 0.5;
const MAX_BATCH = 256;
const SEQUENCE_NOT_FOUND = 10043;

const consumersOf = (name: string): Consumer[] => Object.values(CONSUMERS).filter(({ stream }) => stream === name);

/** A stream that Assay only writes drops its oldest events, since nothing says when they have been read. */
export const limitedTo = (name: StreamName, max_bytes: number): Partial<StreamConfig> =>
  consumersOf(name).length > 0
    ? { max_bytes, discard: DiscardPolicy.New, description: TRIMMED }
    : { max_bytes, discard: DiscardPolicy.Old };

const ignoreMissing = (error: unknown) => {
  if (!isMissing(error)) throw error;
};

/** The sequence up to which the consumer needs nothing more, in a stream that ended at `last` before this call. */
async function appliedUpTo(manager: JetStreamManager, { stream, name, filter }: Consumer, last: number) {
  const floor = (await manager.consumers.info(stream, name).catch(ignoreMissing))?.ack_floor.stream_seq ?? 0;
  if (!filter) return floor;
  // The floor does not pass events on other subjects.
  const newest = await manager.streams.getMessage(stream, { last_by_subj: filter }).catch(ignoreMissing);
  return (newest?.seq ?? 0) <= floor ? last : floor;
}

/** Another replica may be trimming too. */
const ignoreRemoved = (error: unknown) => {
  if (jetStreamCode(error) !== SEQUENCE_NOT_FOUND && !messageOf(error).includes('no message found')) throw error;
};

/** Removes a batch of the oldest events from a stream that is over half full. Returns whether there were any to remove. */
export async function trim(
  manager: JetStreamManager,
  { config, state }: StreamInfo,
  incomingBytes = 0,
): Promise<boolean> {
  if (config.description !== TRIMMED || config.max_bytes <= 0) return false;
  if (state.bytes + incomingBytes <= config.max_bytes * TRIM_ABOVE) return false;
  const applied = await Promise.all(consumersOf(config.name).map((each) => appliedUpTo(manager, each, state.last_seq)));
  const upTo = Math.min(
    ...applied,
    Math.floor((state.first_seq + state.last_seq) / 2),
    state.first_seq + MAX_BATCH - 1,
  );
  if (upTo < state.first_seq) return false;
  // One by one, because a purge on nats-server 2.9 also forgets the later deliveries that are not yet acknowledged.
  const sequences = Array.from({ length: upTo - state.first_seq + 1 }, (_, at) => state.first_seq + at);
  await Promise.all(
    sequences.map((seq) => manager.streams.deleteMessage(config.name, seq, false).catch(ignoreRemoved)),
  );
  return true;
}
