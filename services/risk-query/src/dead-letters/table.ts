import type { DeadLetter } from '@assay/contracts';
import type { Migration, Sql } from '@assay/event-store';

const PAGE = 2000;
const PAGE_BYTES = 4 * 1024 * 1024;

export const DEAD_LETTERS: Migration = {
  name: 'dead letters',
  sql: `
    -- A removed letter keeps its row for a while, so that another consumer's copy does not bring it back.
    CREATE TABLE dead_letters (
      position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      id text COLLATE "C" NOT NULL UNIQUE,
      letter text,
      removed_at timestamptz
    )`,
};

/** An event that several consumers refused is stored once. As JSON, a letter holds no NUL, which PostgreSQL refuses. */
export const storeLetters = (sql: Sql, letters: DeadLetter[]) =>
  sql.query(
    `INSERT INTO dead_letters (id, letter) SELECT * FROM unnest($1::text[], string_to_array($2, E'\\n')) ON CONFLICT DO NOTHING`,
    [letters.map(({ id }) => id), letters.map((letter) => JSON.stringify(letter)).join('\n')],
  );

export async function pageOfLetters(sql: Sql, after: number) {
  const rows = await sql.query<{ position: number; letter: string }>(
    `SELECT position, letter FROM (
       SELECT *, sum(octet_length(letter)) OVER (ORDER BY position) - octet_length(letter) AS bytes_before
       FROM (SELECT * FROM dead_letters WHERE position > $1 AND letter IS NOT NULL ORDER BY position LIMIT ${PAGE}) next) sized
     WHERE bytes_before < ${PAGE_BYTES} ORDER BY position`,
    [after],
  );
  return { letters: rows.map(({ letter }) => JSON.parse(letter) as DeadLetter), next: rows.at(-1)?.position ?? null };
}

export async function countLetters(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ count: number }>('SELECT count(*) FROM dead_letters WHERE letter IS NOT NULL', []);
  return row?.count ?? 0;
}

export const removeLetters = (sql: Sql, ids: string[]) =>
  sql.query('UPDATE dead_letters SET letter = NULL, removed_at = now() WHERE id = ANY($1)', [ids]);

/** Removes the letters of events that have been applied after all, and those that are still on their way. */
export const settleLetters = (sql: Sql, ids: string[]) =>
  sql.query(
    `INSERT INTO dead_letters (id, removed_at) SELECT DISTINCT unnest($1::text[]), now()
     ON CONFLICT (id) DO UPDATE SET letter = NULL, removed_at = now()`,
    [ids],
  );

/** By then the streams have forgotten the event too. */
export const forgetRemoved = (sql: Sql) =>
  sql.query(`DELETE FROM dead_letters WHERE removed_at < now() - interval '60 days'`);
