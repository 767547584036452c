// Two V8 settings. docs/performance.md has what each one saves.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const MIN_PERCENT = 30;
const MAX_PERCENT = 300;
const ROOM_BYTES = 64 * 1024 * 1024;
const REVIEW_MS = 1000;

/**
 * Sets how far the heap may grow before the next full collection. A small heap gets more room than V8 would give it:
 * buffers count against that room, and would cause several collections a second. A large heap gets less.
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
  // While caches fill, most objects survive, so V8 would allocate all later requests' objects in the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
