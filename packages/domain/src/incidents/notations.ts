// The registries' own ways to write a range, turned into comparators.
import type { EcosystemId } from '@assay/api';

/** Gives versions and ranges such as `>=1.0 <2.0`, or undefined when the text is not in this notation. */
type Notation = (text: string) => string[] | undefined;

const INTERVAL = /^([[(]) ?([\w.+-]*) ?, ?([\w.+-]*) ?([\])])$/;

function readInterval(text: string): string | undefined {
  const [, open, low, high, close] = INTERVAL.exec(text) ?? [];
  if (!low && !high) return /^\[([\w.+-]+)\]$/.exec(text)?.[1];
  const bounds = [low && `${open === '[' ? '>=' : '>'}${low}`, high && `${close === ']' ? '<=' : '<'}${high}`];
  return bounds.filter(Boolean).join(' ');
}

/** `[1.0,2.0)`, `(,1.0]`, `[1.0]`, or several of them with commas between. */
const intervals: Notation = (text) => {
  const parts = text.split(/(?<=[\])])\s*,/).map((part) => readInterval(part.trim()));
  return parts.every((part) => part !== undefined) ? parts : undefined;
};

/** A range from a version up to the next change of one of its numbers, whose place `placeOf` gives. */
const upToNext =
  (form: RegExp, placeOf: (numbers: number[]) => number): Notation =>
  (text) => {
    const from = form.exec(text)?.[1];
    if (from === undefined) return undefined;
    const numbers = from.split('.').map(Number);
    const place = Math.max(0, placeOf(numbers));
    const next = numbers.map((number, at) => (at < place ? number : at === place ? number + 1 : 0));
    return [`>=${from} <${next.join('.')}`];
  };

const after = (sign: string) => new RegExp(String.raw`^${sign}\s*v?(\d{1,9}(?:\.\d{1,9}){0,3})$`);
const last = (numbers: number[]) => numbers.length - 1;
const lastButOne = (numbers: number[]) => numbers.length - 2;

const caret = upToNext(after('\\^'), (numbers) => (numbers.some(Boolean) ? numbers.findIndex(Boolean) : last(numbers)));
const wildcard = upToNext(/^v?(\d{1,9}(?:\.\d{1,9}){0,2})\.[*x]$/, last);

/** To Composer `1.0 - 2.0` takes in 2.0.5, and to a person it may not. It is left as it is, and so is not read. */
const openHyphen: Notation = (text) => (/^\S+ +- +v?\d+(\.\d+)?$/.test(text) ? [text] : undefined);

const NOTATIONS: Partial<Record<EcosystemId, Notation[]>> = {
  maven: [intervals],
  nuget: [intervals, wildcard],
  'crates.io': [caret, wildcard, upToNext(after('~'), (numbers) => Math.min(1, last(numbers)))],
  rubygems: [upToNext(after('~>'), lastButOne)],
  packagist: [caret, wildcard, upToNext(after('~'), lastButOne), openHyphen],
};

export const readNotation = (ecosystem: EcosystemId, text: string): string[] | undefined =>
  NOTATIONS[ecosystem]?.map((read) => read(text)).find(Boolean);
