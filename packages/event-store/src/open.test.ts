import { BadSetting, DatabaseSettings, Unavailable } from '@assay/runtime';
import {
  eventually,
  freezeBackends,
  hasPgBouncer,
  pgBouncer,
  selfSignedCertificate,
  testDatabase,
} from '@assay/testing';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { TLSSocket } from 'node:tls';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { connectDatabase } from './database.ts';
import { Locked } from './faults.ts';
import { EVENT_LOG, migrate } from './migrate.ts';
import { openDatabase } from './open.ts';

let server, admin;
const stops = [];

beforeAll(async () => {
  server = await testDatabase();
  admin = connectDatabase(server.url, 'public');
});
afterEach(async () => {
  for (const stop of stops.splice(0).reverse()) await stop();
});
afterAll(async () => {
  await admin?.close();
  await server?.stop();
});

function open(name, DATABASE_URL = server.url, more = {}) {
  const service = { name, log: { info() {}, warn() {} }, onStop: (stop) => stops.push(stop), readyWhen() {} };
  return openDatabase(service, DatabaseSettings.parse({ NATS_URL: 'unused', DATABASE_URL, ...more }), [EVENT_LOG]);
}

const changed = (url, parts) => Object.assign(new URL(url), parts).href;
const withOptions = (options) => changed(server.url, { search: `options=${encodeURIComponent(options)}` });
const show = async (db, name) => Object.values((await db.query(`SHOW ${name}`))[0])[0];
const schemaOfEvents = async (db) =>
  (await db.query(`SELECT relnamespace::regnamespace::text AS name FROM pg_class WHERE oid = 'events'::regclass`))[0]
    .name;

async function expectRefusal(opening, words) {
  const error = await opening.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(BadSetting);
  expect(error.message).toMatch(words);
}

describe('deadlines', () => {
  const HASTY = { DATABASE_TIMEOUT_SECONDS: 0.5, DATABASE_LOCK_TIMEOUT_SECONDS: 0.1 };
  const pidOf = async (db) => (await db.query('SELECT pg_backend_pid() AS pid, pg_sleep(0.02)'))[0].pid;

  test.skipIf(process.env.DATABASE_URL)('a frozen backend fails one call, and its frozen fellows none', async () => {
    const db = await open('frozen', server.url, HASTY);
    const before = await Promise.all([pidOf(db), pidOf(db), pidOf(db)]);
    stops.push(await freezeBackends(server.url, 'frozen'));
    const error = await db.transaction(pidOf).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Unavailable);
    expect(error.cause.message).toMatch('did not answer in time');
    expect(before).not.toContain(await pidOf(db));
  });

  test('backends that stay stuck in their statements are not replaced without end', async () => {
    const db = connectDatabase(server.url, 'stuck', { poolSize: 1, statementMs: 250, lockMs: 0, bulkMs: 250 });
    stops.push(db.close);
    async function waitUncancelled(sql) {
      await sql.query('SET LOCAL statement_timeout = 0');
      await sql.query('SELECT pg_advisory_xact_lock(14)');
    }
    const hang = () => db.transaction(waitUncancelled).catch(({ cause }) => cause.message);
    await admin.transaction(async (sql) => {
      await sql.query('SELECT pg_advisory_xact_lock(14)');
      for (const words of ['did not answer', 'did not answer', 'still stuck']) expect(await hang()).toMatch(words);
    }, 'patient');
    expect(await eventually(() => db.query('SELECT 1 AS one'))).toEqual([{ one: 1 }]);
  });

  test('a lock times out and keeps the connection, and only bulk work may be slow', async () => {
    const db = await open('slow', server.url, HASTY);
    await admin.transaction(async (sql) => {
      await sql.query('LOCK slow.events');
      const pid = await pidOf(db);
      await expect(db.query('SELECT FROM events')).rejects.toThrow(Locked);
      expect(await pidOf(db)).toBe(pid);
    }, 'patient');
    const sleep = (sql) => sql.query('SELECT pg_sleep(2)');
    const outcomes = await Promise.allSettled([sleep(db), db.transaction(sleep, 'patient')]);
    expect(outcomes).toMatchObject([{ reason: { cause: { code: '57014' } } }, { status: 'fulfilled' }]);
  });
});

