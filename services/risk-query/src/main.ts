import { openBus, parseEvent } from '@assay/bus';
import { AdvisoriesChanged, CONSUMERS, ingest, MAX_STALENESS_MS, rebuild, riskQuery } from '@assay/contracts';
import { openDatabase } from '@assay/event-store';
import { runService } from '@assay/runtime';
import { applyAdvisories } from './advisories/apply.ts';
import { watchFeeds } from './advisories/feed-metrics.ts';
import { marksIn, reconcileFeeds } from './advisories/feeds.ts';
import { lacksAdvisoryTable, resetAdvisories } from './advisories/tables.ts';
import { findAdvisory } from './catalog/advisory.ts';
import { catalog } from './catalog/catalog.ts';
import { describeCve } from './catalog/cve.ts';
import { serveLookups } from './catalog/lookups.ts';
import { serveChecks } from './checks/handlers.ts';
import { serveDeadLetters } from './dead-letters/handlers.ts';
import { serveIncidents } from './incidents/handlers.ts';
import { watchLag } from './incidents/lag.ts';
import { MIGRATIONS } from './migrations.ts';
import { Settings } from './settings.ts';
import { openStore } from './store.ts';
import { prune } from './view/changes.ts';
import { announceChanges, changesAfter } from './view/news.ts';
import { recordsOfCve } from './view/reads.ts';
import { View } from './view/view.ts';
import { rememberedChecks } from './warm-up/remembered.ts';
import { untilWarmOrAlone, warmUp } from './warm-up/warm-up.ts';

await runService('risk-query', Settings, async (service, settings) => {
  const db = await openDatabase(service, settings, MIGRATIONS);
  const store = openStore(db);
  await ((await lacksAdvisoryTable(db)) ? store.rebuild(resetAdvisories) : store.ensureProjections());
  service.every(60_000, 'pruning', () => prune(db));

  const view = new View(db, settings.RISK_CACHE_MB * 1024 * 1024);
  await view.sync([]);
  const following = service.every(MAX_STALENESS_MS / 4, 'following changes', () => view.sync([]), { essential: true });
  service.readyWhen('data', () => view.requireReady());

  const bus = await openBus(service, settings);
  const announcing = announceChanges(service, bus, db);
  bus.consume(CONSUMERS.advisories, {
    parse: (json) => parseEvent(AdvisoriesChanged, json),
    async apply(received) {
      for (const { event } of received) await applyAdvisories(db, event);
      announcing.wake();
    },
  });
  serveIncidents(service, bus, {
    db,
    store,
    view,
    onRecorded: () => [following, announcing].forEach(({ wake }) => wake()),
  });
  serveDeadLetters(service, bus, db);
  const isBehind = await watchLag(service, bus, db, view);

  let digestsWanted = true;
  const asking = service.every(2000, 'asking ingest to compare digests', async () => {
    if (digestsWanted || view.dataset.feeds.length === 0) await bus.request(ingest.reconcile, {});
    digestsWanted = false;
  });

  watchFeeds(view);

  const listing = catalog(db, view);
  const answering = { view, isBehind, log: service.log };
  const remembered = rememberedChecks(db);
  service.every(1000, 'remembering checks', remembered.save);
  service.every(60_000, 'forgetting old checks', remembered.prune);
  const warming = warmUp(remembered.load, answering, settings.WARM_UP_SECONDS);
  await untilWarmOrAlone(bus, warming);

  const checksPerSecond = serveChecks(bus, { ...answering, onRead: remembered.add });
  bus.serve(riskQuery.changes, async ({ after }) => ({
    ...(await changesAfter(db, view, isBehind, after)),
    checks_per_second: checksPerSecond(),
  }));
  bus.serve(riskQuery.cve, async ({ id }) => {
    await view.requireReady();
    return describeCve(id, await recordsOfCve(db, id), view);
  });
  bus.serve(riskQuery.advisory, ({ id }) => view.requireReady().then(() => findAdvisory(db, id, view)));
  bus.serve(riskQuery.catalog, ({ etag }) => view.requireReady().then(() => listing.products(etag)));
  bus.serve(riskQuery.catalogAll, ({ etag }) => view.requireReady().then(() => listing.products(etag, 'all')));
  bus.serve(riskQuery.coverage, () => listing.coverage());
  serveLookups(bus, db, view);
  bus.serve(riskQuery.reconcile, async ({ feeds, digests }) => ({
    differing: await reconcileFeeds(db, feeds, digests),
  }));
  bus.serve(riskQuery.marks, (buckets) => db.transaction((sql) => marksIn(sql, buckets), 'patient'));
  bus.serve(rebuild('risk-query'), async () => {
    const events = await store.rebuild(resetAdvisories);
    await view.sync([]);
    digestsWanted = true;
    asking.wake();
    return { events };
  });

  await warming; // The replica is not ready before this.
});
