const SHARDS = 256;

function hash(text: string, seed: number): number {
  let value = seed;
  for (let at = 0; at < text.length; at++) {
    value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
    value ^= value >>> 15;
  }
  return value >>> 0;
}

/** A registry's millions of names are kept as 40-bit hashes. Stored data depends on this function never changing. */
export const registryHash = (name: string) => ({
  shard: hash(name, 0x9e3779b9) % SHARDS,
  hash: hash(name, 0x811c9dc5),
});

export function inRegistryShard(sorted: Uint32Array, wanted: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) < wanted) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === wanted;
}
