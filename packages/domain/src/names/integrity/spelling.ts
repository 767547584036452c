/** A name in the forms that the rules compare. */
export interface Spelling {
  name: string;
  /** Lower case, with Unicode look-alikes replaced by the ASCII letter they imitate. */
  plain: string;
  /** `plain` without its separators. */
  letters: string;
  words: string[];
  /** Empty for a name without an npm scope. */
  scope: string;
  /** `plain` without its scope. */
  bare: string;
}

/** Cyrillic, Greek and Latin letters that Unicode normalisation leaves alone, by the ASCII letter they pass for. */
const HOMOGLYPHS = {
  a: 'аαɑ',
  b: 'вьβ',
  c: 'сϲς',
  d: 'ԁđ',
  e: 'еεє',
  g: 'ɡց',
  h: 'һн',
  i: 'іιı',
  j: 'јϳ',
  k: 'кκ',
  l: 'ӏł',
  m: 'м',
  n: 'пηո',
  o: 'оοօø',
  p: 'рρ',
  q: 'ԛ',
  r: 'г',
  s: 'ѕ',
  t: 'тτ',
  u: 'υս',
  v: 'νѵ',
  w: 'ԝω',
  x: 'хχ',
  y: 'уγ',
  z: 'ζ',
  '-': '‐‒–—−',
};
const TO_ASCII = new Map(
  Object.entries(HOMOGLYPHS).flatMap(([ascii, glyphs]) => [...glyphs].map((glyph) => [glyph, ascii] as const)),
);
const NOT_ASCII = /[^ -~]/;
const SEPARATORS = /[-_./@ ]+/;

export const isSeparator = (code: number) => (code >= 45 && code <= 47) || code === 95 || code === 64 || code === 32;

export function plainOf(name: string): string {
  if (!NOT_ASCII.test(name)) return name.toLowerCase();
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .replace(/[^ -~]/g, (glyph) => TO_ASCII.get(glyph) ?? glyph);
}

export const hasHomoglyph = (name: string) => NOT_ASCII.test(name);

export const wordsOf = (plain: string) => plain.split(SEPARATORS).filter((word) => word !== '');

/** Where the scope's slash is, or -1. */
export const scopeEnd = (plain: string) => (plain.startsWith('@') ? plain.indexOf('/') : -1);

export function spell(name: string): Spelling {
  const plain = plainOf(name);
  const words = wordsOf(plain);
  const slash = scopeEnd(plain);
  const scope = slash < 0 ? '' : plain.slice(1, slash);
  return { name, plain, letters: words.join(''), words, scope, bare: plain.slice(slash + 1) };
}

const LOOK_ALIKES: Record<string, string> = { rn: 'm', vv: 'w', 0: 'o', 1: 'l', 3: 'e', 5: 's' };

/** The same for two strings that differ only in ASCII characters that read alike. */
export const shapeOf = (letters: string) => letters.replace(/rn|vv|[0135]/g, (found) => LOOK_ALIKES[found] ?? found);
