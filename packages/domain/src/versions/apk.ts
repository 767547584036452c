import { numberKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

const BEFORE = ['alpha', 'beta', 'pre', 'rc'];
const AFTER = ['cvs', 'svn', 'git', 'hg', 'p'];
const SUFFIX = `_(?:${[...BEFORE, ...AFTER].join('|')})(?![a-z])\\d*`;

const VERSION = new RegExp(`^\\d+(?:\\.\\d+)*(?:[a-z]\\d*)?(?:${SUFFIX})*(?:~[\\da-f]+)?(?:-r\\d+)?$`);
const COMMIT = /^(?!\d+$|(?:19|20)\d{6}[a-f]$)[\da-f]{7,64}$/;
// A bound is read as far as it is well formed. `0.8.21.r2` is a slip for `0.8.21-r2`.
const READABLE = new RegExp(
  [
    '^(?=[\\da-z.][!-~]{0,255}$)(\\d*)((?:\\.(?!r\\d)\\d*)*)',
    `(?:([a-z])(\\d*))?((?:${SUFFIX})*)`,
    '(?:~([\\da-f]+))?(?:[-.]r(?![a-z])(\\d*))?(.*)$',
  ].join(''),
);

// Where two versions part, the kind of what comes next decides, in this order.
const [PRE, MALFORMED, END, REVISION, HASH, SUFFIX_NUMBER, POST, LETTER, NUMBER] = [...'abcdefghi'];

/** After a dot, digits with a leading zero sort as a fraction does: 1.02 < 1.1. */
const dottedKey = (digits: string) => `${NUMBER}${/^[1-9]/.test(digits) ? numberKey(digits) : `0${digits} `}`;

function suffixKey(suffix: string): Key {
  const [word = '', digits] = suffix.match(/[a-z]+|\d+/g) ?? [];
  const stage = BEFORE.includes(word) ? `${PRE}${BEFORE.indexOf(word)}` : `${POST}${AFTER.indexOf(word)}`;
  return digits ? `${stage}${SUFFIX_NUMBER}${numberKey(digits)}` : stage;
}

const bound = remember((text) => {
  const match = READABLE.exec(text.trim());
  if (!match) return null;
  const [, first = '', dotted = '', letter, letterNumber, suffixes = '', hash, revision, rest] = match;
  return [
    numberKey(first),
    ...dotted.split('.').slice(1).map(dottedKey),
    letter ? `${LETTER}${letter}` : '',
    letterNumber ? `${NUMBER}${numberKey(letterNumber)}` : '',
    ...suffixes.split('_').slice(1).map(suffixKey),
    hash ? `${HASH}${hash} ` : '',
    revision === undefined ? '' : `${REVISION}${numberKey(revision)}`,
    rest ? MALFORMED : END,
  ].join('');
});

const parse = remember((text) => {
  const key = bound(text);
  return key !== null && VERSION.test(text.trim()) && !COMMIT.test(text.trim()) ? key : null;
});

export const apkVersions: Scheme = { parse, bound, ceiling: bound };
