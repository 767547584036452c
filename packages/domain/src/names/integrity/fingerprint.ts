import { isSeparator } from './spelling.ts';

/** npm allows 214 characters. A name with more letters than this is near no package. */
export const MAX_LETTERS = 256;
const BASE = 0x01000193;
const POWERS = new Int32Array(MAX_LETTERS + 1).fill(1);
for (let at = 1; at <= MAX_LETTERS; at++) POWERS[at] = Math.imul(POWERS[at - 1]!, BASE);

/** Rolling hashes of a name's letters. One instance is read into again and again, so a look-up builds no strings. */
export class Fingerprint {
  length = 0;
  wordCount = 0;
  /** Offsets into the letters: word `n` runs from `bounds[n]` to `bounds[n + 1]`. */
  readonly bounds = new Int32Array(MAX_LETTERS + 2);
  private readonly prefixes = new Int32Array(MAX_LETTERS + 1);

  read(plain: string): this {
    let length = 0;
    let words = 0;
    let hash = 0;
    for (let at = 0; at < plain.length && length < MAX_LETTERS; at++) {
      const code = plain.charCodeAt(at);
      if (!isSeparator(code)) this.prefixes[++length] = hash = (Math.imul(hash, BASE) + code) | 0;
      else if (length > this.bounds[words]!) this.bounds[++words] = length;
    }
    if (length > this.bounds[words]!) this.bounds[++words] = length;
    this.length = length;
    this.wordCount = words;
    return this;
  }

  slice(from = 0, to = this.length): number {
    return (this.prefixes[to]! - Math.imul(this.prefixes[from]!, POWERS[to - from]!)) | 0;
  }

  /** The hash with one letter left out. */
  without(at: number): number {
    const change = Math.imul(this.prefixes[at]! - this.prefixes[at + 1]!, POWERS[this.length - at - 1]!);
    return (this.prefixes[this.length]! + change) | 0;
  }

  /** The hash with the letters on either side of `at` exchanged. */
  turnedAround(at: number): number {
    const change = this.slice(at + 1, at + 2) - this.slice(at - 1, at);
    return (this.slice() + Math.imul(change, POWERS[this.length - at]! - POWERS[this.length - at - 2]!)) | 0;
  }

  /** The same for any order of the words. */
  wordBag(): number {
    let sum = 0;
    for (let word = 0; word < this.wordCount; word++) {
      const hash = this.slice(this.bounds[word], this.bounds[word + 1]);
      sum = (sum + Math.imul(hash ^ (hash >>> 13), 0x5bd1e995)) | 0;
    }
    return sum;
  }
}

const scratch = new Fingerprint();
export const hashOf = (plain: string) => scratch.read(plain).slice();
