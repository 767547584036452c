// The options on a line of a requirements file.

export interface Options {
  /** Under their full names, in the order given. */
  given: { name: string; value: string }[];
  /** Words that belong to no option. */
  stray: string[];
}

const WITH_VALUE = [
  ...['--requirement', '--constraint', '--editable', '--hash', '--config-settings', '--global-option'],
  ...['--index-url', '--pypi-url', '--extra-index-url', '--find-links', '--trusted-host', '--use-feature'],
  ...['--no-binary', '--only-binary', '--all-releases', '--only-final'],
];
const CURRENT = [...WITH_VALUE, '--no-index', '--prefer-binary', '--require-hashes', '--no-require-hashes', '--pre'];

/** Only older versions of pip take these. They have no say in what an abbreviation means. */
const RETIRED_WITH_VALUE = ['--install-option', '--allow-external', '--allow-unverified', '--allow-insecure'];
const RETIRED = [
  ...RETIRED_WITH_VALUE,
  ...['--allow-all-external', '--use-wheel', '--no-use-wheel', '--always-unzip', '--process-dependency-links'],
];

const SHORT = new Map([
  ['-r', '--requirement'],
  ['-c', '--constraint'],
  ['-e', '--editable'],
  ['-i', '--index-url'],
  ['-f', '--find-links'],
  ['-C', '--config-settings'],
  ['-Z', '--always-unzip'],
]);

function fullName(written: string): string | undefined {
  if (CURRENT.includes(written) || RETIRED.includes(written)) return written;
  const candidates = CURRENT.filter((name) => name.startsWith(written));
  return candidates.length === 1 ? candidates[0] : SHORT.get(written);
}

/** As a shell splits words. Undefined when a quote is left open. */
function wordsOf(text: string): string[] | undefined {
  const words: string[] = [];
  let word: string | undefined;
  for (const [piece, single, double, escaped] of text.matchAll(/'([^']*)'|"([^"]*)"|\\(["'\s\\])|[^\s'"\\]+|[^]/g)) {
    if (piece === '"' || piece === "'") return undefined;
    if (piece.trim()) word = (word ?? '') + (single ?? double ?? escaped ?? piece);
    else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return word === undefined ? words : [...words, word];
}

/** Undefined for options that pip refuses. */
export function parseOptions(text: string): Options | undefined {
  const words = wordsOf(text)?.values();
  if (!words) return undefined;
  const options: Options = { given: [], stray: [] };
  for (const word of words) {
    if (!word.startsWith('-')) {
      options.stray.push(word);
      continue;
    }
    const [, written = '', attached] = /^(--[^=]+)(?:=(.*))?$/.exec(word) ?? /^(-[^-])(.+)?$/.exec(word) ?? [];
    const name = fullName(written);
    if (!name) return undefined;
    const takesValue = WITH_VALUE.includes(name) || RETIRED_WITH_VALUE.includes(name);
    const value = takesValue ? (attached ?? words.next().value) : attached;
    if (takesValue !== (value !== undefined)) return undefined;
    if (name === '--hash' && !/^(sha(256|384|512):|\$\{)/.test(value ?? '')) return undefined;
    options.given.push({ name, value: value ?? '' });
  }
  return options;
}
