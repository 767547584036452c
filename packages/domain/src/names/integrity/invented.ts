import type { NameRules } from '../../ecosystems/ecosystem.ts';
import { PLUGIN_WORDS } from './affixes.ts';
import { USUAL_LENGTH, weigh, type Match, type Technique } from './evidence.ts';
import { Fingerprint } from './fingerprint.ts';
import { HashIndex } from './hash-index.ts';
import type { Lexicon } from './lexicon.ts';
import { plainOf, scopeEnd, wordsOf } from './spelling.ts';

/** A shorter piece of a name is too likely to be an ordinary word. */
const MIN_STEM = 7;
const MIN_PART = 3;
const MAX_INTENDED = 5;

/** Finds the popular names from which a name seems to have been made up. */
export function inventionFinder(rules: NameRules, popular: readonly string[], lexicon: Lexicon) {
  const whole = new HashIndex(popular.length);
  /** Names without the language prefix that is glued to them: `codeshift` of `jscodeshift`. */
  const stems = new HashIndex(popular.length);
  /** The last two or more words of longer names. */
  const tails = new HashIndex(popular.length);

  const print = new Fingerprint();
  popular.forEach((name, rank) => {
    const plain = plainOf(name);
    const { bounds, wordCount, length } = print.read(plain);
    if (scopeEnd(plain) > 0) return;
    whole.add(print.slice(), rank);
    for (let word = 1; word < wordCount - 1; word++) tails.add(print.slice(bounds[word]), rank);
    if (wordCount > 1) return;
    for (const prefix of rules.prefixes)
      if (plain.startsWith(prefix) && length - prefix.length >= MIN_STEM) stems.add(print.slice(prefix.length), rank);
  });

  const wordsAt = (rank: number) => wordsOf(plainOf(popular[rank]!));

  function droppedPrefix(plain: string, print: Fingerprint): Match | null {
    const found: number[] = [];
    tails.collect(print.slice(), found);
    if (found.length === 0) return null;
    const words = wordsOf(plain);
    const matches = found
      .filter((rank) => wordsAt(rank).slice(-words.length).join() === words.join())
      .map((rank) => {
        const plugin = PLUGIN_WORDS.has(wordsAt(rank).at(-words.length - 1) ?? '');
        return {
          rank,
          logOdds: weigh(plugin ? 'droppedPluginPrefix' : 'droppedWords', rank, Math.min(print.length, USUAL_LENGTH)),
        };
      })
      .sort((a, b) => b.logOdds - a.logOdds)
      .slice(0, MAX_INTENDED);
    return matches[0] ? { ranks: matches.map(({ rank }) => rank), logOdds: matches[0].logOdds } : null;
  }

  /** A popular name beside another one, or beside a stem that occurs in only that other name. */
  function runTogether(plain: string, print: Fingerprint, cut: number, lenient: boolean): Match | null {
    const end = print.length;
    if (cut < MIN_PART || end - cut < MIN_PART) return null;

    const find = (index: HashIndex, from: number, to: number) => {
      const ranks: number[] = [];
      index.collect(print.slice(from, to), ranks);
      if (ranks.length === 0) return undefined;
      const part = wordsOf(plain).join('').slice(from, to);
      if (index === stems && lexicon.has(part)) return undefined;
      return ranks.sort((a, b) => a - b).find((rank) => wordsAt(rank).join('').endsWith(part));
    };
    const pair = (technique: Technique, first?: number, second?: number): Match | null =>
      first === undefined || second === undefined || first === second
        ? null
        : { ranks: [first, second], logOdds: weigh(technique, Math.max(first, second), USUAL_LENGTH) };

    const [tailStem, headStem] = [find(stems, cut, end), find(stems, 0, cut)];
    if (tailStem === undefined && headStem === undefined && !lenient) return null;
    const [head, tail] = [find(whole, 0, cut), find(whole, cut, end)];
    return pair('blend', tailStem, head) ?? pair('blend', headStem, tail) ?? pair('joined', tail, head);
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
