import { plainOf, wordsOf } from './spelling.ts';

/** A word's edge, 26 letters, and one symbol for digits and everything else. */
const SYMBOLS = 28;
const symbolOf = (code: number) => (code >= 97 && code <= 122 ? code - 96 : 27);

function trigramsOf(word: string): number[] {
  const trigrams = [];
  let trigram = symbolOf(word.charCodeAt(0));
  for (let at = 1; at <= word.length; at++) {
    trigram = (trigram % SYMBOLS ** 2) * SYMBOLS + (at < word.length ? symbolOf(word.charCodeAt(at)) : 0);
    trigrams.push(trigram);
  }
  return trigrams;
}

/** How popular names are spelt. People choose names that read like these; a slip of the finger rarely does. */
export class Lexicon {
  private readonly names: ReadonlySet<string>;
  private readonly words = new Set<string>();
  private readonly trigramCounts = new Uint32Array(SYMBOLS ** 3);

  constructor(popular: ReadonlySet<string>) {
    this.names = popular;
    for (const name of popular) {
      // These only repeat the name of the package they describe.
      if (name.startsWith('@types/')) continue;
      for (const word of wordsOf(plainOf(name))) this.words.add(word);
    }
    for (const word of this.words) for (const trigram of trigramsOf(word)) this.trigramCounts[trigram]!++;
  }

  isName(word: string): boolean {
    return this.names.has(word);
  }

  has(word: string): boolean {
    return this.words.has(word);
  }

  /** How often known words hold the rarest run of three letters that is in `typed` and not in `meant`. */
  familiarity(typed: string[], meant: string[]): number {
    const expected = new Set(meant.flatMap(trigramsOf));
    const added = typed.flatMap(trigramsOf).filter((trigram) => !expected.has(trigram));
    return added.length === 0 ? 0 : Math.min(...added.map((trigram) => this.trigramCounts[trigram]!));
  }
}
