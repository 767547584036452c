import type { Checkpoint, Consumer } from '@assay/contracts';
import { microsecondsOf } from './message.ts';
import type { Streams } from './streams.ts';

const MAX_MARKS = 1000;

/**
 * Returns a function that gives a time, on the clock of `performance.now()`, before which every message that the stream
 * had stored is applied. It compares no clocks of two machines, and must be called often to stay exact.
 */
export function lagMeter({ manager, progress }: Streams, consumer: Consumer, checkpoint: Checkpoint) {
  let appliedAsOfMs = -Infinity;
  /** Where the stream ended at each earlier call that found a backlog. */
  let marks: { atMs: number; last: number }[] = [];

  return async (): Promise<number> => {
    const atMs = performance.now();
    const { backlog, floor } = await progress(consumer);
    if (backlog === 0) {
      marks = [];
      return (appliedAsOfMs = atMs);
    }
    const { state } = await manager.streams.info(consumer.stream);
    const ahead = await checkpoint.read();
    // A checkpoint from before the stream's first message may belong to an earlier stream of this name.
    const applied = Math.max(floor, ahead && ahead.timeUs >= microsecondsOf(state.first_ts) ? ahead.sequence : 0);
    marks = [...marks.slice(-MAX_MARKS), { atMs, last: state.last_seq }];
    appliedAsOfMs = Math.max(appliedAsOfMs, marks.findLast(({ last }) => last <= applied)?.atMs ?? -Infinity);
    return appliedAsOfMs;
  };
}