describe("a URL's options", () => {
  test('apply, and do not move the tables', async () => {
    for (const name of ['first', 'second']) {
      const db = await open(name, withOptions('-c work_mem=7MB -c search_path=public -c timezone=Asia/Tokyo'));
      const seen = [await schemaOfEvents(db), await show(db, 'work_mem'), await show(db, 'timezone')];
      expect(seen).toEqual([name, '7MB', 'UTC']);
      expect(await admin.query(`SELECT FROM ${name}.events`)).toEqual([]);
    }
  });

  /** Leaves tables in `schema`, as format version 1 did for a URL whose options lead there. */
  async function displace(schema, migrations) {
    const old = connectDatabase(server.url, schema);
    await migrate(old, schema, migrations).finally(old.close);
    return withOptions(`-c search_path=${schema}`);
  }

  test("lead to a service's tables where an earlier version put them", async () => {
    const url = await displace('elsewhere', [EVENT_LOG]);
    for (let start = 0; start < 2; start++)
      expect(await schemaOfEvents(await open('displaced', url))).toBe('elsewhere');
  });

  test('stop the start where an earlier version mixed the tables of several', async () => {
    const url = await displace('mixed', [EVENT_LOG, { name: 'of another service', sql: 'SELECT 1' }]);
    await expectRefusal(open('sharer', url), /several services in the schema mixed/);
  });
});

describe('a URL that cannot work stops the start', () => {
  test.each([
    [{ password: 'not the password' }, /authentication failed.*Check its user and password/],
    [{ pathname: 'missing' }, /Check the name of the database/],
    [{ search: 'options=-c%20nonsense%3D1' }, /Check its options/],
    [{ search: 'options=-c%20work_mem%3Dlots' }, /Check its options/],
    [{ search: 'sslmode=verify-full&sslrootcert=/missing/ca.crt' }, /sslrootcert.*cannot be read/],
  ])('%o', (parts, words) => expectRefusal(open('refused', changed(server.url, parts)), words));

  test.each([
    ['has no TLS', 'N', /does not support SSL/],
    ['has a private certificate', 'S', /self.signed certificate/],
  ])('sslmode=require at a server that %s is explained', async (_, answer, cause) => {
    const { key, cert } = selfSignedCertificate('localhost', ['IP:127.0.0.1']);
    const mock = createServer((socket) =>
      socket
        .on('error', () => {})
        .once('data', () => {
          socket.write(answer);
          if (answer === 'S') new TLSSocket(socket, { isServer: true, key, cert }).on('error', () => {});
        }),
    );
    await once(mock.listen(0, '127.0.0.1'), 'listening');
    stops.push(() => mock.close());
    const opening = open('refused', `postgres://assay@127.0.0.1:${mock.address().port}/assay?sslmode=require`);
    await expectRefusal(opening, cause);
    await expectRefusal(opening, /sslmode=require.* to mean verify-full.*sslrootcert/);
  });
});

describe.skipIf(!hasPgBouncer())('through PgBouncer', () => {
  async function bouncer(mode) {
    const { url, stop } = await pgBouncer(server.url, mode);
    stops.push(stop);
    return url;
  }

  test('in session mode, each service has its own schema and limits', async () => {
    const url = await bouncer('session');
    const [left, right] = [await open('left_one', url), await open('right_one', url)];
    expect(await Promise.all([left, right, left, right].map(schemaOfEvents))).toEqual(
      ['left', 'right', 'left', 'right'].map((side) => `${side}_one`),
    );
    expect([await show(left, 'statement_timeout'), await show(left, 'lock_timeout')]).toEqual(['5s', '2s']);
    await expectRefusal(open('refused', changed(url, { pathname: 'missing' })), /name of the database/);
    await expectRefusal(open('refused', changed(url, { password: 'wrong' })), /user and password/);
    await expectRefusal(open('refused', changed(url, { search: 'options=-c%20jit%3Doff' })), /PgBouncer refuses/);
  });

  test('transaction mode is refused', async () => {
    await expectRefusal(open('refused', await bouncer('transaction')), /Use session mode/);
  });
});
