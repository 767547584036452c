import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 2;

/** Long work queues here, so that one turn of the event loop runs one slice, however many are waiting. */
let queue = Promise.resolve();

/** Cuts long work into slices, between which short requests get through. The first slice does not wait. */
export function pacer() {
  let sinceMs = performance.now();
  return {
    due: () => performance.now() - sinceMs > SLICE_MS,
    async rest(): Promise<void> {
      await (queue = queue.then(() => nextTurn()));
      sinceMs = performance.now();
    },
  };
}

export type Pacer = ReturnType<typeof pacer>;
