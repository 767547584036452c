const spread = (hash: number) => Math.imul(hash ^ (hash >>> 15), 0x9e3779b1);

/** Maps 32-bit hashes to ranks. Hashes can collide, so whoever looks one up must check what comes back. */
export class HashIndex {
  private readonly heads: Int32Array;
  /** Three numbers an entry: its hash, its rank and the offset of the next entry in its bucket. Offset 0 is none. */
  private entries: Int32Array;
  /** Sixteen bits a bucket. It is small enough to stay in the processor's cache, and answers most misses. */
  private readonly filter: Int32Array;
  private readonly shift: number;
  private end = 1;

  constructor(expectedEntries: number) {
    const bits = Math.max(4, Math.ceil(Math.log2(expectedEntries + 1)) - 1);
    this.shift = 32 - bits;
    this.heads = new Int32Array(2 ** bits);
    this.filter = new Int32Array(2 ** (bits - 1));
    this.entries = new Int32Array(1 + 3 * expectedEntries);
  }

  add(hash: number, rank: number): void {
    if (this.end + 3 > this.entries.length) {
      const grown = new Int32Array(2 * this.end + 3);
      grown.set(this.entries);
      this.entries = grown;
    }
    const mixed = spread(hash);
    const bucket = mixed >>> this.shift;
    this.filter[bucket >>> 1]! |= (1 << mixed) | (1 << (mixed >>> 5));
    this.entries[this.end] = hash;
    this.entries[this.end + 1] = rank;
    this.entries[this.end + 2] = this.heads[bucket]!;
    this.heads[bucket] = this.end;
    this.end += 3;
  }

  /** Adds the ranks filed under `hash` that `into` lacks. */
  collect(hash: number, into: number[]): void {
    const mixed = spread(hash);
    const bucket = mixed >>> this.shift;
    const mask = (1 << mixed) | (1 << (mixed >>> 5));
    if ((this.filter[bucket >>> 1]! & mask) !== mask) return;
    for (let at = this.heads[bucket]!; at !== 0; at = this.entries[at + 2]!) {
      const rank = this.entries[at + 1]!;
      if (this.entries[at] === hash && !into.includes(rank)) into.push(rank);
    }
  }
}
