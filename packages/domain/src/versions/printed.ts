// Finds a product's version in what its program prints, or in a release tag. All text is in lower case.

/** Words that may stand between a product's name and its version. Any other word may be another product's name. */
const FILLER = `version ver v release rel r tag build buildinfo gitversion from server client daemon engine cli command line
  interface program package management db database cache core community enterprise edition se runtime environment lts`;

const SEPARATOR = String.raw`[\s:;/_.,="'{*-]`;
/** As in "bzip2, a block-sorting file compressor. Version 1.0.8" and "VIM - Vi IMproved 9.0". */
const DESCRIPTION = String.raw`(?:(?:,| -) [a-z][a-z .,-]* v?)`;
/** Such text names a range, or several versions. */
const RANGE =
  /(?:[<>^]=?|(?:^|\s)(?:[~=]|[~=!]=)|\b(?:before|after|since|prior to|up to|through|below|above) )\s*v?\d|\d\.[x*](?![a-z\d])|^v?[\d.]+\w*(?: - | to | through | or | and |, ?| ?\|\| ?| )v?\d+\.\d|\d (?:and|or) (?:earlier|later|prior|above|below|newer|older)/;
const SUITE = /(?:^(?=(?:gnu )?\S+ (?:version )?v?\d)|\(|\bfrom )(?:(?:gnu|debian|ubuntu) )?([a-z][a-z\d-]+)/g;
const COMMIT = /^(?=[0-9]*[a-f][0-9]*[a-f])[0-9a-f]{7,}(?![\w.])/;

const asPattern = (name: string) =>
  name
    .split(/[^a-z0-9+]+/)
    .filter(Boolean)
    .join('[-_ ./]?')
    .replaceAll('+', '\\+');

const blankBrackets = (text: string) => text.replace(/\([^()]*\)|\[[^[\]]*\]/g, (group) => ' '.repeat(group.length));

/** A program's output often ends in its licence, which is "version 3 or later". */
export const namesRange = (text: string) => RANGE.test(text.replace(/\s(?:copyright|licen[cs]e).*/i, ''));

/** Makes the function that returns a text from its version on, or null when no number in it is clearly the product's. */
export function versionFinder(names: string[]): (text: string) => string | null {
  const name = names
    .map(asPattern)
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .join('|');
  // The 3 of `python3.11` belongs to the version, and that of `python3 3.11` to the name.
  const mention = new RegExp(String.raw`(?<![a-z0-9])(?:${name})(?![a-uw-z]|v[a-z]|(?<=\d)\.?\d)`, 'g');
  const word = `(?:${[name, ...FILLER.split(/\s+/)].join('|')})(?![a-z]|(?<=\\d)\\.?\\d)`;
  // A look-ahead is never gone back into. Without it, a name that is repeated would take exponential time.
  const gap = new RegExp(String.raw`^(?:(?=((?:${SEPARATOR}|${word})*))\1|${DESCRIPTION})(?=\d)`);

  return (text) => {
    const starts = [0, ...[...text.matchAll(mention)].map((match) => match.index + match[0].length)];
    // Brackets mostly hold a builder's or a distribution's remarks, so they are looked into last.
    for (const searched of [blankBrackets(text), text]) {
      for (const start of starts) {
        const skipped = gap.exec(searched.slice(start))?.[0];
        const found = skipped === undefined ? undefined : text.slice(start + skipped.length);
        if (found !== undefined && !COMMIT.test(found)) return found;
      }
    }
    return null;
  };
}

/** Whether a text is a program's output or a release tag, and so no package's version. */
export const isPrinted = (text: string) => /^[a-z]{2}.*\d|\d\S*\s+\S|\s.*\d/i.test(text.trim()) && !namesRange(text);

/** The names in a program's output that may be its suite's, as in `sort (GNU coreutils)` and `flock from util-linux`. */
export const suiteNamesIn = (text: string) =>
  [
    ...text
      .toLowerCase()
      .replace(/(\d\.\d).*/, '$1')
      .matchAll(SUITE),
  ].map(([, name = '']) => name);

/** A sentence that offers the first thing in a refused text that looks like a version, or nothing. */
export function offerVersionIn(text: string): string {
  const likely = isPrinted(text) ? /(?<![\d.])\d+(?:\.\d+)+\w*/.exec(text)?.[0] : undefined;
  return likely ? ` If ${likely} is the version of this very software, ask for that alone.` : '';
}
