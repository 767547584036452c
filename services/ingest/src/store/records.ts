import { DIGEST_BUCKETS, type Digest, type RecordMark } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import type { Known, Row } from '../changes.ts';
import type { Content } from '../extras.ts';
import type { SourceRecord } from '../source.ts';

export async function knownRecords(sql: Sql, keys: string[]): Promise<Map<string, Known>> {
  // The lateral join keeps this on the index while the table grows under statistics that still call it empty.
  const rows = await sql.query<Known & { key: string }>(
    `SELECT r.* FROM unnest($1::text[]) AS wanted (key), LATERAL (
       SELECT key, feed, hash, modified_ms, read_ms, claim_keys, body IS NOT NULL AS has_body,
              CASE WHEN extras_hash = hash THEN extras_ms END AS extras_ms
       FROM records WHERE key = wanted.key LIMIT 1) r`,
    [keys],
  );
  return new Map(rows.map((row) => [row.key, row]));
}

/** Those of these records whose stored copy names some software. */
export async function namingSoftware(sql: Sql, keys: string[]): Promise<string[]> {
  if (keys.length === 0) return [];
  const rows = await sql.query<{ key: string }>(
    `SELECT key FROM unnest($1::text[]) AS wanted (key)
     WHERE (SELECT strpos(body, '"subject":') > 0 FROM records WHERE key = wanted.key)`,
    [keys],
  );
  return rows.map(({ key }) => key);
}

/**
 * A claim keeps its date and its backfill flag while its versions stay the same, or while it is yet to be published.
 * Narrowing one from every version is no news either. A claim that is the same in a changed record is not published
 * again, which would undo an operator's retraction.
 */
export async function writeRows(sql: Sql, rows: Row[]): Promise<void> {
  if (rows.length === 0) return;
  const column = (name: keyof Row) => rows.map((row) => row[name] ?? null);
  await sql.query(
    `INSERT INTO records AS r (key, feed, hash, modified_ms, read_ms, claim_keys, scope, backfill, entries, revision, body,
                               extras_ms, extras_hash, spare)
     SELECT key, feed, hash, modified_ms, read_ms, claim_keys, scope, backfill, entries,
            CASE WHEN publish THEN nextval('revisions') END, nullif(body, '-'),
            extras_ms, CASE WHEN extras_ms IS NOT NULL THEN hash END, spare
     FROM unnest($1::text[], $2::text[], $3::bigint[], $4::float8[], $5::float8[], $6::text[], $7::bigint[], $8::boolean[],
                 $9::boolean[], $10::int[], $11::float8[], $12::text[], string_to_array($13, E'\\n'))
       AS n (key, feed, hash, modified_ms, read_ms, claim_keys, scope, backfill, publish, entries, extras_ms, spare, body)
     ON CONFLICT (key) DO UPDATE SET
       feed = excluded.feed, hash = excluded.hash, modified_ms = excluded.modified_ms, claim_keys = excluded.claim_keys,
       scope = excluded.scope, entries = excluded.entries, body = excluded.body,
       extras_ms = excluded.extras_ms, extras_hash = excluded.extras_hash, spare = excluded.spare,
       revision = CASE WHEN (r.hash, r.feed) = (excluded.hash, excluded.feed) THEN r.revision ELSE coalesce(excluded.revision, r.revision) END,
       read_ms = CASE WHEN r.scope = excluded.scope THEN r.read_ms ELSE excluded.read_ms END,
       backfill = CASE WHEN r.scope = excluded.scope OR (r.body IS NOT NULL AND r.revision > (SELECT revision FROM published))
                       THEN r.backfill ELSE excluded.backfill OR coalesce(r.scope = 0, false) END`,
    [
      ...(
        [
          'key',
          'feed',
          'hash',
          'modified_ms',
          'read_ms',
          'claim_keys',
          'scope',
          'backfill',
          'publish',
          'entries',
          'extras_ms',
          'spare',
        ] as const
      ).map(column),
      rows.map(({ body }) => body ?? '-').join('\n'),
    ],
  );
}

/** The spare copies of the records that an older reader has written over since. Each is returned once. */
export async function takeOverwritten(sql: Sql): Promise<SourceRecord[]> {
  const rows = await sql.query<{ key: string; extras_ms: number; spare: string }>(
    `WITH taken AS (UPDATE records SET extras_hash = NULL WHERE extras_hash <> hash RETURNING key, hash, extras_ms, spare)
     SELECT key, extras_ms, spare FROM taken WHERE spare IS NOT NULL AND hash <> 0`,
  );
  return rows.map(({ key, extras_ms, spare }) => ({ key, modifiedMs: extras_ms, ...(JSON.parse(spare) as Content) }));
}

/** How many upstream entries a feed's records stand for. What ships with Assay is dated 0, and does not count. */
export async function countEntries(sql: Sql, feed: string): Promise<number> {
  const [row] = await sql.query<{ entries: number | null }>(
    'SELECT sum(entries) AS entries FROM records WHERE feed = $1 AND modified_ms > 0',
    [feed],
  );
  return row?.entries ?? 0;
}

/** Removes a feed's records, except for `keep` and their claims. Returns how many. */
export async function removeRecords(sql: Sql, feed: string, keep: string[] = []): Promise<number> {
  const removed = await sql.query(
    `WITH kept AS (SELECT unnest(key || string_to_array(claim_keys, E'\\n')) AS key FROM records WHERE key = ANY($2))
     UPDATE records SET body = NULL, hash = 0, entries = 0, modified_ms = -1, claim_keys = NULL, scope = NULL,
                        extras_hash = NULL, spare = NULL,
                        revision = CASE WHEN body IS NULL THEN revision ELSE nextval('revisions') END
     WHERE feed = $1 AND hash <> 0 AND key NOT IN (SELECT key FROM kept) RETURNING 1`,
    [feed, keep],
  );
  return removed.length;
}

export const digests = (sql: Sql) =>
  sql.query<Digest>(
    `SELECT feed, (hash % ${DIGEST_BUCKETS})::int AS bucket, count(*) || ':' || sum(hash) AS digest
     FROM records WHERE body IS NOT NULL GROUP BY 1, 2`,
  );

/** Queues for publishing whatever differs in these buckets: our rows that they lack, and theirs that we lack. */
export async function queueDifferences(
  sql: Sql,
  buckets: Omit<Digest, 'digest'>[],
  theirs: RecordMark[],
): Promise<number> {
  const queued = await sql.query(
    `WITH theirs AS (SELECT * FROM unnest($3::text[], $4::text[], $5::bigint[]) AS t (feed, key, hash)),
          ours AS (SELECT feed, key, hash FROM records WHERE body IS NOT NULL
                   AND (feed, hash % ${DIGEST_BUCKETS}) IN (SELECT * FROM unnest($1::text[], $2::bigint[]))),
          differing AS ((TABLE ours EXCEPT TABLE theirs) UNION (TABLE theirs EXCEPT TABLE ours))
     INSERT INTO records (key, feed, hash, modified_ms, read_ms, revision)
     SELECT key, min(feed), 0, -1, 0, nextval('revisions') FROM differing GROUP BY key
     ON CONFLICT (key) DO UPDATE SET revision = excluded.revision RETURNING 1`,
    [
      buckets.map(({ feed }) => feed),
      buckets.map(({ bucket }) => bucket),
      ...(['feed', 'key', 'hash'] as const).map((name) => theirs.map((mark) => mark[name])),
    ],
  );
  return queued.length;
}
