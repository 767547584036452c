import { EVENT_LOG, type Migration } from '@assay/event-store';

export const MIGRATIONS: Migration[] = [
  EVENT_LOG,
  {
    name: 'ledger',
    sql: `
      -- The log of usage. An entry is never changed: a call that is voided after billing gets a negative entry.
      CREATE TABLE ledger (
        position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        account_id text NOT NULL,
        key_id text NOT NULL,
        at timestamptz NOT NULL,
        calls bigint NOT NULL,
        rolled_up boolean NOT NULL DEFAULT false
      );
      CREATE INDEX ON ledger (at) WHERE NOT rolled_up;

      CREATE TABLE reservations (
        id text COLLATE "C" PRIMARY KEY,
        account_id text NOT NULL,
        key_id text NOT NULL,
        at timestamptz NOT NULL,
        calls integer[] NOT NULL,
        slots text NOT NULL,
        closed_at timestamptz
      );
      CREATE INDEX ON reservations (closed_at);`,
  },
  // Sessions and links are not history, so they are neither in the log nor dropped by a rebuild.
  {
    name: 'sign-ins',
    sql: `
      CREATE TABLE login_links (hash text PRIMARY KEY, account_id text NOT NULL, expires_at timestamptz NOT NULL);
      CREATE TABLE sessions (
        hash text PRIMARY KEY,
        account_id text NOT NULL,
        -- Null for a session that began with a link.
        issuer text,
        subject text,
        expires_at timestamptz NOT NULL
      );
      CREATE INDEX ON sessions (expires_at);`,
  },
  {
    name: 'parked-settlements',
    sql: `
      CREATE TABLE parked_settlements (
        position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        account_id text NOT NULL,
        id text COLLATE "C" NOT NULL,
        settlement json NOT NULL
      );
      CREATE INDEX ON parked_settlements (account_id);
      CREATE INDEX ON parked_settlements (id);`,
  },
];
