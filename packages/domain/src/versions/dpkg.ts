import { numberKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

const READABLE = /^(?=[!-~]{1,256}$)(?:(\d+):)?(\d.*?)(?:-([^-]*))?$/;
const VERSION = /^(?:\d+:\d[\da-z.+~:-]*|\d[\da-z.+~-]*)(?<!-)$/i;
const FLOATING = /^(?:\d+:)?\d+(?:\.\d+)*(?:(?:\.x)+(?:-dev)?|\.\+)$/i;
const COMMIT = /^(?!\d+$|(?:19|20)\d{6}[a-f]$)[\da-f]{7,64}$/i;

// A tilde precedes the end of the text, which precedes letters, which precede all other signs.
const [TILDE, END] = ['!', '#'];
const signKey = (sign: string) => (sign === '~' ? TILDE : String.fromCharCode(128 + sign.charCodeAt(0)));

/** Text and numbers take turns. A number that is left out is zero. */
function partKey(part: string): Key {
  let key = '';
  for (const [, text = '', digits = ''] of (part || '0').matchAll(/(?!$)(\D*)(\d*)/g)) {
    key += text.replace(/[^A-Za-z]/g, signKey) + END + numberKey(digits);
  }
  return key + END;
}

const bound = remember((text) => {
  const match = READABLE.exec(text.trim());
  if (!match) return null;
  const [, epoch = '', upstream = '', revision = ''] = match;
  return numberKey(epoch) + partKey(upstream) + partKey(revision);
});

const parse = remember((text) => {
  const key = bound(text);
  const version = text.trim();
  return key !== null && VERSION.test(version) && !FLOATING.test(version) && !COMMIT.test(version) ? key : null;
});

export const dpkgVersions: Scheme = { parse, bound, ceiling: bound };
