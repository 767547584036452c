import { HIGHEST, numberKey, releaseKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

const VERSION = new RegExp(
  [
    '^v?(?:(\\d+)!)?(\\d+(?:\\.\\d+)*)',
    '(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\\d*))?',
    '(?:-(\\d+)|[-_.]?(?:post|rev|r)[-_.]?(\\d*))?',
    '(?:[-_.]?dev[-_.]?(\\d*))?',
    '(?:\\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?$',
  ].join(''),
);

const localKey = (part: string) => (/^\d+$/.test(part) ? `2${numberKey(part)}` : `1${part} `);

function toKey(text: string): Key | null {
  const match = VERSION.exec(text.trim().toLowerCase());
  if (!match) return null;
  const [, epoch = '', release = '', preWord, preNumber = '', implicitPost, namedPost, dev, local] = match;
  const post = implicitPost ?? namedPost;

  let stage = dev !== undefined && post === undefined ? '0' : 'z';
  if (preWord) stage = (/^[ab]/.exec(preWord)?.[0] ?? 'c') + numberKey(preNumber);
  return (
    numberKey(epoch) +
    releaseKey(release) +
    stage +
    (post === undefined ? '0' : `1${numberKey(post)}`) +
    (dev === undefined ? '1' : `0${numberKey(dev)}`) +
    (local === undefined ? '' : local.split(/[-_.]/).map(localKey).join(''))
  );
}

const parse = remember(toKey);

/** A bound from before PEP 440, such as `2.1.0-final`, counts as the release that it starts with. */
const bound = (text: string) => parse(text) ?? parse(/^v?\d+(?:\.\d+)+/.exec(text.trim())?.[0] ?? '');

/** `2.0.1+cpu` is a build of 2.0.1 and has its flaws. */
function ceiling(text: string): Key | null {
  const key = bound(text);
  return key === null || text.includes('+') ? key : key + HIGHEST;
}

export const pep440: Scheme = { parse, bound, ceiling };
