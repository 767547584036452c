import { setImmediate as nextTurn } from 'node:timers/promises';
import { Unavailable } from './errors.ts';

const SLICE_MS = 1;

/** Long work queues here, so that one turn of the event loop runs one slice, however many are waiting. */
let queue = Promise.resolve();

/**
 * Cuts long work into slices, between which short requests get through. The first slice does not wait. Past `untilMs`
 * nobody waits for the work any more, and `rest` throws.
 */
export function pacer(untilMs = Infinity) {
  let sinceMs = performance.now();
  return {
    due: () => performance.now() - sinceMs > SLICE_MS,
    async rest(): Promise<void> {
      await (queue = queue.then(() => nextTurn()));
      sinceMs = performance.now();
      if (sinceMs > untilMs) throw new Unavailable('The request took too long. Try again with fewer items.');
    },
  };
}

export type Pacer = ReturnType<typeof pacer>;
