import { numberKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

const READABLE = /^[!-~\u00a1-\ufffd]{1,256}$/;
// Nearly anything can be published. A version has a digit, or is the release of a train such as `Hoxton.RELEASE`.
const VERSION = /^(?:(?=.*\d)(?:[a-z\d]|-rc)[\w.+~-]*|[a-z]+[.-](?:release|build-snapshot))$/;
const FLOATING = /^latest|^v?\d+(?:\.\d+)*(?:\.x(?:$|[.-])|\.?\+$)|\.\+$/;
const COMMIT = /^(?!\d+$|(?:19|20)\d{6}[a-f]$)[\da-f]{7,64}$/;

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

/** A hyphen, a word, or a number straight after a word starts a group. Zeros and `final` at a group's end do not count. */
function toItems(text: string): Item[] {
  const items: Item[] = [];
  let start = 0;
  const closeGroup = () => {
    while (items.length > start && items.at(-1)?.side === '=') items.pop();
  };
  for (const [, separator, digits, word, nextDigit] of `.${text}`.matchAll(
    /(?!$)([.-]?)(?:(\d+)|([^\d.-]+)(?=(\d?)))?/g,
  )) {
    if (separator !== '.' || word) {
      closeGroup();
      start = items.length;
      items.push(GROUP);
    }
    items.push(word ? wordItem(word, Boolean(nextDigit)) : numberItem(digits ?? ''));
  }
  closeGroup();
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

const parse = remember((text) => {
  const version = text.trim().toLowerCase();
  const exact = READABLE.test(version) && VERSION.test(version) && !FLOATING.test(version) && !COMMIT.test(version);
  return exact ? toKey(version) : null;
});

export const mavenVersions: Scheme = { parse, bound, ceiling: bound };
