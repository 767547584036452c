import type { Projection, Sql } from '@assay/event-store';
import type { EventOfType } from '../accounts/events.ts';
import { periodAt } from './period.ts';
import { RESERVED } from './reservation.ts';

/** Calls by key and day. Its log is the ledger, which updates it with every entry. */
export const usageDaysProjection: Projection<never> = {
  name: 'usage_days',
  version: 1,
  createSql: `CREATE TABLE usage_days (
    account_id text, day date, key_id text, calls bigint NOT NULL, last_at timestamptz NOT NULL,
    PRIMARY KEY (account_id, day, key_id)) WITH (fillfactor = 70)`,
  types: [],
  async afterReplay(sql) {
    await sql.query(
      'INSERT INTO usage_days SELECT account_id, at::date, key_id, sum(calls), max(at) FROM ledger GROUP BY 1, 2, 3',
    );
  },
};

/** Sets each meter to the calls of its current period that are billed or still reserved. */
async function restoreMeters(sql: Sql, nowMs: number): Promise<void> {
  const accounts = await sql.query<{ account_id: string; created_at: Date }>(
    'SELECT account_id, created_at FROM accounts',
  );
  await sql.query(
    `UPDATE meters m SET period_start_ms = p.start_ms, taken =
       (SELECT coalesce(sum(calls), 0) FROM usage_days WHERE account_id = m.account_id AND day >= to_timestamp(p.start_ms / 1000)) +
       (SELECT coalesce(sum(c.calls), 0) FROM reservations r, unnest(r.calls) WITH ORDINALITY AS c (calls, slot)
        WHERE r.account_id = m.account_id AND r.closed_at IS NULL AND r.at >= to_timestamp(p.start_ms / 1000)
          AND substr(r.slots, c.slot::int, 1) = '${RESERVED}')
     FROM unnest($1::text[], $2::float8[]) AS p (account_id, start_ms) WHERE p.account_id = m.account_id`,
    [
      accounts.map(({ account_id }) => account_id),
      accounts.map(({ created_at }) => periodAt(created_at, nowMs).startMs),
    ],
  );
}

/** How much of its quota each account has taken. Admission updates it. */
export const metersProjection = (now: () => number): Projection<EventOfType<'AccountCreated'>> => ({
  name: 'meters',
  version: 1,
  createSql: `CREATE TABLE meters (
    account_id text PRIMARY KEY, period_start_ms float8 NOT NULL DEFAULT 0, taken bigint NOT NULL DEFAULT 0,
    recent_ms float8[] NOT NULL DEFAULT '{}') WITH (fillfactor = 50)`,
  types: ['AccountCreated'],
  async apply(sql, events) {
    await sql.query('INSERT INTO meters (account_id) SELECT unnest($1::text[])', [events.map(({ stream }) => stream)]);
  },
  afterReplay: (sql) => restoreMeters(sql, now()),
});
