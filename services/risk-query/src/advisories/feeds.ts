import { DIGEST_BUCKETS, type Digest, type FeedStatus, type RecordMark } from '@assay/contracts';
import type { Database, Sql } from '@assay/event-store';
import { changing } from '../view/changes.ts';
import { whyNotReady, type FeedState } from './readiness.ts';
import { ROW_FORMAT } from './tables.ts';

type Bucket = Omit<Digest, 'digest'>;

/** A row of an older format gets another hash in the same bucket. */
const MARKS = `(
  SELECT feed, key, hash + CASE WHEN format < ${ROW_FORMAT} AND NOT is_reference THEN ${DIGEST_BUCKETS} ELSE 0 END AS hash FROM records
  UNION ALL SELECT feed, key, hash FROM claims WHERE hash IS NOT NULL) marks`;

export const feedStates = (sql: Sql) =>
  sql.query<FeedState>('SELECT status, applied_at, essential AS awaited FROM feeds ORDER BY feed', []);

async function differingBuckets(sql: Sql, theirs: Digest[]): Promise<Bucket[]> {
  const ours = await sql.query<Digest>(
    `SELECT feed, (hash % ${DIGEST_BUCKETS})::int AS bucket, count(*) || ':' || sum(hash) AS digest FROM ${MARKS} GROUP BY 1, 2`,
  );
  const unmatched = new Map(theirs.map((digest) => [`${digest.bucket} ${digest.feed}`, digest]));
  for (const digest of ours) {
    const key = `${digest.bucket} ${digest.feed}`;
    if (unmatched.get(key)?.digest === digest.digest) unmatched.delete(key);
    else unmatched.set(key, digest);
  }
  return [...unmatched.values()].map(({ feed, bucket }) => ({ feed, bucket }));
}

export async function reconcileFeeds(
  db: Database,
  feeds: FeedStatus[],
  digests: Digest[] | undefined,
): Promise<Bucket[]> {
  return db.transaction(async (sql) => {
    // The read lock that this takes keeps a rebuild from emptying the tables before the feeds are marked.
    const differing = digests ? await differingBuckets(sql, digests) : [];
    const agreed = digests !== undefined && differing.length === 0;
    await changing(sql, async () => {
      const isFirstImport = whyNotReady(await feedStates(sql)) !== undefined;
      // A feed that is gone stays listed until its records are gone too, or answers would lose its label.
      if (agreed) await sql.query('DELETE FROM feeds WHERE feed <> ALL($1)', [feeds.map(({ feed }) => feed)]);
      await sql.query(
        `INSERT INTO feeds (feed, essential, applied_at, status)
         SELECT s->>'feed', $3 AND (s->>'essential')::boolean, CASE WHEN $2 AND (s->>'complete')::boolean THEN now() END, s
         FROM jsonb_array_elements($1) AS s
         ON CONFLICT (feed) DO UPDATE SET status = excluded.status,
           applied_at = CASE WHEN (excluded.status->>'complete')::boolean THEN coalesce(feeds.applied_at, excluded.applied_at) END`,
        [JSON.stringify(feeds), agreed, isFirstImport],
      );
      return [];
    });
    return differing;
  }, 'patient');
}

export const marksIn = (sql: Sql, buckets: Bucket[]) =>
  sql.query<RecordMark>(
    `SELECT * FROM ${MARKS} WHERE (feed, hash % ${DIGEST_BUCKETS}) IN (SELECT * FROM unnest($1::text[], $2::bigint[]))`,
    [buckets.map(({ feed }) => feed), buckets.map(({ bucket }) => bucket)],
  );
