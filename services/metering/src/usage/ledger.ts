import type { Database, Sql, Transaction } from '@assay/event-store';
import { counter } from '@assay/runtime';
import { RESERVED, settle, type Move, type Reservation } from './reservation.ts';

const DAY_MS = 86_400_000;
/** A settled reservation is kept this long, so that a release that arrives late can still take its calls off the bill. */
const KEEP_CLOSED_MS = 15 * 60_000;

/** Other accounts' settlements wait meanwhile. */
const LOCK_TIMEOUT_MS = 250;

const settled = counter('assay_calls_settled_total', 'Calls by how their reservation ended', 'outcome');

type Row = Reservation & { id: string; account_id: string; key_id: string; at: Date };
export type Settlement = Move & { id: string };

async function writeEntries(sql: Sql, rows: (Row & { billed: number })[]): Promise<void> {
  await sql.query(
    `WITH entries AS (
       INSERT INTO ledger (account_id, key_id, at, calls)
       SELECT account_id, key_id, max(at), sum(calls)
       FROM unnest($1::text[], $2::text[], $3::timestamptz[], $4::int[]) AS e (account_id, key_id, at, calls)
       GROUP BY account_id, key_id, at::date RETURNING *)
     INSERT INTO usage_days SELECT account_id, at::date, key_id, calls, at FROM entries ORDER BY 1, 2, 3
     ON CONFLICT (account_id, day, key_id) DO UPDATE
     SET calls = usage_days.calls + excluded.calls, last_at = greatest(usage_days.last_at, excluded.last_at)`,
    [
      rows.map((row) => row.account_id),
      rows.map((row) => row.key_id),
      rows.map((row) => row.at.toISOString()),
      rows.map((row) => row.billed),
    ],
  );
}

/** Calls reserved in a period that has since ended do not come back to the new one. */
async function giveBack(sql: Sql, rows: (Row & { freed: number })[]): Promise<void> {
  for (const { account_id, at, freed } of rows.toSorted((a, b) => (a.account_id < b.account_id ? -1 : 1))) {
    await sql.query('UPDATE meters SET taken = taken - $2 WHERE account_id = $1 AND period_start_ms <= $3', [
      account_id,
      freed,
      at.getTime(),
    ]);
  }
}

const hasty = <Result>(db: Database, work: (sql: Transaction) => Promise<Result>) =>
  db.transaction((sql) => {
    sql.send(`SET LOCAL lock_timeout = ${LOCK_TIMEOUT_MS}`);
    return work(sql);
  });

/** A release can overtake its own admission. This row then makes the admission fail, so that it takes nothing. */
const forestall = (sql: Sql, ids: string[], nowMs: number) =>
  sql.query(
    `INSERT INTO reservations SELECT id, '', '', $2, '{}', '', $2 FROM unnest($1::text[]) AS id ON CONFLICT DO NOTHING`,
    [ids, new Date(nowMs)],
  );

/**
 * Applies call events, releases and expiries. One for a reservation that is settled, or long gone, changes nothing.
 * It throws Locked when a row is held by another transaction.
 */
export async function applySettlements(db: Database, settlements: Settlement[], nowMs: number): Promise<void> {
  const moves = new Map<string, Move[]>();
  for (const settlement of settlements) moves.set(settlement.id, [...(moves.get(settlement.id) ?? []), settlement]);

  const released = settlements.flatMap(({ id, kind }) => (kind === 'release' ? id : []));
  if (released.length > 0) await hasty(db, (sql) => forestall(sql, released, nowMs));

  const changed = await hasty(db, async (sql) => {
    const before = await sql.query<Row>('SELECT * FROM reservations WHERE id = ANY($1) ORDER BY id FOR UPDATE', [
      [...moves.keys()],
    ]);
    const rows = before.flatMap((row) => {
      const outcome = settle(row, moves.get(row.id) ?? []);
      return outcome.slots === row.slots ? [] : [{ ...row, ...outcome }];
    });
    if (rows.length === 0) return rows;
    await sql.query(
      `UPDATE reservations SET slots = ($2::text[])[array_position($1, id)],
         closed_at = CASE WHEN strpos(($2::text[])[array_position($1, id)], '${RESERVED}') = 0 THEN $3::timestamptz END
       WHERE id = ANY($1)`,
      [rows.map(({ id }) => id), rows.map(({ slots }) => slots), new Date(nowMs)],
    );
    await giveBack(
      sql,
      rows.filter(({ freed }) => freed > 0),
    );
    const billed = rows.filter((row) => row.billed !== 0);
    if (billed.length > 0) await writeEntries(sql, billed);
    return rows;
  });
  for (const { billed, freed } of changed) {
    settled.inc({ outcome: 'billed' }, Math.max(0, billed));
    if (freed > 0) settled.inc({ outcome: 'voided' }, freed);
  }
}

/** Replaces the entries of days before yesterday with one per key and day, in one statement, so totals never change. */
export function rollUp(db: Database, nowMs: number): Promise<void> {
  return db.transaction(async (sql) => {
    await sql.query(
      `WITH old AS (DELETE FROM ledger WHERE NOT rolled_up AND at < $1 RETURNING *)
       INSERT INTO ledger (account_id, key_id, at, calls, rolled_up)
       SELECT account_id, key_id, max(at), sum(calls), true FROM old GROUP BY account_id, key_id, at::date`,
      [new Date(nowMs - (nowMs % DAY_MS) - DAY_MS)],
    );
    await sql.query('DELETE FROM reservations WHERE closed_at < $1', [new Date(nowMs - KEEP_CLOSED_MS)]);
  }, 'patient');
}
