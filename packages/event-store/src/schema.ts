// Makes sure at start that a service reads and writes its own tables.
import { BadSetting } from '@assay/runtime';
import type { Database, Sql } from './database.ts';
import type { Migration } from './migrate.ts';

/** A pooler that lends a connection for one transaction would let one service's `search_path` reach another. */
export async function assertOwnSessions(db: Database): Promise<void> {
  const mark = (sql: Sql, name: string) => sql.query(`SET assay.connection = '${name}'`);
  const markOf = async (sql: Sql) =>
    (await sql.query<{ name: string }>(`SELECT current_setting('assay.connection', true) AS name`))[0]?.name;
  const seen = await db.connected((first) =>
    db.connected(async (second) => {
      await mark(first, 'first');
      await mark(second, 'second');
      return [await markOf(first), await markOf(first), await markOf(second)];
    }),
  );
  if (seen.join() !== 'first,first,second')
    throw new BadSetting(
      'DATABASE_URL: a connection does not keep its settings, as behind a pooler in transaction or statement mode. Use session mode.',
    );
}

/**
 * In format version 1, `options` in the URL replaced the service's `search_path`, so its tables may be in another
 * schema. Returns that schema, quoted, if they are.
 */
export function displacedSchema(db: Database, schema: string, migrations: Migration[]): Promise<string | undefined> {
  return db.connected(async (sql) => {
    await sql.query('RESET search_path');
    const [found] = await sql.query<{ other: string }>(
      `SELECT relnamespace::regnamespace::text AS other FROM pg_class c
       WHERE oid = to_regclass('migrations') AND to_regclass('${schema}.migrations') IS NULL
         AND (SELECT count(*) FROM pg_attribute WHERE attrelid = c.oid AND attname IN ('name', 'applied_at')) = 2`,
    );
    if (!found) return undefined;
    const applied = await sql.query<{ name: string }>('SELECT name FROM migrations');
    const own = applied.filter(({ name }) => migrations.some((migration) => migration.name === name));
    if (own.length === 0) return undefined;
    if (own.length === applied.length) return found.other;
    throw new BadSetting(
      `DATABASE_URL: because of its options, an earlier version put the tables of several services in the schema ${found.other}. ` +
        'Use an empty database, or drop those tables.',
    );
  });
}
