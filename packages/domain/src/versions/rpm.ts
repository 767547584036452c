import { numberKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

const READABLE = /^(?=\S{1,256}$)(?:(\d+):)?(.+?)(?:-([^-]*))?$/;
// A version may start with a letter, as `B.02.19.2-6.el8` does. Only its release then tells it from a mere word.
const VERSION = /^(?:\d+:)?(?:\d[\w.+~^]*(?:-[\w.+~^]+)?|[a-z][\w.+~^]*-\d[\w.+~^]*)$/i;
const FLOATING = /^(?:\d+:)?\d+(?:\.\d+)*(?:(?:\.x)+(?:-dev)?|\.\+)$/i;
const COMMIT = /^(?!\d+$|(?:19|20)\d{6}[a-f]$)[\da-f]{7,64}$/i;

const [TILDE, END, CARET, WORD, NUMBER] = ['1', '2', '3', '4', '5'];

function segmentKey(segment: string): Key {
  if (segment === '~') return TILDE;
  if (segment === '^') return CARET;
  return /^\d/.test(segment) ? NUMBER + numberKey(segment) : `${WORD}${segment} `;
}

/** All other signs only separate segments. */
const partKey = (part: string) => (part.match(/\d+|[A-Za-z]+|[~^]/g) ?? []).map(segmentKey).join('') + END;

const bound = remember((text) => {
  const match = READABLE.exec(text.trim());
  if (!match) return null;
  const [, epoch = '', version = '', release] = match;
  return numberKey(epoch) + partKey(version) + (release === undefined ? '' : partKey(release));
});

const parse = remember((text) => {
  const key = bound(text);
  const version = text.trim();
  return key !== null && VERSION.test(version) && !FLOATING.test(version) && !COMMIT.test(version) ? key : null;
});

export const rpmVersions: Scheme = { parse, bound, ceiling: bound };
