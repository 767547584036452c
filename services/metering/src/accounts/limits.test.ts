import { expect, test } from 'vitest';
import { accessOf, limitedHash } from './limits.ts';

const NOW_MS = 1000;
const UNKNOWN = { refused: 'unknown_key' };
const unlimited = { hash: 'h', status: 'active', scopes: null, expiresAt: null };
const limited = (more) => ({ ...unlimited, hash: limitedHash('h'), scopes: [], ...more });
const until = (ms, more) => limited({ expiresAt: new Date(ms), ...more });

test.each([
  ['no limits', unlimited, ['webhooks'], 'granted'],
  ['no limits, at a gateway that names no needs', unlimited, undefined, 'granted'],
  ['the scope', limited({ scopes: ['check', 'projects'] }), ['check'], 'granted'],
  ['one of two that will do', limited({ scopes: ['webhooks'] }), ['check', 'webhooks'], 'granted'],
  ['another scope', limited({ scopes: ['check'] }), ['webhooks'], 'out_of_scope'],
  ['only an expiry, a moment before it', until(NOW_MS + 1), ['webhooks'], 'granted'],
  ['an expiry, at that moment', until(NOW_MS), ['check'], { refused: 'expired_key' }],
  ['expired and out of scope', until(0, { scopes: ['check'] }), ['webhooks'], { refused: 'expired_key' }],
  ['expired and revoked', until(0, { status: 'revoked' }), ['check'], UNKNOWN],
  ['expired and retired', until(0, { status: 'retired' }), ['check'], { refused: 'retired_key' }],
  ['scopes, at a gateway that names no needs', limited({ scopes: ['check'] }), undefined, UNKNOWN],
  ['expired, at a gateway that names no needs', until(0), undefined, UNKNOWN],
  ['limits that are missing from their table', limited({ scopes: null }), ['check'], UNKNOWN],
])('a key with %s', (_, key, needs, expected) => expect(accessOf(key, needs, NOW_MS)).toEqual(expected));
