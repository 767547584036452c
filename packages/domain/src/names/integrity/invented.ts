import type { Ecosystem } from '@assay/contracts';
import { LANGUAGE_AFFIXES, PLUGIN_WORDS } from './affixes.ts';
import { weigh, type Match } from './evidence.ts';
import { Fingerprint } from './fingerprint.ts';
import { HashIndex } from './hash-index.ts';
import { plainOf, scopeEnd, wordsOf } from './spelling.ts';

/** A shorter piece of a name is too likely to be an ordinary word. */
const MIN_STEM = 7;
const MIN_PART = 3;
const MAX_INTENDED = 5;

/** Finds the popular names from which a name seems to have been made up. */
export function inventionFinder(ecosystem: Ecosystem, popular: readonly string[]) {
  const whole = new HashIndex(popular.length);
  /** Names without the language prefix that is glued to them: `codeshift` of `jscodeshift`. */
  const stems = new HashIndex(popular.length * LANGUAGE_AFFIXES[ecosystem].prefixes.length);
  /** The last two or more words of longer names. */
  const tails = new HashIndex(popular.reduce((sum, name) => sum + (name.length >> 2), 0));
  /** Every word that stands alone in some popular name. */
  const vocabulary = new Set<number>();

  const print = new Fingerprint();
  popular.forEach((name, rank) => {
    const plain = plainOf(name);
    const { bounds, wordCount, length } = print.read(plain);
    for (let word = 0; word < wordCount; word++) {
      if (!plain.startsWith('@types/')) vocabulary.add(print.slice(bounds[word], bounds[word + 1]));
    }
    if (scopeEnd(plain) > 0) return;
    whole.add(print.slice(), rank);
    for (let word = 1; word < wordCount - 1 && word <= name.length >> 2; word++) tails.add(print.slice(bounds[word]), rank);
    if (wordCount > 1) return;
    for (const prefix of LANGUAGE_AFFIXES[ecosystem].prefixes)
      if (plain.startsWith(prefix) && length - prefix.length >= MIN_STEM) stems.add(print.slice(prefix.length), rank);
  });

  const wordsAt = (rank: number) => wordsOf(plainOf(popular[rank]!));

  /** The most popular name filed under `hash` that ends in these letters. */
  function find(index: HashIndex, hash: number, letters: () => string): number | undefined {
    const ranks: number[] = [];
    index.collect(hash, ranks);
    if (ranks.length === 0) return undefined;
    return ranks.sort((a, b) => a - b).find((rank) => wordsAt(rank).join('').endsWith(letters()));
  }

  function droppedPrefix(plain: string, print: Fingerprint): Match | null {
    const found: number[] = [];
    tails.collect(print.slice(), found);
    if (found.length === 0) return null;
    const words = wordsOf(plain);
    const matches = found
      .filter((rank) => wordsAt(rank).slice(-words.length).join() === words.join())
      .map((rank) => {
        const plugin = PLUGIN_WORDS.has(wordsAt(rank).at(-words.length - 1) ?? '');
        return { rank, logOdds: weigh(plugin ? 'droppedPluginPrefix' : 'droppedWords', rank, print.length) };
      })
      .sort((a, b) => b.logOdds - a.logOdds)
      .slice(0, MAX_INTENDED);
    return matches[0] ? { ranks: matches.map(({ rank }) => rank), logOdds: matches[0].logOdds } : null;
  }

  /** A popular name beside another one, or beside a stem that occurs in only that other name. */
  function runTogether(plain: string, print: Fingerprint, cut: number, lenient: boolean): Match | null {
    if (cut < MIN_PART || print.length - cut < MIN_PART) return null;
    const head = (index: HashIndex) =>
      find(index, print.slice(0, cut), () => wordsOf(plain).join('').slice(0, cut));
    const tail = (index: HashIndex) => find(index, print.slice(cut), () => wordsOf(plain).join('').slice(cut));
    const blend = (stem: number | undefined, stemHash: number, other: typeof head): Match | null => {
      const real = stem === undefined || vocabulary.has(stemHash) ? undefined : other(whole);
      if (stem === undefined || real === undefined) return null;
      return { ranks: [stem, real], logOdds: weigh('blend', Math.max(stem, real), 8) };
    };
    const blended = blend(tail(stems), print.slice(cut), head) ?? blend(head(stems), print.slice(0, cut), tail);
    if (blended || !lenient) return blended;
    const [first, second] = [head(whole), tail(whole)];
    if (first === undefined || second === undefined || first === second) return null;
    return { ranks: [second, first], logOdds: weigh('joined', Math.max(first, second), 8) };
  }

  /** `lenient` adds the look-ups whose matches count only when the context is already against the name. */
  return (plain: string, print: Fingerprint, lenient: boolean): Match | null => {
    if (print.wordCount < 2 || scopeEnd(plain) > 0) return null;
    let best = droppedPrefix(plain, print);
    for (let word = 1; word < print.wordCount; word++) {
      const match = runTogether(plain, print, print.bounds[word]!, lenient);
      if (match && match.logOdds > (best?.logOdds ?? -Infinity)) best = match;
    }
    return best;
  };
}
