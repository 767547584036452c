import { connectDatabase, migrate } from '@assay/event-store';
import { testDatabase } from '@assay/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { COMMANDS_PER_APPEND } from './deliveries/commands.ts';
import { leaseDue } from './deliveries/lease.ts';
import { fanOut, fanOutReversals } from './fan-out/fan-out.ts';
import { queueDeferred } from './fan-out/queue.ts';
import { MIGRATIONS } from './migrations.ts';
import { openStore } from './store.ts';
import { subscriptions as openSubscriptions } from './subscriptions/subscriptions.ts';

let server, db, store, subscriptions;

beforeAll(async () => {
  server = await testDatabase();
  db = connectDatabase(server.url, 'dispatcher');
  await migrate(db, 'dispatcher', MIGRATIONS);
  store = openStore(db);
  await store.ensureProjections();
  subscriptions = openSubscriptions(db, store, { problemWith: () => undefined }, { seal: (secret) => secret });
});
afterAll(async () => {
  await db?.close();
  await server?.stop();
});

const [COMPROMISE, RETRACTED] = ['supply_chain.compromise', 'supply_chain.retracted'];
const subscribe = (account_id, events = [COMPROMISE]) =>
  subscriptions.subscribe({ account_id, url: 'https://hooks.example', secret: 's', events });

let messages = 0;
const nextMessage = () => ({ brokerId: `m${++messages}`, brokerTimeUs: Date.now() * 1000 + messages });
const confirm = (name, versions, more, message = nextMessage()) =>
  fanOut(store, [{ event: { ecosystem: 'npm', package: name, source: 'test', versions, ...more }, ...message }]);
function reverse(event, name, versions, { brokerId, brokerTimeUs } = nextMessage()) {
  const report = { event, ecosystem: 'npm', package: name, source: 'test', description: null, advisory_url: null };
  return fanOutReversals(store, [{ report, versions, cause: brokerId, reported_us: brokerTimeUs }]);
}
const many = (count) => Array.from({ length: count }, (_, n) => `1.0.${n}`);

/** Resolves to the number of transactions that it took. */
async function queueAll() {
  let slices = 0;
  while (slices < 100 && (await queueDeferred(store))) slices++;
  return slices;
}

/** Leases what is due and marks it delivered. */
async function deliverNext(large = true) {
  const leased = await leaseDue(db, { open: new Map(), count: 64, large }, Date.now());
  await db.query(`UPDATE deliveries SET status = 'delivered' WHERE id = ANY($1)`, [leased.map(({ id }) => id)]);
  return leased.map(({ subscription_id, body }) => ({ subscription_id, ...JSON.parse(body) }));
}
const statuses = ({ id }) =>
  db.query('SELECT status, count(*) FROM deliveries WHERE subscription_id = $1 GROUP BY status', [id]);

test('replicas that confirm one version at the same moment queue one delivery', async () => {
  const subscription = await subscribe('a');
  await Promise.all(Array.from({ length: 6 }, () => confirm('raced', ['1.0.0'])));
  expect(await statuses(subscription)).toEqual([{ status: 'pending', count: 1 }]);
  await subscriptions.unsubscribe({ account_id: 'a', id: subscription.id });
});

test('deleting a subscription cancels each of its pending deliveries with an event', async () => {
  const [deleted, kept] = [await subscribe('b'), await subscribe('b')];
  const count = COMMANDS_PER_APPEND + 1;
  await confirm('backlog', many(count));
  await queueAll();
  expect(await subscriptions.unsubscribe({ account_id: 'another', id: deleted.id })).toEqual({ refused: 'not_found' });
  await subscriptions.unsubscribe({ account_id: 'b', id: deleted.id });

  expect([await statuses(deleted), await statuses(kept)]).toEqual([
    [{ status: 'cancelled', count }],
    [{ status: 'pending', count }],
  ]);
  const cancellations = await db.query(
    `SELECT FROM events e JOIN deliveries d ON d.id = e.stream WHERE subscription_id = $1 AND type = 'PendingDeliveryCancelled'`,
    [deleted.id],
  );
  expect(cancellations).toHaveLength(count);

  const table = () => db.query('SELECT * FROM deliveries ORDER BY id');
  const before = await table();
  await store.rebuild();
  expect(await table()).toEqual(before);
  await subscriptions.unsubscribe({ account_id: 'b', id: kept.id });
});

test('a large event is queued in slices with one copy of its text, and the event behind it goes first', async () => {
  const [subscription, deleted] = [await subscribe('c'), await subscribe('c')];
  const description = `${'毒'.repeat(19_999)}\0`;
  await confirm('large', many(2500), { description });
  await confirm('small', ['1.0.0']);
  expect(await statuses(subscription)).toEqual([{ status: 'pending', count: 1 }]);

  await queueDeferred(store);
  await subscriptions.unsubscribe({ account_id: 'c', id: deleted.id });
  await store.rebuild();
  expect(await queueAll()).toBeGreaterThan(0);
  expect([await statuses(subscription), await statuses(deleted)]).toMatchObject([
    [{ status: 'pending', count: 2501 }],
    [{ status: 'cancelled' }],
  ]);
  expect(await db.query(`SELECT type FROM events WHERE octet_length(data::text) > 100000`)).toEqual([
    { type: 'HeadStored' },
  ]);

  await confirm('later', ['1.0.0']);
  const leased = await deliverNext();
  expect(leased.map((payload) => payload.package).sort()).toEqual([...Array(6).fill('large'), 'later', 'small']);
  expect(leased.find((payload) => payload.package === 'large').description).toBe(description);
  expect(await deliverNext(false)).toEqual([]);
  await subscriptions.unsubscribe({ account_id: 'c', id: subscription.id });
});

test('retractions go to those who ask, once, and never overtake a confirmation or are overtaken by one', async () => {
  const names = new Map();
  for (const [name, events] of Object.entries({
    plain: [COMPROMISE],
    both: [COMPROMISE, RETRACTED],
    only: [RETRACTED],
  }))
    names.set((await subscribe('d', events)).id, name);
  await confirm('flapping', ['1.0.0']);
  const [retraction, again] = [nextMessage(), nextMessage()];
  for (let copy = 0; copy < 2; copy++) await reverse(RETRACTED, 'flapping', ['1.0.0'], retraction);
  await confirm('flapping', ['1.0.0'], {}, again);
  await reverse(COMPROMISE, 'flapping', ['1.0.0'], again);

  const round = async () =>
    (await deliverNext()).map(({ subscription_id, event }) => `${names.get(subscription_id)} ${event}`).sort();
  expect([await round(), await round(), await round(), await round()]).toEqual([
    [`both ${COMPROMISE}`, `only ${RETRACTED}`, `plain ${COMPROMISE}`],
    [`both ${RETRACTED}`],
    [`both ${COMPROMISE}`],
    [],
  ]);
});
