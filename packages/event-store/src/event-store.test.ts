import { testDatabase } from '@assay/testing';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { z } from 'zod';
import { connectDatabase } from './database.ts';
import { eventStore } from './event-store.ts';
import { EVENT_LOG, migrate } from './migrate.ts';

let server, db;
let schemas = 0;

beforeAll(async () => void (server = await testDatabase()));
afterAll(() => server?.stop());
beforeEach(async () => {
  const schema = `store_${schemas++}`;
  db = connectDatabase(server.url, schema);
  await migrate(db, schema, [EVENT_LOG]);
});
afterEach(() => db.close());

const EVENTS = { Added: z.object({ amount: z.number() }) };
const CAP = 10;

const cappedSum = {
  initial: 0,
  decide: (sum, amount) => (sum + amount > CAP ? { refused: 'full' } : { events: [{ type: 'Added', amount }] }),
  evolve: (sum, { amount }) => sum + amount,
};

/** A table with a row per event, which holds the amount times the projection's version. */
const amounts = (name, version = 1) => ({
  name,
  version,
  createSql: `CREATE TABLE ${name} (position serial, amount integer)`,
  types: ['Added'],
  async apply(sql, events) {
    for (const { event } of events)
      await sql.query(`INSERT INTO ${name} (amount) VALUES ($1)`, [event.amount * version]);
  },
});

async function open(projections, definition = {}) {
  const store = eventStore(db, { events: EVENTS, projections, ...definition });
  await store.ensureProjections();
  return store;
}

const rowsOf = async (name) =>
  (await db.query(`SELECT amount FROM ${name} ORDER BY position`)).map((row) => row.amount);
const storeRaw = (version, type, data) =>
  db.query(`INSERT INTO events (stream, version, id, type, time, data) VALUES ('s', $1, $2, $3, now(), $4)`, [
    version,
    `raw-${version}`,
    type,
    data,
  ]);

test('concurrent commands are decided one after another', async () => {
  const store = await open([amounts('a')]);
  const decisions = await Promise.all(Array.from({ length: 8 }, () => store.execute(cappedSum, 's', 3)));
  expect(decisions.filter(({ refused }) => refused)).toHaveLength(5);
  expect(await rowsOf('a')).toEqual([3, 3, 3]);
});

test('commands in one call see the events of those before them, and each stream counts its own versions', async () => {
  const store = await open([]);
  const commands = ['s', 't', 's', 's'].map((stream) => ({ stream, command: 4 }));
  const decisions = await store.transact((sql) => store.executeAll(sql, cappedSum, commands));
  expect(decisions.map(({ refused }) => refused)).toEqual([undefined, undefined, undefined, 'full']);
  expect(await db.query('SELECT stream, version FROM events ORDER BY position')).toEqual([
    { stream: 's', version: 1 },
    { stream: 't', version: 1 },
    { stream: 's', version: 2 },
  ]);
});

test('a new projection, or a new version of one, rebuilds only itself', async () => {
  await (await open([amounts('a'), amounts('b')])).execute(cappedSum, 's', 3);
  await db.query('INSERT INTO a (amount) VALUES (99)');

  await open([amounts('a'), amounts('b', 2), amounts('c')]);
  expect([await rowsOf('a'), await rowsOf('b'), await rowsOf('c')]).toEqual([[3, 99], [6], [3]]);

  // An old replica that restarts leaves the newer table alone.
  const old = await open([amounts('a'), amounts('b')]);
  expect(await rowsOf('b')).toEqual([6]);

  expect(await old.rebuild()).toBe(1);
  expect(await rowsOf('a')).toEqual([3]);
});

test('a table that has no version is taken for version 1', async () => {
  await db.query(`${amounts('a').createSql}; INSERT INTO a (amount) VALUES (99)`);
  await open([amounts('a')]);
  expect(await rowsOf('a')).toEqual([99]);
});

test('an old event is upcast for deciders and projections, and a new one is not', async () => {
  await storeRaw(1, 'Added', { pairs: 3 });
  const upcasts = { Added: [({ pairs }) => ({ amount: pairs * 2 })] };
  const store = await open([amounts('a')], { upcasts });
  expect(await store.execute(cappedSum, 's', 5)).toEqual({ refused: 'full' });
  await store.execute(cappedSum, 's', 4);
  await store.rebuild();
  expect(await rowsOf('a')).toEqual([6, 4]);
});

test("a later release's type of event is passed over, and keeps its version", async () => {
  await storeRaw(1, 'FromTheFuture', {});
  await (await open([])).execute(cappedSum, 's', 1);
  expect(await db.query(`SELECT version FROM events WHERE type = 'Added'`)).toEqual([{ version: 2 }]);
});

test('an event that does not parse stops a rebuild, which then changes nothing', async () => {
  const store = await open([amounts('a')]);
  await store.execute(cappedSum, 's', 3);
  await storeRaw(2, 'Added', { amount: 'three' });
  await expect(store.rebuild()).rejects.toThrow('The Added at position 2 of the event log cannot be read');
  expect(await rowsOf('a')).toEqual([3]);
});

test('an event is announced when it is appended, and not when it is replayed', async () => {
  const store = await open([amounts('a')], { announce: ({ event }) => ({ subject: 'added', payload: event }) });
  await store.execute(cappedSum, 's', 3);
  await store.rebuild();
  expect(await db.query('SELECT subject FROM outbox')).toEqual([{ subject: 'added' }]);
});
