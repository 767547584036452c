import { numberKey, releaseKey, type Key } from './key.ts';
import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';

const READABLE = /^(?=[!-~]{1,256}$)(?:v?(\d+(?:[._-]\d+)*)|(?=dev-))([^+]*)/;
const VERSION =
  /^v?\d+(?:[.-]\d+)*(?:[._-]?(?:stable|alpha|a|beta|b|rc|patch|pl|p)(?:[.-]?\d+(?:[.-]\d+)*)?)?(?:[.-]?dev)?(?:\+[\w.+-]+)?$/;
const SERIES = /^v?(\d{1,20}(?:\.\d{1,20})?)$/;
// Composer writes the branch `2.x-dev` as `2.9999999.9999999.9999999-dev`.
const BRANCH_OR_COMMIT = /9999999-dev$|^(?!\d+$)[\da-f]{7,64}$/;

// As in PHP, a word is known by how it starts, and an unknown one precedes them all.
const STAGES = ['dev', 'a', 'b', 'rc'];
const [END, NUMBER, PATCH] = ['5', '6', '7'];

function partKey(part: string): Key {
  if (/^\d/.test(part)) return NUMBER + numberKey(part);
  return part.startsWith('p') ? PATCH : String(STAGES.findIndex((stage) => part.startsWith(stage)) + 1);
}

/** Composer fills a release up to four numbers and drops `-stable` and `+build` before it lets PHP compare. */
const bound = remember((text) => {
  const match = READABLE.exec(text.trim().toLowerCase());
  if (!match) return null;
  const [, release = '', rest = ''] = match;
  const parts = rest.replace(/^[._-]?stable.*/, '').match(/\d+|[a-z]+/g) ?? [];
  return releaseKey(release.replace(/[_-]/g, '.')) + parts.map(partKey).join('') + END;
});

const parse = remember((text) => {
  const key = bound(text);
  const version = text.trim().toLowerCase();
  return key !== null && VERSION.test(version) && !BRANCH_OR_COMMIT.test(version) ? key : null;
});

/** A range that starts at a series, such as `4.7`, takes in 4.7.0-beta1. Composer and PHP agree on that. */
const floor = (text: string) => {
  const series = SERIES.exec(text.trim())?.[1];
  return series === undefined ? bound(text) : releaseKey(series);
};

export const composerVersions: Scheme = { parse, bound, ceiling: bound, floor };
