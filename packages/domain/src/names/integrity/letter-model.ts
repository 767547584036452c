/** A word's edge, 26 letters, one symbol for digits and one for everything else. */
const SYMBOLS = 29;
/** How many sightings of a pair of letters it takes to trust what follows it, rather than what follows its last letter. */
const TRUST = 10;

function symbolAt(word: string, at: number): number {
  if (at === word.length) return 0;
  const code = word.charCodeAt(at);
  if (code >= 97 && code <= 122) return code - 96;
  return code >= 48 && code <= 57 ? 27 : 28;
}

/** Which letter tends to follow which two. People choose words that can be said; a slip of the finger rarely can. */
export class LetterModel {
  /** The cost in bits of the last symbol of each run of three. */
  private readonly costs = new Float32Array(SYMBOLS ** 3);

  constructor(words: Iterable<string>) {
    const triples = new Uint32Array(SYMBOLS ** 3);
    for (const word of words)
      for (let at = 0, run = 0; at <= word.length; at++) triples[(run = extend(run, word, at))]!++;

    const [pairs, pairStarts, starts] = [tally(2), tally(2), tally(1)];
    triples.forEach((count, run) => {
      pairs[run % SYMBOLS ** 2]! += count;
      pairStarts[Math.floor(run / SYMBOLS)]! += count;
      starts[Math.floor(run / SYMBOLS) % SYMBOLS]! += count;
    });
    triples.forEach((count, run) => {
      const before = Math.floor(run / SYMBOLS);
      const afterOne = (pairs[run % SYMBOLS ** 2]! + 1) / (starts[before % SYMBOLS]! + SYMBOLS);
      this.costs[run] = -Math.log2((count + TRUST * afterOne) / (pairStarts[before]! + TRUST));
    });
  }

  /** How unlikely the spelling is, in bits. */
  bits(word: string): number {
    let bits = 0;
    for (let at = 0, run = 0; at <= word.length; at++) bits += this.costs[(run = extend(run, word, at))]!;
    return bits;
  }
}

const tally = (symbols: number) => new Uint32Array(SYMBOLS ** symbols);
const extend = (run: number, word: string, at: number) => (run % SYMBOLS ** 2) * SYMBOLS + symbolAt(word, at);
