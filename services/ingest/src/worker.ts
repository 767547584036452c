import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@assay/bus';
import { MAX_STALENESS_MS, STARTER_FEED, type FeedReport, type Job, type JobRequest } from '@assay/contracts';
import type { Database, Session } from '@assay/event-store';
import { Unavailable, type Log } from '@assay/runtime';
import { messageOf } from '@assay/text';
import { importFeed } from './import-feed.ts';
import { publishPending } from './publisher.ts';
import { announce, reconcile, type Link } from './reconcile.ts';
import type { Source } from './source.ts';
import { popularNpm, starter } from './sources/built-in.ts';
import { folderSources } from './sources/folder.ts';
import { dropFeed, expectFeed, listFeeds, rewindForNewReader, type FeedRow } from './store/feeds.ts';
import { finishJob, nextJob, saveProgress } from './store/jobs.ts';

const RECONCILE_EVERY_MS = 5 * 60_000;
const PROGRESS_EVERY_MS = 200;

interface Dependencies {
  db: Database;
  bus: Bus;
  log: Log;
  live: Source[];
  /** Live feeds are configured, and not only available to `feeds sync`. */
  scheduled: boolean;
  /** A feed that failed is tried again after this long, if its own interval is longer. */
  retryAfterMs: number;
}

const isReal = ({ feed, essential, complete }: FeedRow) => essential && complete && feed !== STARTER_FEED;

/** Does the queued jobs. Every replica runs one, and a lock lets one of them work at a time. */
export function worker({ db, bus, log, live, scheduled, retryAfterMs }: Dependencies) {
  let reconciledAtMs = 0;

  async function dueSources(): Promise<Source[]> {
    const feeds = await listFeeds(db);
    return live.filter(({ feed, live: schedule }) => {
      const row = feeds.find((known) => known.feed === feed);
      const waitMs = Math.min(schedule?.everyMs ?? 0, row?.error ? retryAfterMs : Infinity);
      return !row?.live || !row.attempted_at || Date.now() - row.attempted_at.getTime() >= waitMs;
    });
  }

  async function sourcesFor(request: JobRequest, feeds: FeedRow[]): Promise<Source[]> {
    if (request.kind === 'starter') return feeds.some(isReal) ? [] : [starter];
    if (request.kind === 'import') return folderSources(request.dir);
    return request.scheduled ? dueSources() : live;
  }

  async function runJob(id: string, request: JobRequest, session: Session, link: Link): Promise<FeedReport[]> {
    const before = await listFeeds(session);
    const asked = await sourcesFor(request, before);
    const sources = [...asked, ...(asked.some(({ feed }) => feed === popularNpm.feed) ? [] : [popularNpm])];
    const configured = scheduled ? live : [];
    const dropUnloaded = async (except: { feed: string }[]) => {
      for (const { feed, complete } of await listFeeds(session)) {
        if (!complete && !except.some((source) => source.feed === feed))
          await session.transaction((sql) => dropFeed(sql, feed));
      }
    };

    // A feed that is no longer asked for is no longer waited for. A start without any feeds asks for nothing new.
    if (asked.length > 0) await dropUnloaded([...sources, ...configured]);
    for (const source of [...sources, ...configured]) await expectFeed(session, source);
    await announce(link);

    const reports: FeedReport[] = [];
    let savedAtMs = 0;
    for (const [at, source] of sources.entries()) {
      const progress = (step: string, fraction: number) => {
        if (Date.now() - savedAtMs < PROGRESS_EVERY_MS) return;
        savedAtMs = Date.now();
        saveProgress(db, id, { step, fraction: (at + fraction) / (sources.length + 1) }).catch(() => {});
      };
      if (source.live) await rewindForNewReader(session, source.feed);
      const state = (await listFeeds(session)).find(({ feed }) => feed === source.feed) as FeedRow;
      // Publishing overlaps with reading the next feed. If it fails, reconciling takes it up again.
      const committed = () => void link.publish().catch(() => {});
      const report = await importFeed(source, state, { session, log, signal: link.signal, progress, committed });
      log.info({ ...report, skipped_records: undefined }, 'read a feed');
      reports.push(report);
    }

    // A failed addition must not stop a service that was answering. A first import with a feed missing must.
    if (before.some(isReal)) await dropUnloaded([...configured, ...before]);
    else if (!(await listFeeds(session)).some(isReal)) await dropUnloaded(configured);
    if (reports.some(({ changed }) => changed > 1000)) await session.query('ANALYZE records (key, feed, revision)');
    await saveProgress(db, id, { step: 'applying', fraction: sources.length / (sources.length + 1) });
    await reconcile(link);
    await sleep(MAX_STALENESS_MS);
    return reports;
  }

  async function work(session: Session, signal: AbortSignal): Promise<void> {
    let publishing = Promise.resolve();
    const publish = () => (publishing = publishing.catch(() => {}).then(() => publishPending(db, bus, signal)));
    const link: Link = { session, bus, log, signal, publish };
    reconciledAtMs = Date.now();
    try {
      const job = await nextJob(session);
      if (!job) return await reconcile(link);
      await saveProgress(db, job.id, { step: 'starting', fraction: 0 });
      const outcome: Pick<Job, 'feeds' | 'error'> = await runJob(job.id, job.request, session, link).then(
        (feeds) => ({ feeds, error: null }),
        (err: unknown) => {
          if (err instanceof Unavailable || signal.aborted) throw err; // The job stays, to be taken up again.
          log.error({ err }, 'an import failed');
          return { feeds: [], error: messageOf(err) };
        },
      );
      await finishJob(session, job.id, outcome);
    } catch (error) {
      if (error instanceof Unavailable) reconciledAtMs = 0;
      throw error;
    } finally {
      await publishing.catch(() => {});
    }
  }

  return {
    dueSources,
    reconcileSoon: () => void (reconciledAtMs = 0),
    async step(signal: AbortSignal): Promise<void> {
      if (Date.now() - reconciledAtMs < RECONCILE_EVERY_MS && !(await nextJob(db))) return;
      await db.exclusively('work', (session) => work(session, signal));
    },
  };
}
