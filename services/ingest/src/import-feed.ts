import type { FeedReport } from '@assay/contracts';
import type { Session, Sql } from '@assay/event-store';
import { isMissing } from '@assay/feeds';
import { counter, Unavailable, type Log } from '@assay/runtime';
import { messageOf, printable } from '@assay/text';
import { extrasMsOf, type Known } from './changes.ts';
import type { Part, ReadContext, Source } from './source.ts';
import { isOptionalFeed, osvFolderOf } from './sources/osv-folders.ts';
import { storePart } from './store-part.ts';
import { finishFeed, noteAbsence, type FeedRow } from './store/feeds.ts';
import { MAX_NAMED_SKIPS, remarksOf, saveNotes } from './store/notes.ts';
import { knownRecords } from './store/records.ts';

const recordsRead = counter('assay_feed_records_total', 'Feed records read', 'feed', 'outcome');

export interface Importing {
  session: Session;
  log: Log;
  signal: AbortSignal;
  /** Accepts a file that has shrunk or is largely unreadable. */
  force: boolean;
  progress: ReadContext['progress'];
  /** Called when there are new rows to publish. */
  committed(): void;
}

const emptyReport = ({ feed, data_date }: FeedRow): FeedReport => ({
  feed,
  read: 0,
  changed: 0,
  skipped: 0,
  skipped_records: [],
  data_date: data_date?.toISOString() ?? null,
  errors: [],
});

/** Fails a feed without reading it. */
export async function failFeed(sql: Sql, source: Source, state: FeedRow, error: string): Promise<FeedReport> {
  await finishFeed(sql, source, error);
  return { ...emptyReport(state), errors: [error] };
}

async function reportAbsence(sql: Sql, state: FeedRow): Promise<FeedReport> {
  const { feed } = state;
  const text = `The mirror has no ${osvFolderOf(feed)}/all.zip, so that ecosystem is not judged. Add it, or set FEEDS_ECOSYSTEMS`;
  await saveNotes(sql, { feed, part: 'all.zip', replaces: 'part' }, [{ text, skipped: 0 }]);
  await noteAbsence(sql, feed);
  return { ...emptyReport(state), warnings: [text] };
}

/** Reads one feed. A fault in its data is reported and returned; a fault of the database, or a stop, is thrown. */
export async function importFeed(source: Source, state: FeedRow, importing: Importing): Promise<FeedReport> {
  const { session, log, signal, force, progress } = importing;
  const { feed } = source;
  const report = emptyReport(state);
  let dataMs = state.data_date?.getTime() ?? 0;
  let own = 0;

  const onRead = (entries: number) => void (report.read += entries);
  function onSkip(named: string) {
    recordsRead.inc({ feed, outcome: 'skipped' });
    if (++report.skipped <= MAX_NAMED_SKIPS) report.skipped_records.push(named);
    if (report.skipped <= 50 * MAX_NAMED_SKIPS) log.warn({ feed, record: named }, 'skipped a bad record');
  }

  async function store(sql: Sql, part: Part): Promise<void> {
    const storing = { source, complete: state.complete, dataMs, force, signal, onRead, onSkip };
    const stored = await storePart(sql, part, storing).catch((cause: unknown) => {
      throw cause instanceof Unavailable ? cause : new Error(part.name, { cause });
    });
    recordsRead.inc({ feed, outcome: 'read' }, stored.records);
    report.changed += stored.changed;
    own += stored.own;
    dataMs = Math.max(dataMs, stored.newestMs);
  }

  /** Runs `work` in a transaction. When it fails, nothing of it stays, in the database or in the report's counts. */
  async function attempt(work: (sql: Sql) => Promise<void>): Promise<boolean> {
    const before = { changed: report.changed, dataMs };
    try {
      await session.transaction(work);
      importing.committed();
      return true;
    } catch (error) {
      [report.changed, dataMs] = [before.changed, before.dataMs];
      fail(error);
      return false;
    }
  }

  function fail(error: unknown) {
    if (error instanceof Unavailable || signal.aborted) throw error;
    report.errors.push(printable(messageOf(error)));
    log.error({ feed, reason: report.errors.at(-1) }, 'could not read a feed, so the data we had stays');
  }

  // To an optional feed, a record is only as new as its extras.
  const dateOf = (known: Known) => (isOptionalFeed(feed) ? extrasMsOf(known) : known.modified_ms);
  const modifiedOf = async (keys: string[]) =>
    new Map([...(await knownRecords(session, keys))].map(([key, known]) => [key, dateOf(known)]));
  // A file that was refused left no cursor. One that was stored with a warning did, and must be read again.
  const again = force && (await remarksOf(session, feed)).warnings.length > 0;
  const parts = source.parts({ cursor: again ? {} : state.cursor, signal, progress, modifiedOf });

  if (!state.complete && !source.live) {
    // Answering from a feed with a file missing would call vulnerable versions clean.
    await attempt(async (sql) => {
      for await (const part of parts) await store(sql, part);
      // With a cursor, its files were stored by a replica that died before it could say so.
      if (Object.keys(state.cursor).length > 0) return;
      if (report.read === report.skipped) throw new Error('its files hold no usable record');
      const folder = osvFolderOf(feed);
      if (folder && own === 0) throw new Error(`its files hold no record about ${folder}`);
    });
  } else {
    try {
      for await (const part of parts) if (!(await attempt((sql) => store(sql, part))) && source.live) break;
    } catch (error) {
      if (source.mayBeAbsent && !state.complete && isMissing(error)) return reportAbsence(session, state);
      fail(error);
    }
  }
  await finishFeed(session, source, report.errors.join('; ') || null);
  const { warnings } = await remarksOf(session, feed);
  return { ...report, warnings, data_date: dataMs > 0 ? new Date(dataMs).toISOString() : null };
}
