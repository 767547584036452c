import { EVENT_LOG, type Migration } from '@assay/event-store';
import { IDENTITIES, SIGN_INS } from '../portal/schema.ts';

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
  SIGN_INS,
];

export const PROJECTIONS = {
  accounts: `CREATE TABLE accounts (
    account_id text PRIMARY KEY, name text NOT NULL, tier text NOT NULL, included_calls bigint NOT NULL, created_at timestamptz NOT NULL)`,
  keys: `CREATE TABLE keys (
    key_id text PRIMARY KEY, account_id text NOT NULL, hash text NOT NULL UNIQUE, prefix text NOT NULL, name text NOT NULL,
    status text NOT NULL, created_at timestamptz NOT NULL);
    CREATE INDEX ON keys (account_id)`,
  identities: IDENTITIES,
  meters: `CREATE TABLE meters (
    account_id text PRIMARY KEY, period_start_ms float8 NOT NULL DEFAULT 0, taken bigint NOT NULL DEFAULT 0,
    recent_ms float8[] NOT NULL DEFAULT '{}') WITH (fillfactor = 50)`,
  usage_days: `CREATE TABLE usage_days (
    account_id text, day date, key_id text, calls bigint NOT NULL, last_at timestamptz NOT NULL,
    PRIMARY KEY (account_id, day, key_id)) WITH (fillfactor = 70)`,
};
