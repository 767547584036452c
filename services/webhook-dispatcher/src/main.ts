import { openBus } from '@assay/bus';
import { rebuild, webhooks } from '@assay/contracts';
import { openDatabase } from '@assay/event-store';
import { runService } from '@assay/runtime';
import { attempter } from './deliveries/attempt.ts';
import { watchBacklog } from './deliveries/backlog-metrics.ts';
import { deliveries as openDeliveries } from './deliveries/deliveries.ts';
import { startWorker } from './deliveries/worker.ts';
import { addressGuard } from './egress/guard.ts';
import { systemResolver, tlsConnector } from './egress/network.ts';
import { sender } from './egress/sender.ts';
import { serveFanOut } from './fan-out/handlers.ts';
import { holds as openHolds, REVIEW_HOLDS_MS } from './holds/holds.ts';
import { offTierFinder } from './holds/tiers.ts';
import { MIGRATIONS } from './migrations.ts';
import { Settings } from './settings.ts';
import { openStore } from './store.ts';
import { secretBox } from './subscriptions/secrets.ts';
import { subscriptions as openSubscriptions } from './subscriptions/subscriptions.ts';

await runService('webhook-dispatcher', Settings, async (service, settings) => {
  const db = await openDatabase(service, settings, MIGRATIONS);
  const store = openStore(db);
  await store.ensureProjections();

  const guard = addressGuard(settings.WEBHOOK_ALLOW_CIDRS, systemResolver());
  const secrets = secretBox(settings.WEBHOOK_ENCRYPTION_KEY, settings.WEBHOOK_PREVIOUS_KEYS);
  const subscriptions = openSubscriptions(db, store, guard, secrets);
  await subscriptions.assertSecretsOpen();
  const deliveries = openDeliveries(store);
  const send = sender(guard, tlsConnector());
  const cycleMs = settings.WEBHOOK_CYCLE_SECONDS * 1000;
  const attempt = attempter({ store, secrets, send, log: service.log, cycleMs });
  watchBacklog(db);

  const bus = await openBus(service, settings);
  const holds = openHolds(db, offTierFinder(bus), service.log);
  const worker = startWorker(service, db, holds.screen, attempt);
  service.every(REVIEW_HOLDS_MS, 'reviewing held accounts', holds.review);
  serveFanOut(service, bus, db, store, worker.wake);
  bus.serve(webhooks.list, ({ account_id }) => subscriptions.list(account_id));
  bus.serve(webhooks.subscribe, (request) => subscriptions.subscribe(request));
  bus.serve(webhooks.subscribeTo, (request) => subscriptions.subscribe(request));
  bus.serve(webhooks.unsubscribe, (request) => subscriptions.unsubscribe(request));
  bus.serve(webhooks.deliveries, deliveries.list);
  bus.serve(webhooks.test, (request) => deliveries.test(request).finally(worker.wake));
  bus.serve(webhooks.retry, (request) => deliveries.retry(request).finally(worker.wake));
  bus.serve(rebuild('webhook-dispatcher'), async () => ({ events: await store.rebuild() }));
});
