import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AnyEcosystem } from '@assay/api';
import type { Bus } from '@assay/bus';
import { MAX_STALENESS_MS, type FeedReport, type Job, type JobRequest } from '@assay/contracts';
import type { Database, Session } from '@assay/event-store';
import { Unavailable, type Log } from '@assay/runtime';
import { messageOf } from '@assay/text';
import { attemptCounter, GivenUp } from './attempts.ts';
import { failFeed, importFeed, type Importing } from './import-feed.ts';
import { publishPending } from './publisher.ts';
import { announce, reconcile, type Link } from './reconcile.ts';
import type { Source } from './source.ts';
import { popularNpm, starter } from './sources/built-in.ts';
import { folderSources } from './sources/folder.ts';
import { expectFeed, forgetRefusals, listFeeds, rewindForNewReader, type FeedRow } from './store/feeds.ts';
import { finishJob, keepBaseline, nextJob, saveProgress, type Baseline } from './store/jobs.ts';
import { upkeep } from './upkeep.ts';
import { baselineOf, dropUnloaded, isReal, settle } from './waiting.ts';

const RECONCILE_EVERY_MS = 5 * 60_000;
const PROGRESS_EVERY_MS = 200;
/** A feed that keeps killing ingest is given up first, so that the job's other feeds are still read. */
const MAX_DEATHS_PER_FEED = 3;
const MAX_DEATHS_PER_JOB = 8;

interface Dependencies {
  db: Database;
  bus: Bus;
  log: Log;
  live: Source[];
  /** The ecosystems that the settings name, if they name any. */
  chosen: AnyEcosystem[] | undefined;
  /** Live feeds are configured, and not only available to `feeds sync`. */
  scheduled: boolean;
  /** A feed that failed is tried again after this long, if its own interval is longer. */
  retryAfterMs: number;
}

type Work = { id: string; request: JobRequest; baseline: Baseline };

const namesOf = (sources: Source[]) => sources.map(({ feed }) => feed);

/** Does the queued jobs. Every replica runs one, and a lock lets one of them work at a time. */
export function worker({ db, bus, log, live, chosen, scheduled, retryAfterMs }: Dependencies) {
  const attempts = attemptCounter(db);
  const configured = scheduled ? live : [];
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
    if (request.kind === 'import') return folderSources(request.dir, chosen);
    return request.scheduled ? dueSources() : live;
  }

  async function readFeed(job: Work, source: Source, importing: Importing): Promise<FeedReport> {
    const { session, force } = importing;
    if (source.live) await rewindForNewReader(session, source.feed);
    const state = (await listFeeds(session)).find(({ feed }) => feed === source.feed) as FeedRow;
    // Other files, or a cursor that has moved on, make it another task.
    const name = `${source.feed} ${hash('sha1', JSON.stringify([source.stamp, state.cursor]))}`;
    const task = { job: job.id, name, maxDeaths: MAX_DEATHS_PER_FEED, afresh: force };
    try {
      return await attempts.run(task, () => importFeed(source, state, importing));
    } catch (error) {
      if (!(error instanceof GivenUp)) throw error;
      const advice = 'It is tried again in an hour, when its files change, or with --force';
      return failFeed(session, source, state, `${error.message}, so it was given up. ${advice}`);
    }
  }

  async function runJob(job: Work, session: Session, link: Link): Promise<FeedReport[]> {
    const { id, request, baseline } = job;
    const before = await listFeeds(session);
    const asked = await sourcesFor(request, before);
    // Reading the built-in list would clear the error of a folder's list, which is for the next import to do.
    const failing = request.kind !== 'import' && before.some(({ feed, error }) => feed === popularNpm.feed && error);
    const sources = failing || namesOf(asked).includes(popularNpm.feed) ? asked : [...asked, popularNpm];

    // A feed that is no longer asked for is no longer waited for. A start without any feeds asks for nothing new.
    if (asked.length > 0) await dropUnloaded(session, namesOf([...sources, ...configured]));
    if (request.kind === 'import') await forgetRefusals(session);
    for (const source of [...sources, ...configured]) await expectFeed(session, source);
    await announce(link);

    const reports: FeedReport[] = [];
    const force = request.kind !== 'starter' && request.force === true;
    let savedAtMs = 0;
    for (const [at, source] of sources.entries()) {
      const progress = (step: string, fraction: number) => {
        if (Date.now() - savedAtMs < PROGRESS_EVERY_MS) return;
        savedAtMs = Date.now();
        link.advanced();
        saveProgress(db, id, { step, fraction: (at + fraction) / (sources.length + 1) }).catch(() => {});
      };
      // Publishing overlaps with reading the next feed. If it fails, reconciling takes it up again.
      const committed = () => void link.publish().catch(() => {});
      const report = await readFeed(job, source, { session, log, signal: link.signal, force, progress, committed });
      log.info({ ...report, skipped_records: undefined }, 'read a feed');
      reports.push(report);
    }

    await settle(session, { baseline, configured: namesOf(configured), asked: namesOf(asked) });
    if (reports.some(({ changed }) => changed > 1000)) await session.query('ANALYZE records (key, feed, revision)');
    await saveProgress(db, id, { step: 'applying', fraction: sources.length / (sources.length + 1) });
    await reconcile(link);
    await sleep(MAX_STALENESS_MS);
    return reports;
  }

  async function outcomeOf(job: Work, session: Session, link: Link): Promise<Pick<Job, 'feeds' | 'error'>> {
    try {
      const task = { job: job.id, name: job.id, maxDeaths: MAX_DEATHS_PER_JOB };
      return { feeds: await attempts.run(task, () => runJob(job, session, link)), error: null };
    } catch (err) {
      if (err instanceof Unavailable || link.signal.aborted) throw err; // The job stays, to be taken up again.
      log.error({ err }, 'an import failed');
      // An earlier attempt may have left feeds to wait for. Reconciling, which follows, tells risk-query.
      await settle(session, { baseline: job.baseline, configured: namesOf(configured), asked: [] });
      reconciledAtMs = 0;
      return { feeds: [], error: err instanceof GivenUp ? `The job was given up: ${err.message}` : messageOf(err) };
    }
  }

  async function work(session: Session, signal: AbortSignal, advanced: () => void): Promise<void> {
    let publishing = Promise.resolve();
    const publish = () => (publishing = publishing.catch(() => {}).then(() => publishPending(db, bus, signal)));
    const link: Link = { session, bus, log, signal, advanced, publish };
    reconciledAtMs = Date.now();
    try {
      const mended = await upkeep(session, chosen);
      const job = await nextJob(session);
      if (mended || !job) await reconcile(link);
      if (!job) return;
      await saveProgress(db, job.id, { step: 'starting', fraction: 0 });
      const baseline = await keepBaseline(session, job.id, baselineOf(await listFeeds(session)));
      await finishJob(session, job.id, await outcomeOf({ ...job, baseline }, session, link));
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
    step: async (signal: AbortSignal, advanced: () => void): Promise<void> => {
      await attempts.strikeEnded();
      if (Date.now() - reconciledAtMs < RECONCILE_EVERY_MS && !(await nextJob(db))) return;
      await db.exclusively('work', (session) => work(session, signal, advanced));
    },
  };
}
