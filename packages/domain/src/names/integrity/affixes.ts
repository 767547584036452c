import type { NameRules } from '../../ecosystems/ecosystem.ts';

/** Words that make a name sound like another edition of the same package. */
export const EDITION_WORDS = new Set(
  'beta dev fix fixed http https latest lib libs module new official package pkg pro secure'.split(' '),
);

/** Words that may mean the package itself, but more often name an honest companion to it. */
export const COMPANION_WORDS = new Set('api cli client core sdk tool tools util utils'.split(' '));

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
