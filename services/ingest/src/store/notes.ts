import type { FeedDetails } from '@assay/contracts';
import type { Sql } from '@assay/event-store';

export const MAX_NAMED_SKIPS = 20;
/** Nothing can clear a note on a live page's record that has no key, so it lapses. */
const LAPSE_MS = 30 * 86_400_000;

/** Some skipped records, or a warning when `skipped` is 0. */
export interface Note {
  text: string;
  skipped: number;
  /** The note holds until a copy of this record is stored. */
  key?: string;
}

/** Whose earlier notes a part takes the place of: the whole feed's, those of its own name, or nobody's. */
export type Replaces = 'feed' | 'part' | 'nothing';

const SUPERSEDED = 'EXISTS (SELECT FROM records r WHERE r.key = notes.key AND r.read_ms > notes.noted_ms)';

export async function saveNotes(
  sql: Sql,
  { feed, part, replaces }: { feed: string; part: string; replaces: Replaces },
  notes: Note[],
): Promise<void> {
  const nowMs = Date.now();
  const column = (name: keyof Note) => notes.map((note) => note[name] ?? null);
  await sql.query(
    `DELETE FROM notes WHERE feed = $1 AND ($3 = 'feed' OR ($3 = 'part' AND part = $2) OR text = ANY($4)
       OR ($3 = 'nothing' AND key IS NULL AND skipped > 0 AND noted_ms < $5) OR ${SUPERSEDED})`,
    [feed, part, replaces, column('text'), nowMs - LAPSE_MS],
  );
  if (notes.length === 0) return;
  await sql.query(
    `INSERT INTO notes (feed, part, noted_ms, text, skipped, key)
     SELECT $1, $2, $3, * FROM unnest($4::text[], $5::int[], $6::text[])`,
    [feed, part, nowMs, column('text'), column('skipped'), column('key')],
  );
}

type Remarks = Required<Pick<FeedDetails, 'skipped' | 'skipped_records' | 'warnings'>>;

export async function remarksOf(sql: Sql, feed: string): Promise<Remarks> {
  const [remarks] = await sql.query<Remarks>(
    `WITH standing AS (SELECT * FROM notes WHERE feed = $1 AND NOT ${SUPERSEDED})
     SELECT (SELECT coalesce(sum(skipped), 0) FROM standing) AS skipped,
            array(SELECT text FROM standing WHERE skipped = 1 ORDER BY noted_ms DESC, text LIMIT ${MAX_NAMED_SKIPS})
              AS skipped_records,
            array(SELECT text FROM standing WHERE skipped = 0 ORDER BY text) AS warnings`,
    [feed],
  );
  return remarks as Remarks;
}
