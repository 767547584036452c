import type { Sql } from '@assay/event-store';

/** In `changes`, marks the key of a reference record. */
export const REFERENCE_PREFIX = 'reference:';

/**
 * Every write goes through here. Writers take turns on the generation row, so generations become visible in order and
 * a replica that has seen one has seen all before it. `write` returns the subjects that it touched, or null for all.
 */
export async function changing(sql: Sql, write: () => Promise<Iterable<string> | null>): Promise<void> {
  const [row] = await sql.query<{ generation: number }>(
    'UPDATE generation SET generation = generation + 1 RETURNING generation',
  );
  const subjects = await write();
  await sql.query('INSERT INTO changes (generation, subjects) VALUES ($1, $2)', [
    row?.generation,
    subjects && [...new Set(subjects)],
  ]);
}

export async function currentGeneration(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ generation: number }>('SELECT generation FROM generation', []);
  return row?.generation ?? 0;
}

/** The subjects and the keys of reference records that were written. Null means that any may have been. */
interface Changes {
  subjects: string[] | null;
  references: string[] | null;
}

const EVERYTHING: Changes = { subjects: null, references: null };

export async function changesBetween(sql: Sql, after: number, upTo: number): Promise<Changes> {
  if (after < 0 || upTo < after) return EVERYTHING;
  const rows = await sql.query<{ subjects: string[] | null }>('SELECT subjects FROM changes WHERE generation > $1', [
    after,
  ]);
  // Rows are missing when they have been pruned.
  if (rows.length !== upTo - after || rows.some(({ subjects }) => !subjects)) return EVERYTHING;
  const touched = [...new Set(rows.flatMap(({ subjects }) => subjects ?? []))];
  return {
    subjects: touched.filter((key) => !key.startsWith(REFERENCE_PREFIX)),
    references: touched
      .filter((key) => key.startsWith(REFERENCE_PREFIX))
      .map((key) => key.slice(REFERENCE_PREFIX.length)),
  };
}

export async function prune(sql: Sql): Promise<void> {
  // The projects service reads them too, and after a longer outage evaluates every project whole.
  await sql.query(`DELETE FROM changes WHERE at < now() - interval '1 day'`);
  await sql.query(`DELETE FROM applied_events WHERE at < now() - interval '2 days'`);
}
