import { connectDatabase, migrate } from '@assay/event-store';
import { testDatabase } from '@assay/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { COMMANDS_PER_APPEND } from './deliveries/commands.ts';
import { fanOut } from './fan-out/fan-out.ts';
import { MIGRATIONS } from './migrations.ts';
import { openStore } from './store.ts';
import { subscriptions as openSubscriptions } from './subscriptions/subscriptions.ts';

let server, db, store, subscriptions;

beforeAll(async () => {
  server = await testDatabase();
  db = connectDatabase(server.url, 'dispatcher', 8);
  await migrate(db, 'dispatcher', MIGRATIONS);
  store = openStore(db);
  await store.ensureProjections();
  subscriptions = openSubscriptions(db, store, { problemWith: () => undefined }, { seal: (secret) => secret });
});
afterAll(async () => {
  await db?.close();
  await server?.stop();
});

const subscribe = (account_id) =>
  subscriptions.subscribe({
    account_id,
    url: 'https://hooks.example',
    secret: 's',
    events: ['supply_chain.compromise'],
  });
const confirm = (name, versions) =>
  fanOut(store, [{ event: { ecosystem: 'npm', package: name, source: 'test', versions }, brokerTime: new Date() }]);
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
  await confirm(
    'backlog',
    Array.from({ length: count }, (_, n) => `1.0.${n}`),
  );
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
});
