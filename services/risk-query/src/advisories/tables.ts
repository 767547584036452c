import type { Migration, Sql } from '@assay/event-store';

/** Rows of `affected` under `cve:<id>` lead from a CVE, or any other id, to the OSV records that name it as an alias. */
export const ALIAS_PREFIX = 'cve:';

/**
 * Raise this when more is stored of a record. A row of a lower format, as an older replica writes it during a rollout,
 * shows in the digests as a difference, and so ingest sends it again.
 */
export const ROW_FORMAT = 3;

const TABLES = ['records', 'affected', 'feeds', 'applied_events'];

/** These tables are a replica of ingest's records, and not a projection of this service's log. */
export const ADVISORY_MIGRATIONS: Migration[] = [
  {
    name: 'advisories',
    sql: `
      -- Format version 1 made these tables without a migration.
      DO $$ BEGIN IF coalesce(
        to_regclass('records'), to_regclass('affected'), to_regclass('feeds'), to_regclass('applied_events')) IS NULL THEN
      CREATE TABLE records (
        key text COLLATE "C" PRIMARY KEY,
        feed text COLLATE "C" NOT NULL,
        hash bigint NOT NULL,
        is_reference boolean NOT NULL,
        cves text[],
        facts text,
        detail text NOT NULL
      );
      CREATE INDEX ON records (key) WHERE is_reference;
      CREATE TABLE affected (subject text COLLATE "C" NOT NULL, key text COLLATE "C" NOT NULL, spans text NOT NULL);
      CREATE INDEX ON affected (subject);
      CREATE INDEX ON affected (key);
      CREATE TABLE feeds (feed text PRIMARY KEY, essential boolean NOT NULL, applied_at timestamptz, status jsonb);
      CREATE TABLE applied_events (id text PRIMARY KEY, at timestamptz NOT NULL DEFAULT now());
      END IF; END $$`,
  },
  { name: 'row formats', sql: 'ALTER TABLE records ADD COLUMN IF NOT EXISTS format smallint NOT NULL DEFAULT 1' },
];

/** Also when an older version has made the tables anew after a rollback, without what the later migrations added. */
export async function lacksAdvisoryTable(sql: Sql): Promise<boolean> {
  const missing = await sql.query(
    `SELECT FROM unnest($1::text[]) AS name WHERE to_regclass(name) IS NULL
       OR NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass('records') AND attname = 'format')`,
    [TABLES],
  );
  return missing.length > 0;
}

/** Makes the tables anew. Ingest fills them again, and no check is answered until it has. */
export async function resetAdvisories(sql: Sql): Promise<void> {
  await sql.query(`DROP TABLE IF EXISTS ${TABLES.join(', ')}`);
  for (const migration of ADVISORY_MIGRATIONS) await sql.query(migration.sql);
}
