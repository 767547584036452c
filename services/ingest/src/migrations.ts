import type { Migration } from '@assay/event-store';

export const MIGRATIONS: Migration[] = [
  {
    name: 'feeds',
    sql: `
      CREATE TABLE feeds (
        feed text PRIMARY KEY,
        essential boolean NOT NULL,
        max_age_hours float8,
        complete boolean NOT NULL DEFAULT false,
        cursor jsonb NOT NULL DEFAULT '{}',
        data_date timestamptz,
        synced_at timestamptz,
        attempted_at timestamptz,
        live boolean NOT NULL DEFAULT false,
        error text
      );

      -- A row per upstream record, and one per claim that a malware record makes. The body is kept so that any
      -- row can be published again without the feed. A row without a body is a removal.
      CREATE SEQUENCE revisions;
      CREATE TABLE records (
        key text COLLATE "C" PRIMARY KEY,
        feed text COLLATE "C" NOT NULL,
        hash bigint NOT NULL,
        modified_ms float8 NOT NULL,
        read_ms float8 NOT NULL,
        revision bigint,
        entries integer NOT NULL DEFAULT 0,
        claim_keys text,
        scope bigint,
        backfill boolean,
        body text
      );
      CREATE INDEX ON records (revision) WHERE revision IS NOT NULL;
      CREATE TABLE published (revision bigint NOT NULL);
      INSERT INTO published VALUES (0);

      CREATE TABLE jobs (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        request jsonb NOT NULL,
        state text NOT NULL DEFAULT 'queued',
        progress json,
        feeds json NOT NULL DEFAULT '[]',
        error text,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );`,
  },
  {
    name: 'feed-checks',
    sql: `
      -- The feeds that a job found when it first started. After a crash, the table of feeds holds its additions too.
      ALTER TABLE jobs ADD COLUMN baseline json;

      -- A row is there while something is being tried, so one that stays was left by a process that died.
      CREATE TABLE attempts (
        id uuid PRIMARY KEY,
        job uuid NOT NULL,
        task text NOT NULL,
        started_at timestamptz NOT NULL DEFAULT now()
      );

      -- Skipped records, and warnings, which have a "skipped" of 0.
      CREATE TABLE notes (
        feed text NOT NULL,
        part text NOT NULL,
        text text NOT NULL,
        skipped integer NOT NULL,
        key text COLLATE "C",
        noted_ms float8 NOT NULL
      );

      -- Feeds whose first import failed, and that are no longer waited for.
      CREATE TABLE refused_feeds (feed text PRIMARY KEY, essential boolean NOT NULL, error text NOT NULL);

      -- OSV records that a file other than a whole archive holds, so that an archive's lack of them means nothing.
      -- Which file a stored record came from is not known, so all count in a feed that has had such a file.
      CREATE TABLE side_copies (key text COLLATE "C" PRIMARY KEY, modified_ms float8 NOT NULL);
      INSERT INTO side_copies SELECT key, modified_ms FROM records WHERE key LIKE 'osv:%' AND feed IN (
        SELECT feed FROM feeds, jsonb_object_keys(cursor) AS mark
        WHERE mark LIKE 'file %' AND mark NOT ILIKE 'file osv/%/all.zip');`,
  },
  {
    name: 'extras',
    sql: `
      -- Format version 1 does not write these columns, so they describe a row only while extras_hash equals its hash.
      -- The spare is a copy of a record with extras, from which they are restored when that version overwrites it.
      ALTER TABLE records ADD COLUMN extras_ms float8, ADD COLUMN extras_hash bigint, ADD COLUMN spare text;
      CREATE INDEX ON records (key) WHERE extras_hash <> hash;`,
  },
];
