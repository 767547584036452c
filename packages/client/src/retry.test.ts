import { ENDPOINTS } from '@assay/api';
import { expect, test } from 'vitest';
import { AssayError } from './error.ts';
import { waitAfter } from './retry.ts';

const NOW_MS = Date.parse('2030-01-01T00:00:00Z');

const errorOf = (what) =>
  new AssayError(
    'http://assay.example',
    typeof what === 'number' ? { status: what, detail: '' } : { cause: Object.assign(new Error(), { code: what }) },
  );

test.each([
  ['ECONNREFUSED', ['getUsage', 'check', 'checkSbom', 'createWebhook']],
  [429, ['getUsage', 'check', 'checkSbom', 'createWebhook']],
  [503, ['getUsage', 'check', 'checkSbom', 'createWebhook']],
  [502, ['getUsage']],
  ['ECONNRESET', ['getUsage']],
  [500, ['getUsage']],
  [504, ['getUsage']],
  [401, []],
  [200, []],
])('after %s, the client repeats %j', (what, repeated) => {
  const ids = ['getUsage', 'check', 'checkSbom', 'createWebhook'];
  expect(ids.filter((id) => waitAfter({ error: errorOf(what) }, ENDPOINTS[id], 0, NOW_MS))).toEqual(repeated);
});

test.each([
  [null, 0, 250],
  [null, 2, 1000],
  [null, 3, undefined],
  ['60', 0, 60_000],
  ['62', 0, undefined],
  ['Tue, 01 Jan 2030 00:00:05 GMT', 0, 5000],
  ['Mon, 31 Dec 2029 00:00:00 GMT', 0, 0],
  ['soon', 1, 500],
])('with Retry-After %s and %i retries made, the wait is %s ms', (retryAfter, retries, waitMs) => {
  expect(waitAfter({ error: errorOf(503), retryAfter }, ENDPOINTS.check, retries, NOW_MS)).toBe(waitMs);
});
