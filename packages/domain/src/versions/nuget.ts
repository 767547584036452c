import { numberKey, releaseKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

const MAX_LENGTH = 256;
const VERSION = /^v?(\d+(?:\.\d+){0,3})(?:-([\da-z-]+(?:\.[\da-z-]+)*))?(?:\+[\da-z.-]+)?$/;
const SLOPPY_BOUND = /^v?(\d+(?:\.\d+)*)[-._]?([\w.-]+)?(?:\+.*)?$/;

const labelKey = (label: string) => (/^\d+$/.test(label) ? `1${numberKey(label)}` : `2${label} `);

function toKey(form: RegExp, text: string): Key | null {
  const version = text.trim().toLowerCase();
  const match = version.length > MAX_LENGTH ? null : form.exec(version);
  if (!match) return null;
  const [, release = '', pre] = match;
  return releaseKey(release) + (pre === undefined ? '~' : `-${pre.split('.').map(labelKey).join('')}`);
}

const parse = remember((text) => toKey(VERSION, text));
const bound = (text: string) => parse(text) ?? toKey(SLOPPY_BOUND, text);

export const nugetVersions: Scheme = { parse, bound, ceiling: bound };
