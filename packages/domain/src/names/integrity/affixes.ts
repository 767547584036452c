import type { NameRules } from '../../ecosystems/ecosystem.ts';

/** Words that make a name sound like another edition of the same package. */
export const COMMON_AFFIXES = new Set(
  'api beta cli client core dev fix fixed http latest lib libs module new official package pkg pro sdk secure tool tools util utils v2 v3'.split(
    ' ',
  ),
);

/** The word that ends a tool's prefix, as in `eslint-plugin-`. Configuration files leave such prefixes out. */
export const PLUGIN_WORDS = new Set(['plugin', 'preset', 'config', 'contrib']);

const MIN_STEM = 2;

/** What is left of `letters` without one language affix, for each that it has. */
export function stemsOf({ prefixes, suffixes }: NameRules, letters: string): string[] {
  const stems = [];
  for (const prefix of prefixes) if (letters.startsWith(prefix)) stems.push(letters.slice(prefix.length));
  for (const suffix of suffixes) if (letters.endsWith(suffix)) stems.push(letters.slice(0, -suffix.length));
  return stems.filter((stem) => stem.length >= MIN_STEM);
}
