import type { NameRules } from '../../ecosystems/ecosystem.ts';
import type { Match } from './evidence.ts';
import type { Families } from './families.ts';
import { Fingerprint, hashOf } from './fingerprint.ts';
import { HashIndex } from './hash-index.ts';
import type { Lexicon } from './lexicon.ts';
import { resemblanceIn } from './resemblance.ts';
import { areSpeltClosely, soundOf } from './sound.ts';
import { plainOf, scopeEnd, shapeOf, spell } from './spelling.ts';

/** With fewer letters, nearly every name is one edit from a popular one. */
const MIN_LETTERS_TO_DELETE = 3;
/** `shapeOf` changes only names with one of these. */
const MAY_LOOK_ALIKE = /rn|vv|[0135]/;

/** Finds the popular name that a name most likely imitates. Hashes propose candidates and `resemblanceIn` judges them. */
export function typosquatFinder(rules: NameRules, popular: readonly string[], lexicon: Lexicon, families: Families) {
  const resemblance = resemblanceIn(rules, lexicon, families);
  const describe = (affix: string) => ({ hash: hashOf(affix), length: affix.length });
  const prefixes = rules.prefixes.map(describe);
  const suffixes = rules.suffixes.map(describe);

  /** Two names within one edit of each other share a hash once each has lost at most one letter. */
  const near = new HashIndex(popular.reduce((sum, name) => sum + name.length + 1, 0));
  const whole = new HashIndex(popular.length);
  const variants = new HashIndex(popular.length * 3);
  const sounds = new HashIndex(popular.length);

  function eachStem(print: Fingerprint, visit: (hash: number) => void) {
    const end = print.length;
    for (const { hash, length } of prefixes)
      if (length < end && print.slice(0, length) === hash) visit(print.slice(length));
    for (const { hash, length } of suffixes)
      if (length < end && print.slice(end - length) === hash) visit(print.slice(0, end - length));
  }

  const print = new Fingerprint();
  const bareNames = new Set<number>();
  popular.forEach((name, rank) => {
    const plain = plainOf(name);
    print.read(plain);
    near.add(print.slice(), rank);
    whole.add(print.slice(), rank);
    sounds.add(soundOf(plain), rank);
    if (print.length >= MIN_LETTERS_TO_DELETE)
      for (let at = 0; at < print.length; at++) near.add(print.without(at), rank);
    if (print.wordCount > 1) variants.add(print.wordBag(), rank);
    const slash = scopeEnd(plain);
    if (slash > 0 && !plain.startsWith('@types/')) {
      // Hundreds of scopes have a `core`, and the most popular of them is always the best match.
      const bare = hashOf(plain.slice(slash));
      if (!bareNames.has(bare)) variants.add(bare, rank);
      bareNames.add(bare);
    }
    if (MAY_LOOK_ALIKE.test(plain)) variants.add(hashOf(shapeOf(plain)), rank);
    eachStem(print, (stem) => variants.add(stem, rank));
  });

  function candidates(plain: string, print: Fingerprint, lenient: boolean): number[] {
    const ranks: number[] = [];
    const both = (hash: number) => {
      whole.collect(hash, ranks);
      variants.collect(hash, ranks);
    };
    near.collect(print.slice(), ranks);
    variants.collect(print.slice(), ranks);
    if (print.length >= MIN_LETTERS_TO_DELETE)
      for (let at = 0; at < print.length; at++) near.collect(print.without(at), ranks);
    for (let at = 1; at < print.length - 1; at++) whole.collect(print.turnedAround(at), ranks);
    const heard: number[] = [];
    sounds.collect(soundOf(plain), heard);
    for (const rank of heard) if (areSpeltClosely(plain, popular[rank]!) && !ranks.includes(rank)) ranks.push(rank);
    eachStem(print, both);
    if (MAY_LOOK_ALIKE.test(plain)) both(hashOf(shapeOf(plain)));
    const slash = scopeEnd(plain);
    if (slash > 0 && lenient) both(hashOf(plain.slice(slash)));
    if (print.wordCount > 1) {
      variants.collect(print.wordBag(), ranks);
      if (slash < 0) {
        whole.collect(print.slice(print.bounds[1]), ranks);
        whole.collect(print.slice(0, print.bounds[print.wordCount - 1]), ranks);
      }
    }
    return ranks;
  }

  /** `lenient` adds the look-ups whose matches count only when the context is already against the name. */
  return (name: string, plain: string, print: Fingerprint, lenient: boolean): Match | null => {
    const ranks = candidates(plain, print, lenient);
    if (ranks.length === 0) return null;
    const spelling = spell(name);
    let best: Match | null = null;
    for (const rank of ranks) {
      const logOdds = resemblance(spelling, spell(popular[rank]!), rank);
      if (logOdds > (best?.logOdds ?? -Infinity)) best = { ranks: [rank], logOdds };
    }
    return best;
  };
}
