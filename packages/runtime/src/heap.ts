// Two V8 settings. docs/performance.md has what each one saves.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const MIN_PERCENT = 25;
const MAX_PERCENT = 300;
const MIN_ROOM_BYTES = 64 * 1024 * 1024;
const MAX_ROOM_BYTES = 224 * 1024 * 1024;
/** A burst can triple a small heap within a second, and the percentage for the idle heap would then give far too much room. */
const REVIEW_MS = 100;

const within = (value: number, min: number, max: number) => Math.min(max, Math.max(min, value));

/**
 * Sets how far the heap may grow before the next full collection. A small heap gets more room than V8 would give it:
 * buffers count against that room, and would cause several collections a second. A large heap gets less.
 */
function boundGrowth(): void {
  let current: number | undefined;
  function review() {
    const used = getHeapStatistics().used_heap_size;
    const room = within(used / 2, MIN_ROOM_BYTES, MAX_ROOM_BYTES);
    const percent = within(Math.round((100 * room) / used), MIN_PERCENT, MAX_PERCENT);
    if (percent !== current) setFlagsFromString(`--heap-growing-percent=${percent}`);
    current = percent;
  }
  review();
  setInterval(review, REVIEW_MS).unref();
}

export function tuneHeap(): void {
  boundGrowth();
  // While caches fill, most objects survive, so V8 would allocate all later requests' objects in the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
