import { MAX_ACTIVE_KEYS } from '@assay/contracts';
import { expect, test } from 'vitest';
import { accountDecider } from './decider.ts';
import { announcementOf } from './events.ts';

const { initial, decide, evolve } = accountDecider;
const after = (...events) => [{ type: 'AccountCreated', tier: 'solo' }, ...events].reduce(evolve, initial);
const created = (key_id, built_in = false) => ({ type: 'KeyCreated', key_id, built_in, expires_at: null });

test('an account refuses what does not apply to it, and repeats change nothing', () => {
  const state = after(created('k'), { type: 'KeyRevoked', key_id: 'k' });
  expect(decide(null, { type: 'ChangeTier', tier: 'free' })).toEqual({ refused: 'unknown_account' });
  expect(decide(state, { type: 'ChangeIncludedCalls', included_calls: 5 })).toEqual({ refused: 'not_platform' });
  expect(decide(state, { type: 'ChangeKey', key_id: 'constructor', change: { name: 'x' } })).toEqual({
    refused: 'unknown_key',
  });
  expect(decide(state, { type: 'ChangeKey', key_id: 'k', change: { status: 'revoked' } })).toEqual({ events: [] });
});

test("the portal's key is made once, and cannot be changed", () => {
  const ensure = { type: 'EnsurePortalKey', key_id: 'p', hash: 'h' };
  const state = after(...decide(after(), ensure).events);
  expect(decide(state, ensure)).toEqual({ events: [] });
  expect(decide(state, { type: 'ChangeKey', key_id: 'p', change: { name: 'x' } })).toEqual({ refused: 'built_in_key' });
});

const keys = (count) => Array.from({ length: count }, (_, n) => created(`k${n}`));
const expiring = (expires_at) => [...keys(MAX_ACTIVE_KEYS - 1), { ...created('e'), expires_at }];
const nowMs = Date.parse('2030-01-01T00:00:00Z');
const ACCEPTED = { events: [{ type: 'KeyCreated', key_id: 'new', built_in: false, scopes: [], expires_at: null }] };

test.each([
  ['a customer at the cap', keys(MAX_ACTIVE_KEYS), true, { refused: 'too_many_keys' }],
  ['an operator at the cap', keys(MAX_ACTIVE_KEYS), false, ACCEPTED],
  ['a customer who revoked one', [...keys(MAX_ACTIVE_KEYS), { type: 'KeyRevoked', key_id: 'k0' }], true, ACCEPTED],
  ['a customer who retired one', [...keys(MAX_ACTIVE_KEYS), { type: 'KeyRetired', key_id: 'k0' }], true, ACCEPTED],
  ["a customer one short, with the portal's key", [...keys(MAX_ACTIVE_KEYS - 1), created('p', true)], true, ACCEPTED],
  ['a customer with one that has expired', expiring('2030-01-01T00:00:00Z'), true, ACCEPTED],
  ['a customer with one about to expire', expiring('2030-01-01T00:00:01Z'), true, { refused: 'too_many_keys' }],
])('the cap on keys: %s', (_, history, self_service, expected) => {
  expect(decide(after(...history), { type: 'CreateKey', key_id: 'new', self_service, nowMs })).toEqual(expected);
});

test.each([
  [{}, { hash: 'h' }],
  [{ scopes: ['webhooks', 'check', 'check'] }, { hash: 'limited:h', scopes: ['check', 'webhooks'] }],
  [{ expires_at: '2031-01-01T00:00:00Z' }, { hash: 'limited:h', scopes: [] }],
])('a key with the limits %j is stored as %j', (limits, stored) => {
  expect(decide(after(), { type: 'CreateKey', key_id: 'k', hash: 'h', ...limits }).events).toMatchObject([stored]);
});

test("a new key is announced without its hash, and a key's new name is not announced", () => {
  const announce = (event) => announcementOf({ stream: 'a', id: 'e', time: new Date(0), event });
  const { subject, payload } = announce({ ...created('k'), hash: 'secret' });
  expect(subject).toBe('accounts.key-created');
  expect(payload).toMatchObject({ account_id: 'a', key_id: 'k' });
  expect(JSON.stringify(payload)).not.toMatch(/secret|built_in/);
  expect(announce({ type: 'KeyRenamed', key_id: 'k', name: 'x' })).toBeUndefined();
});
