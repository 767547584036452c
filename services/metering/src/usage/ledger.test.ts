import { randomUUID } from 'node:crypto';
import { MAX_ACTIVE_KEYS, portalKeyId, RESERVATION_TTL_MS } from '@assay/contracts';
import { connectDatabase, migrate } from '@assay/event-store';
import { testDatabase } from '@assay/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { accounts as openAccounts } from '../accounts/accounts.ts';
import { admitAll } from './admission.ts';
import { usageReport } from './report.ts';
import { openStore } from '../store.ts';
import { applySettlements, rollUp } from './ledger.ts';
import { applyParked, expireAbandoned, settleOrPark } from './parking.ts';
import { MIGRATIONS } from '../migrations.ts';

let server, db, store, accounts, nowMs;
const now = () => nowMs;
const setClock = (time) => (nowMs = Date.parse(time));
const release = (releases) =>
  settleOrPark(
    db,
    releases.map((entry) => ({ ...entry, kind: 'release' })),
    nowMs,
  );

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
    ...(await admitAll(db, [{ id, key_hash, calls: [calls] }], now, 2000))[0].slots[0],
  });
  const record = ({ id }) => applySettlements(db, [{ id, kind: 'record', slots: [0] }], nowMs);
  return {
    account,
    key_hash,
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
  await release([{ id: failed.id }]);
  expect([await billed('2024-02-10'), await billed(), await remaining()]).toEqual([5, 2, 9998]);
});

test('a release voids a call that is already billed, and one that is not yet reserved', async () => {
  const { reserve, record, billed, remaining } = await customer();
  const reservation = await reserve(5);
  await record(reservation);
  await release([{ id: reservation.id, slots: [0] }, { id: 'early' }]);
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

const whileLocked = (table, { account }, work) =>
  db.transaction(async (sql) => {
    await sql.query(`SELECT FROM ${table} WHERE account_id = $1 FOR UPDATE`, [account.account_id]);
    return work();
  }, 'patient');

test("a locked meter fails its own account's admissions, and no other's, and still lets it authenticate", async () => {
  const [stuck, other] = [await customer(), await customer()];
  const ask = ({ key_hash }, calls, if_locked) => ({ id: randomUUID(), key_hash, calls: [calls], if_locked });
  const busy = { refused: 'busy', account_id: stuck.account.account_id };
  const { waiting } = await whileLocked('meters', stuck, async () => {
    expect(
      await admitAll(db, [ask(stuck, 1, 'skip'), ask(other, 1, 'skip'), ask(stuck, 0, 'skip')], now, 60_000),
    ).toMatchObject([busy, { slots: [{ remaining: 9999 }] }, { slots: [{ remaining: 10_000 }] }]);
    const waiting = admitAll(db, [ask(stuck, 3, 'wait')], now, 60_000);
    expect(await admitAll(db, [ask(stuck, 1), ask(other, 1)], now, 150)).toMatchObject([
      busy,
      { slots: [{ remaining: 9998 }] },
    ]);
    return { waiting };
  });
  expect(await waiting).toMatchObject([{ slots: [{ remaining: 9997 }] }]);
});

test.each([
  ['usage_days', 'record', [6, 9994]],
  ['meters', 'release', [1, 9999]],
])(
  'while a row of %s is locked, only its own account waits for a %s, and none is lost',
  async (table, kind, outcome) => {
    const [stuck, other] = [await customer(), await customer()];
    for (const { spend } of [stuck, other]) await spend(1);
    const settlements = [await stuck.reserve(5), await other.reserve(5)].map(({ id }) => ({ id, kind, slots: [0] }));
    const stateOf = async ({ billed, remaining }) => [await billed(), await remaining()];
    await whileLocked(table, stuck, async () => {
      await settleOrPark(db, settlements, nowMs);
      await applyParked(db, nowMs, other.account.account_id);
      expect(await stateOf(other)).toEqual(outcome);
      await expect(applyParked(db, nowMs)).rejects.toThrow(stuck.account.account_id);
      await expireAbandoned(db, nowMs + RESERVATION_TTL_MS + 1, async () => {});
    });
    await applyParked(db, nowMs);
    expect(await stateOf(stuck)).toEqual(outcome);
  },
);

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
