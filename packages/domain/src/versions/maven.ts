import { numberKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

const READABLE = /^[!-~\u00a1-\ufffd]{1,256}$/;
// Nearly anything can be published. A version has a digit, or is the release of a train such as `Hoxton.RELEASE`.
const VERSION = /^(?:(?=.*\d)(?:[a-z\d]|-rc)[\w.+~-]*|[a-z]+[.-](?:release|build-snapshot))$/;
const FLOATING = /^latest|^v?\d+(?:\.\d+)*(?:\.x(?:$|[.-])|\.?\+$)|\.\+$/;
const COMMIT = /^(?!\d+$|(?:19|20)\d{6}[a-f]$)[\da-f]{7,64}$/;
const ITEM = /(?!$)([.-]?)(?:(\d+)|([^\d.-]+)(?=(.?)))?/g;

const STAGES = ['alpha', 'beta', 'milestone', 'rc', 'snapshot', '', 'sp'];
const RELEASE = STAGES.indexOf('');
const ALIASES = new Map(Object.entries({ cr: 'rc', ga: '', final: '', release: '' }));
const BEFORE_A_DIGIT = new Map(Object.entries({ a: 'alpha', b: 'beta', m: 'milestone' }));

/** `side` is '<' for an item that puts a version before its release, '>' for one that puts it after, else '='. */
interface Item {
  key: Key;
  side: '<' | '=' | '>';
}

// At the same place, a word precedes a new group, which precedes a number.
const GROUP: Item = { key: '2', side: '=' };
const numberItem = (digits: string): Item => ({ key: `3${numberKey(digits)}`, side: /[1-9]/.test(digits) ? '>' : '=' });

function wordItem(word: string, beforeDigit: boolean): Item {
  const stage = STAGES.indexOf((beforeDigit ? BEFORE_A_DIGIT.get(word) : undefined) ?? ALIASES.get(word) ?? word);
  if (stage < 0) return { key: `19${word} `, side: '>' };
  return { key: `1${stage}`, side: stage < RELEASE ? '<' : stage > RELEASE ? '>' : '=' };
}

/**
 * A hyphen starts a group, as does a change between digits and letters, and a word that is last or has a number attached.
 * Zeros and `final` at a group's end do not count. A group of zeros keeps its place, so that `1-0-9` precedes `1-1-0`.
 */
function toItems(text: string): Item[] {
  const items: Item[] = [];
  let start = 0;
  for (const [, separator, digits = '', word, next] of `.${text}`.matchAll(ITEM)) {
    if (separator !== '.' || (word && next !== '.' && next !== '-')) {
      while (items.length > start && items.at(-1)?.side === '=') items.pop();
      items.push(GROUP);
      start = word ? items.length - 1 : items.length;
    }
    items.push(word ? wordItem(word, /\d/.test(next ?? '')) : numberItem(digits));
  }
  while (items.at(-1)?.side === '=') items.pop();
  return items;
}

/**
 * Maven pads the shorter version with items that do not count, which makes its order circular in places. Here each item
 * is led by the side that the rest of the version is on, so all pre-releases of a release precede all that follows it.
 */
function toKey(text: string): Key {
  let key = '=';
  let side = '=';
  for (const item of toItems(text).reverse()) {
    if (item.side !== '=') side = item.side;
    key = side + item.key + key;
  }
  return key;
}

const bound = remember((text) => {
  const version = text.trim().toLowerCase();
  return READABLE.test(version) ? toKey(version) : null;
});

/** Maven puts `v2.14.1` before every number, where it would be clear of any range that has a start. */
const parse = remember((text) => {
  const version = text.trim().toLowerCase();
  const exact = READABLE.test(version) && VERSION.test(version) && !FLOATING.test(version) && !COMMIT.test(version);
  return exact ? toKey(version.replace(/^v(?=\d+(?:\.\d|$))/, '')) : null;
});

export const mavenVersions: Scheme = { parse, bound, ceiling: bound };
