import { EVENT_LOG, type Migration } from '@assay/event-store';

export const MIGRATIONS: Migration[] = [
  EVENT_LOG,
  {
    name: 'changes',
    sql: `
      -- Replicas follow these two tables to learn what to drop from memory. Null subjects means everything.
      CREATE TABLE generation (generation bigint NOT NULL);
      INSERT INTO generation VALUES (0);
      CREATE TABLE changes (generation bigint PRIMARY KEY, subjects text[], at timestamptz NOT NULL DEFAULT now());`,
  },
];

/** Claims come back from the log. The rest comes back from ingest, and no check is answered until it has. */
export const PROJECTIONS = {
  claims: `
    CREATE TABLE claims (
      key text COLLATE "C" PRIMARY KEY,
      subject text COLLATE "C" NOT NULL,
      version integer NOT NULL,
      feed text COLLATE "C",
      hash bigint,
      claim text
    );
    CREATE INDEX ON claims (subject)`,
  records: `
    CREATE TABLE records (
      key text COLLATE "C" PRIMARY KEY,
      feed text COLLATE "C" NOT NULL,
      hash bigint NOT NULL,
      is_reference boolean NOT NULL,
      cves text[],
      facts text,
      detail text NOT NULL
    );
    CREATE INDEX ON records (key) WHERE is_reference`,
  affected: `
    CREATE TABLE affected (subject text COLLATE "C" NOT NULL, key text COLLATE "C" NOT NULL, spans text NOT NULL);
    CREATE INDEX ON affected (subject);
    CREATE INDEX ON affected (key)`,
  feeds: 'CREATE TABLE feeds (feed text PRIMARY KEY, essential boolean NOT NULL, applied_at timestamptz, status jsonb)',
  applied_events: 'CREATE TABLE applied_events (id text PRIMARY KEY, at timestamptz NOT NULL DEFAULT now())',
};

/** Rows of `affected` under `cve:<id>` lead from a CVE to the OSV records that name it as an alias. */
export const ALIAS_PREFIX = 'cve:';
/** In `changes`, marks the key of a reference record. */
export const REFERENCE_PREFIX = 'reference:';
