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
 * A feed's records that are about its ecosystem, and that only OSV's export vouches for. An archive of this date is
 * `expected` to hold one when it is as new as all of them, or was made after that one was read.
 */
export function exportedRecords(sql: Sql, feed: string, ecosystem: string, archiveMs: number) {
  return sql.query<{ key: string; expected: boolean | null }>(
    `WITH exported AS (
       SELECT key, modified_ms, read_ms, strpos(body, $2) > 0 AS is_about FROM records r
       WHERE feed = $1 AND key NOT LIKE '${CLAIM_PREFIX}%'
         AND modified_ms > coalesce((SELECT modified_ms FROM side_copies WHERE key = r.key), '-Infinity'))
     SELECT key, read_ms < $3 OR $3 >= (SELECT max(modified_ms) FROM exported WHERE modified_ms <= read_ms) AS expected
     FROM exported WHERE is_about`,
    [feed, `"subject":"${ecosystem}:`, archiveMs],
  );
}

/** The records of any feed whose keys start so, that are about an ecosystem, and that only OSV's export vouches for. */
export function exportedUnder(sql: Sql, prefix: string, ecosystem: string, archiveMs: number) {
  return sql.query<{ key: string; feed: string }>(
    `SELECT key, feed FROM records r WHERE starts_with(key, $1) AND strpos(body, $2) > 0 AND modified_ms <= $3
       AND modified_ms > coalesce((SELECT modified_ms FROM side_copies WHERE key = r.key), '-Infinity')`,
    [prefix, `"subject":"${ecosystem}:`, archiveMs],
  );
}

export interface StoredCopy {
  body: Advisory | null;
  claims: CompromiseEvent[];
}

export async function storedCopies(sql: Sql, keys: string[]): Promise<Map<string, StoredCopy>> {
  if (keys.length === 0) return new Map();
  const rows = await sql.query<{ key: string; body: string | null; claims: string[] }>(
    `SELECT key, body,
            array(SELECT body FROM records WHERE key = ANY(string_to_array(r.claim_keys, E'\\n')) AND body IS NOT NULL
                  ORDER BY key) AS claims
     FROM records r WHERE key = ANY($1)`,
    [keys],
  );
  return new Map(
    rows.map(({ key, body, claims }) => [
      key,
      {
        body: body === null ? null : (JSON.parse(body) as Advisory),
        claims: claims.map((claim) => JSON.parse(claim) as CompromiseEvent),
      },
    ]),
  );
}
