import { HIGHEST, numberKey, releaseKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

// What may follow the release numbers, in ascending order: 1.0rc1 < 1.0 < 1.0p1 < 1.0a.
const PRE_RELEASE = '1';
const END = '5';
const PATCH_LEVEL = '6';
const LETTERS = '7';

const STAGES = ['dev snapshot nightly canary', 'alpha a', 'beta b', 'milestone m', 'ea pre preview gamma', 'rc cr'];
const STAGE_OF = new Map(STAGES.flatMap((words, rank) => words.split(' ').map((word) => [word, rank] as const)));
export const isStage = (word: string) => STAGE_OF.has(word);
const SAME_WORD = new Map([
  ['patch', 'p'],
  ['pl', 'p'],
  ['update', 'u'],
]);
/** Words that name a build and not a version. Any other word of four letters or more at the end does so too. */
const FLAVOURS = new Set(['final', 'release', 'ga', 'ce', 'ee', 'ent', 'lts', 'esr', 'esv', 'log']);

const SHAPE = /^([a-z]*)[-_ .]?(\d+(?:\.\d+)*)(.*)$/;
const TYPED_VERSION = /^[a-z0-9][a-z0-9._+~() -]*$/;
const NOT_A_VERSION = /\.x(\.|$)| - |^(?=.*[a-f].*[a-f])[0-9a-f]{7,}$/;

interface Parts {
  /** Letters before the numbers, as in `r22`. Versions with different prefixes cannot be compared. */
  prefix: string;
  release: string;
  suffix: string;
  /** The key, short of its ending. */
  stem: Key;
}

export const splitVersion = remember((text): Parts | null => {
  const match = SHAPE.exec(text.trim().toLowerCase());
  if (!match) return null;
  const [, prefix = '', release = '', suffix = ''] = match;
  return { prefix: prefix === 'v' ? '' : prefix, release, suffix, stem: releaseKey(release) + suffixKey(suffix) };
});

/** Whether the numbers are followed by something that makes a later release, as in `1.0.2u` and `9.3p2`. */
export const hasPatchLevel = (version: string) => suffixKey(splitVersion(version)?.suffix ?? '') > END;

function suffixKey(suffix: string): Key {
  if (suffix === '') return '';
  // SemVer's lowest pre-release, with which Go and Bitnami start a range before the first candidate.
  if (suffix === '-0') return PRE_RELEASE;
  const words = suffix.replace(/\+.*/, '').replace(/cumulative[ _-]update/, 'cu');
  const tokens = words.match(/\d+|[a-z]+/g) ?? [];
  let key = '';
  tokens.forEach((token, at) => {
    const numbered = /^\d/.test(tokens[at + 1] ?? '');
    // A lone `a`, `b` or `m` is a letter release, as in OpenSSL 1.0.2a.
    const stage = token.length > 1 || numbered ? STAGE_OF.get(token) : undefined;
    if (/^\d/.test(token)) key += `${PATCH_LEVEL} ${numberKey(token)}`;
    else if (stage !== undefined) key += `${PRE_RELEASE}${stage}`;
    else if (FLAVOURS.has(token)) return;
    else if (numbered) key += `${PATCH_LEVEL}${SAME_WORD.get(token) ?? token} `;
    else if (token.length < 4) key += `${LETTERS}${token} `;
  });
  return key;
}

const keyWith = (ending: (parts: Parts) => Key) =>
  remember((text) => {
    const parts = splitVersion(text);
    return parts && `${parts.prefix} ${ending(parts)}`;
  });

const bound = keyWith(({ stem }) => stem + END);

const COMMON: Required<Scheme> = {
  bound,
  parse: remember((text) => (TYPED_VERSION.test(text) && !NOT_A_VERSION.test(text) ? bound(text) : null)),
  floor: keyWith(({ stem }) => stem),
  // "Through 7.7" includes 7.7p1, but "through 1.0.1" does not include 1.0.1a.
  ceiling: keyWith(
    ({ release, suffix, stem }) =>
      (/^\.[*x]$/.test(suffix) ? release.split('.').map(numberKey).join('') : stem + PATCH_LEVEL) + HIGHEST,
  ),
};

/** One scheme for all products. `rewrite` brings a product's own spellings into the common form first. */
export function productScheme(rewrite: (text: string) => string = (text) => text): Scheme {
  const adapt = (read: (text: string) => Key | null) => (text: string) => read(rewrite(text.trim().toLowerCase()));
  return {
    parse: adapt(COMMON.parse),
    bound: adapt(COMMON.bound),
    floor: adapt(COMMON.floor),
    ceiling: adapt(COMMON.ceiling),
  };
}
