import { numberKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

const READABLE = /^[vV]?(\d[\w.+-]{0,255})$/;
const VERSION = /^[vV]?\d+(?:\.[\dA-Za-z]+)*(?:-[\w-]+(?:\.[\w-]+)*)?$/;
const FLOATING = /^v?\d+(?:\.\d+)*\.x(?:$|[.-])/i;

const CPU =
  'x86(?:_64)?|x64|amd64|i\\d86|arm\\w*|aarch64|universal|(?:powerpc|ppc|s390|sparc|riscv|mips|loongarch|wasm)\\w*';
const SYSTEM = 'java|jruby|dalvik|dotnet|macruby|mswin|mingw|cygwin|darwin|linux|(?:free|open|net)bsd|solaris|aix|wasi';
const PLATFORM = new RegExp(`-(?:(?:${CPU})-[a-z]|(?:${SYSTEM})(?![a-z])|ruby$).*`);

const isNumber = (segment: string) => /^\d/.test(segment);

function withoutLastZeros(segments: string[]): string[] {
  while (/^0+$/.test(segments.at(-1) ?? '')) segments.pop();
  return segments;
}

/** The shorter version is padded with zeros, and a word precedes any number. So a zero sorts by what comes after it. */
function toKey(version: string): Key {
  const segments = version.replaceAll('-', '.pre.').match(/\d+|[A-Za-z]+/g) ?? [];
  const firstWord = segments.findIndex((segment) => !isNumber(segment));
  const pre = firstWord < 0 ? [] : segments.splice(firstWord);

  let key = '3';
  for (const segment of [...withoutLastZeros(segments), ...withoutLastZeros(pre)].reverse()) {
    if (!isNumber(segment)) key = `1${segment} ${key}`;
    else if (/[1-9]/.test(segment) || key > '3') key = `4${numberKey(segment)}${key}`;
    else key = `2${key}`;
  }
  return key;
}

const bound = remember((text) => {
  const version = READABLE.exec(text.trim())?.[1];
  return version === undefined ? null : toKey(version.replace(PLATFORM, ''));
});

const parse = remember((text) => {
  const key = bound(text);
  return key !== null && VERSION.test(text.trim()) && !FLOATING.test(text.trim()) ? key : null;
});

export const gemVersions: Scheme = { parse, bound, ceiling: bound };
