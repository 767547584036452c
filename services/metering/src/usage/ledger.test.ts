import { randomUUID } from 'node:crypto';
import { MAX_ACTIVE_KEYS, portalKeyId, RESERVATION_TTL_MS } from '@assay/contracts';
import { connectDatabase, migrate } from '@assay/event-store';
import { testDatabase } from '@assay/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { accounts as openAccounts } from '../accounts/accounts.ts';
import { admitAll } from './admission.ts';
import { usageReport } from './report.ts';
import { openStore } from '../store.ts';
import { applySettlements, expireAbandoned, release, rollUp } from './ledger.ts';
import { MIGRATIONS } from '../migrations.ts';

let server, db, store, accounts, nowMs;
const now = () => nowMs;
const setClock = (time) => (nowMs = Date.parse(time));

beforeAll(async () => {
  server = await testDatabase();
  db = connectDatabase(server.url, 'metering');
  await Promise.all([migrate(db, 'metering', MIGRATIONS), migrate(db, 'metering', MIGRATIONS)]);
  store = openStore(db, now);
  await store.ensureProjections();
  accounts = openAccounts(db, store, now);
});
afterAll(async () => {
  await db?.close();
  await server?.stop();
});

async function customer() {
  setClock('2024-01-31T12:00:00Z');
  const account = await accounts.create({ name: 'a', tier: 'solo', included_calls: 0 });
  const key_hash = randomUUID();
  await accounts.createKey({ account_id: account.account_id, name: 'k', hash: key_hash, prefix: 'p' });
  const reserve = async (calls, id = randomUUID()) => ({
    id,
    ...(await admitAll(db, [{ id, key_hash, calls: [calls] }], now))[0].slots[0],
  });
  const record = ({ id }) => applySettlements(db, [{ id, kind: 'record', slots: [0] }], nowMs);
  return {
    account,
    reserve,
    record,
    spend: async (calls) => record(await reserve(calls)),
    remaining: async () => (await reserve(0)).remaining,
    billed: async (at) => (await usageReport(db, account, at ? Date.parse(at) : nowMs, 0)).calls,
  };
}

test('a call belongs to the period in which it was admitted, even when it is settled in the next', async () => {
  const { reserve, record, spend, billed, remaining } = await customer();
  setClock('2024-02-28T23:59:59.999Z');
  const [answered, failed] = [await reserve(5), await reserve(100)];
  setClock('2024-02-29T00:00:00.000Z');
  await spend(2);
  await record(answered);
  await release(db, [{ id: failed.id }], nowMs);
  expect([await billed('2024-02-10'), await billed(), await remaining()]).toEqual([5, 2, 9998]);
});

test('a release voids a call that is already billed, and one that is not yet reserved', async () => {
  const { reserve, record, billed, remaining } = await customer();
  const reservation = await reserve(5);
  await record(reservation);
  await release(db, [{ id: reservation.id, slots: [0] }, { id: 'early' }], nowMs);
  await expect(reserve(9, 'early')).rejects.toThrow();
  expect([await billed(), await remaining()]).toEqual([0, 10_000]);
});

test('an abandoned reservation comes back, but not before the consumer has caught up', async () => {
  const { reserve, record, billed, remaining } = await customer();
  const [answered] = [await reserve(5), await reserve(100)];
  nowMs += RESERVATION_TTL_MS + 1;
  await expect(expireAbandoned(db, nowMs, () => Promise.reject(new Error('behind')))).rejects.toThrow('behind');
  expect(await remaining()).toBe(9895);
  await expireAbandoned(db, nowMs, () => record(answered));
  expect([await billed(), await remaining()]).toEqual([5, 9995]);
});

test('old entries roll up to one a day, and a rebuild from them gives the same totals', async () => {
  const { account, reserve, spend, billed, remaining } = await customer();
  for (const time of [
    '02-27T01:00',
    '02-27T02:00',
    '03-01T01:00',
    '03-01T02:00',
    '03-01T03:00',
    '03-05T01:00',
    '03-05T02:00',
  ]) {
    setClock(`2024-${time}Z`);
    await spend(10);
  }
  await reserve(3);
  await rollUp(db, nowMs);
  expect(await db.query('SELECT calls FROM ledger WHERE account_id = $1 ORDER BY at', [account.account_id])).toEqual(
    [20, 30, 10, 10].map((calls) => ({ calls })),
  );

  await db.query('DROP TABLE accounts, keys, meters, usage_days');
  expect(await store.ensureProjections()).toBeGreaterThan(0);
  expect([await billed('2024-02-20'), await billed(), await remaining()]).toEqual([20, 50, 9947]);
});

test('concurrent commands on one account all land, and the log cannot be changed', async () => {
  const { account_id } = (await customer()).account;
  await Promise.all(
    Array.from({ length: 8 }, (_, n) =>
      accounts.createKey({ account_id, name: `k${n}`, hash: randomUUID(), prefix: 'p' }),
    ),
  );
  expect(await accounts.keys({ account_id })).toHaveLength(9);
  await expect(db.query('DELETE FROM events')).rejects.toThrow('append-only');
});

test('keys that are made at the same moment cannot pass the cap', async () => {
  const { account_id } = (await customer()).account;
  const create = () =>
    accounts.createKey({ account_id, name: 'k', hash: randomUUID(), prefix: 'p', self_service: true });
  for (let count = 1; count < MAX_ACTIVE_KEYS - 2; count++) await create();
  const outcomes = await Promise.all(Array.from({ length: 8 }, create));
  expect(outcomes.filter(({ refused }) => refused === 'too_many_keys')).toHaveLength(6);
  expect(await accounts.keys({ account_id })).toHaveLength(MAX_ACTIVE_KEYS);
});

test("a portal's key that was stored in the first version of its event is built in", async () => {
  const { account_id } = (await customer()).account;
  const key_id = portalKeyId(account_id);
  await db.query(
    `INSERT INTO events (stream, version, id, type, time, data) VALUES ($1, 3, $2, 'KeyCreated', now(), $3)`,
    [account_id, randomUUID(), { key_id, name: 'Portal', hash: randomUUID(), prefix: 'built-in' }],
  );
  expect(await accounts.run(account_id, { type: 'ChangeKey', key_id, change: { status: 'revoked' } })).toEqual({
    refused: 'built_in_key',
  });
});
