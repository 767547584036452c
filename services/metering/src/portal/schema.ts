import type { Migration } from '@assay/event-store';

/** Sessions and links are not history, so they are neither in the log nor dropped by a rebuild. */
export const SIGN_INS: Migration = {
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
};

export const IDENTITIES = `CREATE TABLE identities (
  issuer text, subject text, account_id text NOT NULL, PRIMARY KEY (issuer, subject))`;
