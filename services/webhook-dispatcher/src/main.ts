import { openBus } from '@assay/bus';
import { CONSUMERS, rebuild, webhooks } from '@assay/contracts';
import { readCompromise } from '@assay/domain';
import { openDatabase } from '@assay/event-store';
import { runService } from '@assay/runtime';
import { watchBacklog } from './backlog-metrics.ts';
import { addressGuard } from './egress/guard.ts';
import { systemResolver, tlsConnector } from './egress/network.ts';
import { sender } from './egress/sender.ts';
import { fanOut } from './fan-out.ts';
import { secretBox } from './secrets.ts';
import { Settings } from './settings.ts';
import { dispatcherLog, MIGRATIONS } from './store/log.ts';
import { subscriptions as openSubscriptions } from './subscriptions.ts';
import { startWorker } from './worker.ts';

await runService('webhook-dispatcher', Settings, async (service, settings) => {
  const db = await openDatabase(service, settings, MIGRATIONS);
  const log = dispatcherLog(db);
  await log.ensureProjections();

  const guard = addressGuard(settings.WEBHOOK_ALLOW_CIDRS, systemResolver());
  const secrets = secretBox(settings.WEBHOOK_ENCRYPTION_KEY, settings.WEBHOOK_PREVIOUS_KEYS);
  const subscriptions = openSubscriptions(db, log, guard, secrets);
  await subscriptions.assertSecretsOpen();
  const send = sender(guard, tlsConnector());
  const worker = startWorker(service, { db, log, secrets, send, cycleMs: settings.WEBHOOK_CYCLE_SECONDS * 1000 });

  watchBacklog(db);

  const bus = await openBus(service, settings);
  bus.consume(CONSUMERS.fanOut, {
    parse: readCompromise,
    apply: (deliveries) => fanOut(log, deliveries).then(worker.wake),
  });
  bus.serve(webhooks.list, ({ account_id }) => subscriptions.list(account_id));
  bus.serve(webhooks.subscribe, (request) => subscriptions.subscribe(request));
  bus.serve(webhooks.unsubscribe, (request) => subscriptions.unsubscribe(request));
  bus.serve(webhooks.deliveries, subscriptions.deliveries);
  bus.serve(webhooks.test, (request) => subscriptions.test(request).finally(worker.wake));
  bus.serve(webhooks.retry, (request) => subscriptions.retry(request).finally(worker.wake));
  bus.serve(rebuild('webhook-dispatcher'), async () => ({ events: await log.rebuild() }));
});
