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
];
