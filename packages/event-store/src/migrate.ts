// Released databases record their migrations in the table below, and older replicas read it, under this lock, during a
// rollout or after a rollback. A migration library keeps a table and a lock of its own, so teaching it ours would take
// more code than this.
import { BadSetting } from '@assay/runtime';
import { takeTurn, type Database, type Sql } from './database.ts';

/** Released migrations never change, and a new one must leave the schema usable by the previous release. */
export interface Migration {
  name: string;
  sql: string;
}

export const EVENT_LOG: Migration = {
  name: 'event-log',
  sql: `
    CREATE TABLE events (
      position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      stream text COLLATE "C" NOT NULL,
      version integer NOT NULL,
      id text COLLATE "C" NOT NULL UNIQUE,
      type text NOT NULL,
      schema_version integer NOT NULL DEFAULT 1,
      time timestamptz NOT NULL,
      data json NOT NULL,
      UNIQUE (stream, version)
    );
    CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql
      AS $$ BEGIN RAISE EXCEPTION 'the event log is append-only'; END $$;
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events EXECUTE FUNCTION refuse_change();
    CREATE TABLE outbox (
      position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      subject text NOT NULL,
      payload text NOT NULL,
      queued_at timestamptz NOT NULL DEFAULT now()
    );`,
};

/** The search path must be one schema, which this user can use. */
async function assertSchema(sql: Sql): Promise<void> {
  const [row] = await sql.query<{ path: string; used: string | null }>(
    `SELECT current_setting('search_path') AS path, quote_ident(current_schema()) AS used`,
  );
  if (row?.path !== row?.used)
    throw new BadSetting(`DATABASE_URL: its user cannot use the schema ${row?.path}. Make that user the owner.`);
}

/**
 * Applies the missing migrations in one transaction, one replica at a time. Migrations that it does not know are
 * left alone, so an old replica can restart in the middle of a rolling update.
 */
export async function migrate(db: Database, schema: string, migrations: Migration[]): Promise<string[]> {
  return db.transaction(async (sql) => {
    await takeTurn(sql, `${schema}.migrations`);
    const existing = await sql.query('SELECT FROM pg_namespace WHERE nspname = $1', [schema]);
    if (existing.length === 0) await sql.query(`CREATE SCHEMA ${schema}`);
    await assertSchema(sql);
    await sql.query(
      'CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())',
    );
    const applied = new Set((await sql.query<{ name: string }>('SELECT name FROM migrations')).map(({ name }) => name));
    const missing = migrations.filter(({ name }) => !applied.has(name));
    for (const migration of missing) {
      await sql.query(migration.sql);
      await sql.query('INSERT INTO migrations (name) VALUES ($1)', [migration.name]);
    }
    return missing.map(({ name }) => name);
  }, 'patient');
}
