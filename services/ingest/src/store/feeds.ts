import type { FeedDetails, FeedStatus } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import { CLAIM_PREFIX } from '../changes.ts';
import { READER_VERSION, type Cursor, type Source } from '../source.ts';
import { isOptionalFeed } from '../sources/osv-folders.ts';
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

/** A feed that its mirror has not shown to have: it has been tried, with neither a result nor an error. */
const isAbsent = ({ complete, attempted_at, error }: FeedRow) => !complete && attempted_at !== null && error === null;

/** One that may be absent counts as absent from the start. */
export async function expectFeed(sql: Sql, { feed, essential, maxAgeHours, mayBeAbsent }: Source): Promise<void> {
  await sql.query(
    'INSERT INTO feeds (feed, essential, max_age_hours, attempted_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING',
    [feed, essential, maxAgeHours, mayBeAbsent ? new Date(0) : null],
  );
}

export const noteAbsence = (sql: Sql, feed: string) =>
  sql.query('UPDATE feeds SET attempted_at = now(), error = NULL, live = true WHERE feed = $1', [feed]);

/** The feed no longer counts as loaded, so it allows nothing. Its records stay. Returns whether it was listed. */
export async function unlistFeed(sql: Sql, feed: string): Promise<boolean> {
  await sql.query('DELETE FROM notes WHERE feed = $1', [feed]);
  return (await sql.query('DELETE FROM feeds WHERE feed = $1 RETURNING 1', [feed])).length > 0;
}

/** An optional feed's records stay, since other feeds may hold the same ones and will not read them again. */
export async function dropFeed(sql: Sql, feed: string): Promise<void> {
  if ((await unlistFeed(sql, feed)) && !isOptionalFeed(feed)) await removeRecords(sql, feed);
}

/** Claims keep the old name, since publishing one again would undo an operator's retraction. */
export async function renameAsOptional(sql: Sql, from: string, to: string): Promise<void> {
  await sql.query(
    'UPDATE feeds SET feed = $2, essential = false WHERE feed = $1 AND NOT EXISTS (SELECT FROM feeds WHERE feed = $2)',
    [from, to],
  );
  await sql.query(
    `UPDATE records SET feed = $2, revision = CASE WHEN body IS NULL THEN revision ELSE nextval('revisions') END
     WHERE feed = $1 AND key NOT LIKE '${CLAIM_PREFIX}%'`,
    [from, to],
  );
  await unlistFeed(sql, from);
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

async function statusesOf(sql: Sql, rows: FeedRow[]): Promise<FeedStatus[]> {
  const counts = await sql.query<{ feed: string; records: number }>(
    'SELECT feed, sum(entries) AS records FROM records GROUP BY feed',
  );
  return rows.map((row) => ({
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

/** The feeds that risk-query is told of. */
export const feedStatuses = async (sql: Sql) =>
  statusesOf(
    sql,
    (await listFeeds(sql)).filter((row) => !isAbsent(row)),
  );

/** The feeds with what was skipped in each, and then those that were refused and never loaded. */
export async function feedDetails(sql: Sql): Promise<FeedDetails[]> {
  const details: FeedDetails[] = [];
  for (const status of await statusesOf(sql, await listFeeds(sql)))
    details.push({ ...status, ...(await remarksOf(sql, status.feed)) });
  const refused = await sql.query<Pick<FeedStatus, 'feed' | 'essential' | 'error'>>(
    'SELECT feed, essential, error FROM refused_feeds WHERE feed NOT IN (SELECT feed FROM feeds) ORDER BY feed',
  );
  const nothing = { complete: false, records: 0, data_date: null, synced_at: null, max_age_hours: null };
  return [...details, ...refused.map((row) => ({ ...row, ...nothing }))];
}
