import type { Advisory, CompromiseEvent } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import { CLAIM_PREFIX } from '../changes.ts';
import type { SourceRecord } from '../source.ts';

/** Remembers that a file other than a whole archive holds these copies. Their keys must differ. */
export async function noteSideCopies(sql: Sql, records: SourceRecord[]): Promise<void> {
  await sql.query(
    `INSERT INTO side_copies AS s SELECT * FROM unnest($1::text[], $2::float8[])
     ON CONFLICT (key) DO UPDATE SET modified_ms = excluded.modified_ms WHERE s.modified_ms < excluded.modified_ms`,
    [records.map(({ key }) => key), records.map(({ modifiedMs }) => modifiedMs)],
  );
}

/**
 * Of a feed's records that only OSV's export vouches for: the keys of those about its ecosystem, and the newest date
 * that was not in the future.
 */
export async function archivedRecords(
  sql: Sql,
  feed: string,
  ecosystem: string,
): Promise<{ keys: string[]; newestMs: number }> {
  const [found] = await sql.query<{ keys: string[] | null; newest_ms: number | null }>(
    `SELECT json_agg(key) FILTER (WHERE strpos(body, $2) > 0) AS keys,
            max(modified_ms) FILTER (WHERE modified_ms <= read_ms) AS newest_ms
     FROM records r WHERE feed = $1 AND key NOT LIKE '${CLAIM_PREFIX}%'
       AND modified_ms > coalesce((SELECT modified_ms FROM side_copies WHERE key = r.key), '-Infinity')`,
    [feed, `"subject":"${ecosystem}:`],
  );
  return { keys: found?.keys ?? [], newestMs: found?.newest_ms ?? 0 };
}

export async function storedCopies(sql: Sql, keys: string[]) {
  const rows = await sql.query<{ key: string; modified_ms: number; body: string; claims: string[] }>(
    `SELECT key, modified_ms, body,
            array(SELECT body FROM records WHERE key = ANY(string_to_array(r.claim_keys, E'\\n')) AND body IS NOT NULL
                  ORDER BY key) AS claims
     FROM records r WHERE key = ANY($1) AND body IS NOT NULL`,
    [keys],
  );
  return rows.map((row) => ({
    ...row,
    body: JSON.parse(row.body) as Advisory,
    claims: row.claims.map((claim) => JSON.parse(claim) as CompromiseEvent),
  }));
}
