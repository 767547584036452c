import { numberKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

// Early npm allowed `1.0.0beta`, and such versions are still installed.
const VERSION =
  /^[vV]?(\d+)\.(\d+)\.(\d+)(?:(?:-|(?=[a-zA-Z]))([0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*))?(?:\+[0-9A-Za-z.-]+)?$/;
const SLOPPY_BOUND = /^[vV]?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:\.\d+)*(?:[-.]?([0-9A-Za-z.-]+))?(?:\+.*)?$/;

const identifierKey = (id: string) => (/^\d+$/.test(id) ? `1${numberKey(id)}` : `2${id} `);

function toKey(match: RegExpExecArray | null): Key | null {
  if (!match) return null;
  const [, major = '', minor = '', patch = '', pre] = match;
  const stage = pre === undefined ? '~' : `-${pre.split('.').map(identifierKey).join('')}`;
  return numberKey(major) + numberKey(minor) + numberKey(patch) + stage;
}

const parse = remember((text) => toKey(VERSION.exec(text.trim())));
const bound = (text: string) => parse(text) ?? toKey(SLOPPY_BOUND.exec(text.trim()));

export const semver: Scheme = { parse, bound, ceiling: bound };
