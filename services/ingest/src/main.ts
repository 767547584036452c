import { openBus } from '@assay/bus';
import { ingest } from '@assay/contracts';
import { openDatabase } from '@assay/event-store';
import { runService } from '@assay/runtime';
import { Settings } from './settings.ts';
import { liveSources } from './sources/live/index.ts';
import { feedDetails } from './store/feeds.ts';
import { readJob, submitJob } from './store/jobs.ts';
import { MIGRATIONS } from './migrations.ts';
import { worker } from './worker.ts';

/** A download or one statement of an import can take minutes, and shows no progress meanwhile. */
const IMPORT_STALL_MS = 30 * 60_000;

await runService('ingest', Settings, async (service, settings) => {
  const db = await openDatabase(service, settings, MIGRATIONS);
  const bus = await openBus(service, settings);

  const { FEEDS_LIVE: scheduled, FEEDS_DIR: dir, FEEDS_ECOSYSTEMS: chosen } = settings;
  const syncMs = settings.FEEDS_SYNC_MINUTES * 60_000;
  const live = liveSources(settings);
  const jobs = worker({ db, bus, log: service.log, live, chosen, scheduled, retryAfterMs: syncMs });

  if (dir) service.every(syncMs, 'scheduling the import', () => submitJob(db, { kind: 'import', dir }));
  if (scheduled) {
    service.every(Math.min(syncMs, 30_000), 'scheduling the sync', async () => {
      if ((await jobs.dueSources()).length > 0) await submitJob(db, { kind: 'sync', scheduled });
    });
  }
  if (!dir && !scheduled && settings.FEEDS_STARTER) await submitJob(db, { kind: 'starter' });
  const working = service.every(500, 'importing feeds', jobs.step, { stallMs: IMPORT_STALL_MS });

  bus.serve(ingest.submit, (request) => submitJob(db, request).finally(working.wake));
  bus.serve(ingest.job, async ({ id }) => (await readJob(db, id)) ?? { refused: 'unknown_job' as const });
  bus.serve(ingest.status, async () => ({ feeds: await feedDetails(db) }));
  bus.serve(ingest.reconcile, () => {
    jobs.reconcileSoon();
    working.wake();
    return {};
  });
});
