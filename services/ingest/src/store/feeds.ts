import type { FeedDetails, FeedStatus } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import { READER_VERSION, type Cursor, type Source } from '../source.ts';
import { remarksOf } from './notes.ts';
import { removeRecords } from './records.ts';

export interface FeedRow {
  feed: string;
  essential: boolean;
  complete: boolean;
  live: boolean;
  cursor: Cursor;
  max_age_hours: number | null;
  data_date: Date | null;
  synced_at: Date | null;
  attempted_at: Date | null;
  error: string | null;
}

export const listFeeds = (sql: Sql) => sql.query<FeedRow>('SELECT * FROM feeds ORDER BY feed');

export async function expectFeed(sql: Sql, { feed, essential, maxAgeHours }: Source): Promise<void> {
  await sql.query('INSERT INTO feeds (feed, essential, max_age_hours) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
    feed,
    essential,
    maxAgeHours,
  ]);
}

export async function dropFeed(sql: Sql, feed: string): Promise<void> {
  const dropped = await sql.query('DELETE FROM feeds WHERE feed = $1 RETURNING 1', [feed]);
  if (dropped.length === 0) return;
  await removeRecords(sql, feed);
  await sql.query('DELETE FROM notes WHERE feed = $1', [feed]);
}

/** Keeps the error of a feed that is about to be dropped, for `feeds status`. */
export async function rememberRefusal(sql: Sql, feed: string): Promise<void> {
  await sql.query(
    `INSERT INTO refused_feeds SELECT feed, essential, error FROM feeds WHERE feed = $1 AND error IS NOT NULL
     ON CONFLICT (feed) DO UPDATE SET error = excluded.error`,
    [feed],
  );
}

export const forgetRefusals = (sql: Sql) => sql.query('DELETE FROM refused_feeds');

/** Forgets how far an older reader had followed a live feed. Its records answer until they are read again. */
export async function rewindForNewReader(sql: Sql, feed: string): Promise<void> {
  await sql.query(`UPDATE feeds SET cursor = $2 WHERE feed = $1 AND NOT cursor @> $2`, [
    feed,
    JSON.stringify({ reader: READER_VERSION }),
  ]);
}

export async function advanceFeed(sql: Sql, feed: string, cursor: Cursor, dataMs: number): Promise<void> {
  await sql.query('UPDATE feeds SET cursor = cursor || $2, data_date = greatest(data_date, $3) WHERE feed = $1', [
    feed,
    JSON.stringify(cursor),
    dataMs > 0 ? new Date(dataMs) : null,
  ]);
}

export async function finishFeed(sql: Sql, source: Source, error: string | null): Promise<void> {
  await sql.query(
    `UPDATE feeds SET attempted_at = now(), error = $2, live = $3, complete = complete OR $2::text IS NULL,
                      synced_at = CASE WHEN $2::text IS NULL THEN now() ELSE synced_at END
     WHERE feed = $1`,
    [source.feed, error, source.live !== undefined],
  );
}

export async function feedStatuses(sql: Sql): Promise<FeedStatus[]> {
  const counts = await sql.query<{ feed: string; records: number }>(
    'SELECT feed, sum(entries) AS records FROM records GROUP BY feed',
  );
  return (await listFeeds(sql)).map((row) => ({
    feed: row.feed,
    essential: row.essential,
    complete: row.complete,
    records: counts.find(({ feed }) => feed === row.feed)?.records ?? 0,
    data_date: row.data_date?.toISOString() ?? null,
    synced_at: row.synced_at?.toISOString() ?? null,
    max_age_hours: row.max_age_hours,
    error: row.error,
  }));
}

/** The feeds with what was skipped in each, and then those that were refused and never loaded. */
export async function feedDetails(sql: Sql): Promise<FeedDetails[]> {
  const details: FeedDetails[] = [];
  for (const status of await feedStatuses(sql)) details.push({ ...status, ...(await remarksOf(sql, status.feed)) });
  const refused = await sql.query<Pick<FeedStatus, 'feed' | 'essential' | 'error'>>(
    'SELECT feed, essential, error FROM refused_feeds WHERE feed NOT IN (SELECT feed FROM feeds) ORDER BY feed',
  );
  const nothing = { complete: false, records: 0, data_date: null, synced_at: null, max_age_hours: null };
  return [...details, ...refused.map((row) => ({ ...row, ...nothing }))];
}
