import { openBus } from '@assay/bus';
import { rebuild } from '@assay/contracts';
import { openDatabase, relayOutbox } from '@assay/event-store';
import { runService } from '@assay/runtime';
import { evaluateDue } from './evaluation/due.ts';
import { followRisk } from './evaluation/follow.ts';
import { watchProjects } from './evaluation/metrics.ts';
import { reconcile } from './evaluation/whole.ts';
import { serveProjects } from './handlers.ts';
import { MIGRATIONS } from './migrations.ts';
import { Settings } from './settings.ts';
import { openStore } from './store.ts';

await runService('projects', Settings, async (service, settings) => {
  const db = await openDatabase(service, settings, MIGRATIONS);
  const store = openStore(db);
  await store.ensureProjections();

  const bus = await openBus(service, settings);
  const outbox = relayOutbox(service, db, bus.publish, { bundleChars: 64 * 1024 });
  const evaluating = { bus, store, onCommit: outbox.wake };
  const following = followRisk(service, bus, db, () => due.wake());
  const due = evaluateDue(service, db, evaluating, following.checksPerSecond);
  reconcile(service, db, evaluating, settings.PROJECTS_RECONCILE_SECONDS);
  watchProjects(db, following, settings.PROJECTS_RECONCILE_SECONDS);

  serveProjects(bus, db, evaluating, following, settings.PROJECTS_PER_ACCOUNT);
  bus.serve(rebuild('projects'), async () => ({ events: await store.rebuild() }));
});
