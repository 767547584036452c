import { isLimited } from '@assay/contracts';
import type { Projection } from '@assay/event-store';
import { KEY_STATUS_AFTER } from './decider.ts';
import type { EventOfType } from './events.ts';

export const accountsProjection: Projection<EventOfType<'AccountCreated' | 'TierChanged' | 'IncludedCallsChanged'>> = {
  name: 'accounts',
  version: 1,
  createSql: `CREATE TABLE accounts (
    account_id text PRIMARY KEY, name text NOT NULL, tier text NOT NULL, included_calls bigint NOT NULL, created_at timestamptz NOT NULL)`,
  types: ['AccountCreated', 'TierChanged', 'IncludedCallsChanged'],
  async apply(sql, events) {
    for (const { stream: account, event, time } of events) {
      if (event.type === 'AccountCreated') {
        const { name, tier, included_calls } = event;
        await sql.query('INSERT INTO accounts VALUES ($1, $2, $3, $4, $5)', [
          account,
          name,
          tier,
          included_calls,
          time,
        ]);
      } else if (event.type === 'TierChanged') {
        await sql.query('UPDATE accounts SET tier = $2 WHERE account_id = $1', [account, event.tier]);
      } else {
        await sql.query('UPDATE accounts SET included_calls = $2 WHERE account_id = $1', [
          account,
          event.included_calls,
        ]);
      }
    }
  },
};

export const keysProjection: Projection<EventOfType<'KeyCreated' | 'KeyRenamed' | 'KeyRevoked' | 'KeyRetired'>> = {
  name: 'keys',
  version: 1,
  createSql: `CREATE TABLE keys (
    key_id text PRIMARY KEY, account_id text NOT NULL, hash text NOT NULL UNIQUE, prefix text NOT NULL, name text NOT NULL,
    status text NOT NULL, created_at timestamptz NOT NULL);
    CREATE INDEX ON keys (account_id)`,
  types: ['KeyCreated', 'KeyRenamed', 'KeyRevoked', 'KeyRetired'],
  async apply(sql, events) {
    for (const { stream: account, event, time } of events) {
      if (event.type === 'KeyCreated') {
        const row = [event.key_id, account, event.hash, event.prefix, event.name, time];
        await sql.query(`INSERT INTO keys VALUES ($1, $2, $3, $4, $5, 'active', $6)`, row);
      } else if (event.type === 'KeyRenamed') {
        await sql.query('UPDATE keys SET name = $2 WHERE key_id = $1', [event.key_id, event.name]);
      } else {
        await sql.query('UPDATE keys SET status = $2 WHERE key_id = $1', [event.key_id, KEY_STATUS_AFTER[event.type]]);
      }
    }
  },
};

/** Apart from `keys`, which a replica of the previous release may rebuild in its own shape at any time. */
export const keyLimitsProjection: Projection<EventOfType<'KeyCreated'>> = {
  name: 'key_limits',
  version: 1,
  createSql: 'CREATE TABLE key_limits (key_id text PRIMARY KEY, scopes text[] NOT NULL, expires_at timestamptz)',
  types: ['KeyCreated'],
  async apply(sql, events) {
    for (const { key_id, scopes, expires_at } of events.map(({ event }) => event).filter(isLimited))
      await sql.query('INSERT INTO key_limits VALUES ($1, $2, $3)', [key_id, scopes, expires_at]);
  },
};

export const identitiesProjection: Projection<EventOfType<'IdentityLinked' | 'IdentityUnlinked'>> = {
  name: 'identities',
  version: 1,
  createSql: `CREATE TABLE identities (
    issuer text, subject text, account_id text NOT NULL, PRIMARY KEY (issuer, subject))`,
  types: ['IdentityLinked', 'IdentityUnlinked'],
  async apply(sql, events) {
    for (const { stream: account, event } of events) {
      await sql.query(
        event.type === 'IdentityLinked'
          ? 'INSERT INTO identities VALUES ($1, $2, $3)'
          : 'DELETE FROM identities WHERE (issuer, subject, account_id) = ($1, $2, $3)',
        [event.issuer, event.subject, account],
      );
    }
  },
};
