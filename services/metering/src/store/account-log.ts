import { envelope } from '@assay/contracts';
import { eventStore, type Database, type Recorded, type Sql } from '@assay/event-store';
import { KEY_STATUS_AFTER, type AccountEvent } from '../rules/account.ts';
import { restoreTotals } from './ledger.ts';
import { PROJECTIONS } from './schema.ts';

/** An account's id is the name of its stream. */
function projectOne(sql: Sql, { stream: account, event, time }: Recorded<AccountEvent>): Promise<unknown> {
  switch (event.type) {
    case 'AccountCreated':
      return sql.query(
        'WITH meter AS (INSERT INTO meters (account_id) VALUES ($1)) INSERT INTO accounts VALUES ($1, $2, $3, $4, $5)',
        [account, event.name, event.tier, event.included_calls, time],
      );
    case 'TierChanged':
      return sql.query('UPDATE accounts SET tier = $2 WHERE account_id = $1', [account, event.tier]);
    case 'IncludedCallsChanged':
      return sql.query('UPDATE accounts SET included_calls = $2 WHERE account_id = $1', [
        account,
        event.included_calls,
      ]);
    case 'KeyCreated':
      return sql.query(`INSERT INTO keys VALUES ($1, $2, $3, $4, $5, 'active', $6)`, [
        event.key_id,
        account,
        event.hash,
        event.prefix,
        event.name,
        time,
      ]);
    case 'KeyRenamed':
      return sql.query('UPDATE keys SET name = $2 WHERE key_id = $1', [event.key_id, event.name]);
    case 'KeyRevoked':
    case 'KeyRetired':
      return sql.query('UPDATE keys SET status = $2 WHERE key_id = $1', [event.key_id, KEY_STATUS_AFTER[event.type]]);
    case 'IdentityLinked':
      return sql.query('INSERT INTO identities VALUES ($1, $2, $3)', [event.issuer, event.subject, account]);
    case 'IdentityUnlinked':
      return sql.query('DELETE FROM identities WHERE (issuer, subject, account_id) = ($1, $2, $3)', [
        event.issuer,
        event.subject,
        account,
      ]);
  }
}

const SUBJECTS: Partial<Record<AccountEvent['type'], string>> = {
  AccountCreated: 'accounts.created',
  TierChanged: 'accounts.tier-changed',
  IncludedCallsChanged: 'accounts.included-calls-changed',
  KeyCreated: 'accounts.key-created',
  KeyRevoked: 'accounts.key-revoked',
  KeyRetired: 'accounts.key-retired',
};

export const accountLog = (db: Database, now: () => number) =>
  eventStore<AccountEvent>(db, {
    projections: PROJECTIONS,
    async project(sql, events) {
      for (const event of events) await projectOne(sql, event);
    },
    afterReplay: (sql) => restoreTotals(sql, now()),
    announce({ stream, id, time, event }) {
      const subject = SUBJECTS[event.type];
      // A key's hash is what a gateway presents, so it stays off the stream.
      return subject === undefined
        ? undefined
        : { subject, payload: { ...event, hash: undefined, ...envelope(subject, id, time), account_id: stream } };
    },
  });

export type AccountLog = ReturnType<typeof accountLog>;
