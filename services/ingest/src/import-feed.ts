import { setImmediate as breathe } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { STARTER_FEED, type FeedReport } from '@assay/contracts';
import type { Session, Sql } from '@assay/event-store';
import { counter, Unavailable, type Log } from '@assay/runtime';
import { messageOf, printable } from '@assay/text';
import { changesFor, type Circumstances, type Row } from './changes.ts';
import type { Part, ReadContext, Source, SourceRecord } from './source.ts';
import { advanceFeed, dropFeed, finishFeed, type FeedRow } from './store/feeds.ts';
import { knownRecords, removeRecords, writeRows } from './store/records.ts';

const BATCH = 500;
/** Snapshots are made of few, large records. */
const SNAPSHOT_BATCH = 50;
const MAX_NAMED_SKIPS = 20;
/** What fits in one message of a broker with default limits, once compressed. */
const MAX_RECORD_BYTES = 900_000;

const recordsRead = counter('assay_feed_records_total', 'Feed records read', 'feed', 'outcome');

export interface Importing {
  session: Session;
  log: Log;
  signal: AbortSignal;
  progress: ReadContext['progress'];
  /** Called when there are new rows to publish. */
  committed(): void;
}

const isTooLarge = ({ body }: Row) =>
  body !== null && body.length > MAX_RECORD_BYTES / 3 && gzipSync(body).length > MAX_RECORD_BYTES;

/** Returns how many records changed, and the keys of those that are too large to publish. */
async function storeBatch(sql: Sql, records: SourceRecord[], circumstances: Circumstances) {
  const known = await knownRecords(
    sql,
    records.map(({ key }) => key),
  );
  const rows = new Map<string, Row>();
  const outcome = { changed: 0, tooLarge: [] as string[] };
  for (const record of records) {
    const changes = changesFor(record, known.get(record.key), circumstances);
    if (changes.rows.some(isTooLarge)) outcome.tooLarge.push(record.key);
    else {
      for (const row of changes.rows) rows.set(row.key, row);
      if (changes.changed) outcome.changed += record.entries ?? 1;
    }
  }
  await writeRows(sql, [...rows.values()]);
  return outcome;
}

/** Reads one feed. A fault in its data is reported and returned; a fault of the database, or a stop, is thrown. */
export async function importFeed(source: Source, state: FeedRow, importing: Importing): Promise<FeedReport> {
  const { session, log, signal, progress } = importing;
  const { feed } = source;
  const report: FeedReport = {
    feed,
    read: 0,
    changed: 0,
    skipped: 0,
    skipped_records: [],
    data_date: null,
    errors: [],
  };
  let dataMs = state.data_date?.getTime() ?? 0;

  function skip(part: Part, what: string) {
    const named = printable(`${part.name}: ${what}`);
    recordsRead.inc({ feed, outcome: 'skipped' });
    if (++report.skipped <= MAX_NAMED_SKIPS) report.skipped_records.push(named);
    if (report.skipped <= 50 * MAX_NAMED_SKIPS) log.warn({ feed, record: named }, 'skipped a bad record');
  }

  async function storePart(sql: Sql, part: Part): Promise<void> {
    const circumstances = { feed, complete: state.complete, nowMs: Date.now() };
    const keys: string[] = [];
    let batch = new Map<string, SourceRecord>();
    let [good, newestMs] = [0, 0];
    // One batch is written while the next is read.
    let writing = Promise.resolve();
    const flush = async () => {
      await writing;
      const records = [...batch.values()];
      batch = new Map();
      writing = storeBatch(sql, records, circumstances).then(({ changed, tooLarge }) => {
        report.changed += changed;
        for (const key of tooLarge) skip(part, `${key}: it is too large to publish`);
      });
      writing.catch(() => {});
      signal.throwIfAborted();
    };

    try {
      for await (const item of part.items()) {
        report.read += ('entries' in item && item.entries) || 1;
        if (report.read % 50 === 0) await breathe();
        if ('skipped' in item) {
          skip(part, item.skipped);
          continue;
        }
        if (part.snapshot && item.modifiedMs < dataMs) return; // We have a newer copy of the whole feed.
        if (part.snapshot) keys.push(item.key);
        if (item.modifiedMs <= circumstances.nowMs) newestMs = Math.max(newestMs, item.modifiedMs);
        if (batch.size >= (part.snapshot ? SNAPSHOT_BATCH : BATCH) || batch.has(item.key)) await flush();
        batch.set(item.key, item);
        good++;
      }
      await flush();
    } finally {
      await writing;
    }
    if (good === 0 && !part.mayBeEmpty) throw new Error('it holds no usable record');
    if (part.snapshot) report.changed += await removeRecords(sql, feed, keys);
    if (good > 0 && source.essential && feed !== STARTER_FEED) await dropFeed(sql, STARTER_FEED);
    await advanceFeed(sql, feed, part.cursor ?? {}, newestMs);
    recordsRead.inc({ feed, outcome: 'read' }, good);
    dataMs = Math.max(dataMs, newestMs);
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

  const store = (sql: Sql, part: Part) =>
    storePart(sql, part).catch((cause: unknown) => {
      throw cause instanceof Unavailable ? cause : new Error(part.name, { cause });
    });
  const modifiedOf = async (keys: string[]) =>
    new Map([...(await knownRecords(session, keys))].map(([key, { modified_ms }]) => [key, modified_ms]));
  const parts = source.parts({ cursor: state.cursor, signal, progress, modifiedOf });

  if (!state.complete && !source.live) {
    // Answering from a feed with a file missing would call vulnerable versions clean.
    await attempt(async (sql) => {
      for await (const part of parts) await store(sql, part);
      // With a cursor, its files were stored by a replica that died before it could say so.
      if (report.read === report.skipped && Object.keys(state.cursor).length === 0)
        throw new Error('its files hold no usable record');
    });
  } else {
    try {
      for await (const part of parts) if (!(await attempt((sql) => store(sql, part))) && source.live) break;
    } catch (error) {
      fail(error);
    }
  }
  await finishFeed(session, source, report.errors.join('; ') || null);
  return { ...report, data_date: dataMs > 0 ? new Date(dataMs).toISOString() : null };
}
