import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const MIN_PERCENT = 50;
const MAX_PERCENT = 300;
const ROOM_BYTES = 64 * 1024 * 1024;
const REVIEW_MS = 1000;

/**
 * On a large machine V8 lets the heap grow to four times what is live before it collects, which is too much for a large
 * heap. A small one needs that room: buffers count against it too, and would set off several collections a second.
 */
function boundGrowth(): void {
  function review() {
    const wanted = Math.round((100 * ROOM_BYTES) / getHeapStatistics().used_heap_size);
    setFlagsFromString(`--heap-growing-percent=${Math.min(MAX_PERCENT, Math.max(MIN_PERCENT, wanted))}`);
  }
  review();
  setInterval(review, REVIEW_MS).unref();
}

export function tuneHeap(): void {
  boundGrowth();
  // While caches fill, V8 learns to allocate a request's objects straight into the old generation, and never unlearns it.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
