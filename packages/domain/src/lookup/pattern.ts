// How well a name fits what was typed. Letter case and punctuation do not count.

/** Best first. `part` is a name whose last part is the text, as an artifact is of `group:artifact`. */
export const FITS = ['name', 'part', 'words', 'letters'] as const;
export type Fit = (typeof FITS)[number];

/** ASCII's punctuation. No letter may match it, or a pattern could backtrack without end. */
const GAP = '[ -/:-@[-`{-~]';
/** Shorter words are inside too many names, so they must begin a word. */
const MIN_INSIDE = 3;
/** This many letters rule out nearly every name, and a longer pattern is slow to compile. */
const MAX_SIEVED = 12;

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const lettersOf = (text: string) => wordsOf(text).join('');
const loosely = (letters: string) => [...letters].slice(0, MAX_SIEVED).join(`${GAP}{0,3}`);

/** A name without its vendor, its group, its folders or its Go major version. An npm scope is part of the name. */
export const lastPart = (name: string) =>
  name.startsWith('@') ? name : name.replace(/[/.]v\d+$/, '').replace(/^.*[:/]/, '');

export interface Pattern {
  /** Passes every text that holds a fitting name. It is all that most names cost. */
  sieve: RegExp;
  fit(name: string): Fit | undefined;
}

/** Fits the names that are one of `texts`, or end in one. */
export function exactly(texts: string[]): Pattern {
  const wanted = new Set(texts.map(lettersOf).filter(Boolean));
  const any = [...wanted].map(loosely).join('|') || '(?!)';
  const begins = new RegExp(`(?:^${GAP}*|[:/])(?:${any})`, 'i');
  return {
    sieve: new RegExp(any, 'i'),
    fit(name) {
      if (!begins.test(name)) return undefined;
      return wanted.has(lettersOf(name)) ? 'name' : wanted.has(lettersOf(lastPart(name))) ? 'part' : undefined;
    },
  };
}

/** Also fits the names that hold each of the text's words, in any order. */
export function containing(text: string): Pattern {
  const words = [...new Set(wordsOf(text))].sort((a, b) => b.length - a.length);
  const exact = exactly([text]);
  // A single letter is in nearly every name.
  if (!words[0] || words[0].length === 1) return exact;
  const whole = words.map((word) => new RegExp(`(?:^|${GAP})${word}(?:$|${GAP})`, 'i'));
  const inside = words.map((word) => new RegExp(word.length < MIN_INSIDE ? `(?:^|${GAP})${word}` : word, 'i'));
  const holds = (name: string, all: RegExp[]) => all.every((word) => word.test(name));
  return {
    sieve: new RegExp(loosely(words[0]), 'i'),
    fit: (name) => exact.fit(name) ?? (!holds(name, inside) ? undefined : holds(name, whole) ? 'words' : 'letters'),
  };
}
