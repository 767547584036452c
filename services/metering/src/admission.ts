import type { Admission, Key, Tier } from '@assay/contracts';
import type { Database, Sql } from '@assay/event-store';
import { admit, type Meter } from './rules/quota.ts';
import { RESERVED, VOID } from './rules/reservation.ts';

interface Ask {
  id: string;
  key_hash: string;
  calls: number[];
}
type Outcome = Admission | { refused: 'unknown_key' | 'retired_key' };

interface Holder extends Meter {
  hash: string;
  key_id: string;
  account_id: string;
  status: Key['status'];
  tier: Tier;
  createdAt: Date;
}

const HOLDERS = `
  SELECT k.hash, k.key_id, k.status, account_id, a.tier, a.created_at AS "createdAt",
         m.period_start_ms AS "periodStartMs", m.taken, m.recent_ms AS "recentMs"
  FROM keys k JOIN accounts a USING (account_id) JOIN meters m USING (account_id) WHERE k.hash = ANY($1)`;

async function decideAll(sql: Sql, query: string, asks: Ask[], now: () => number): Promise<Outcome[]> {
  const rows = await sql.query<Holder>(query, [asks.map(({ key_hash }) => key_hash)]);
  const holders = new Map(rows.map((row) => [row.hash, row]));
  const clockMs = now(); // After the lock, so that admissions to one account are in time order.
  const meters = new Map<string, Meter>();
  const reservations: object[] = [];

  const outcomes = asks.map(({ id, key_hash, calls }): Outcome => {
    const holder = holders.get(key_hash);
    if (holder?.status !== 'active') return { refused: holder?.status === 'retired' ? 'retired_key' : 'unknown_key' };
    const { account_id, key_id, tier } = holder;
    const { slots, cap, period, nowMs, meter } = admit(holder, meters.get(account_id) ?? holder, calls, clockMs);
    const states = slots.map((slot, at) => ('refused' in slot || calls[at] === 0 ? VOID : RESERVED)).join('');
    if (states.includes(RESERVED)) {
      meters.set(account_id, meter);
      reservations.push({ id, account_id, key_id, at: new Date(nowMs), calls, slots: states });
    }
    return { account_id, key_id, tier, cap, period_end_ms: period.endMs, slots };
  });

  if (reservations.length > 0) {
    await sql.query(
      `WITH reserved AS (INSERT INTO reservations SELECT * FROM json_populate_recordset(NULL::reservations, $1))
       UPDATE meters m SET period_start_ms = n."periodStartMs", taken = n.taken, recent_ms = n."recentMs"
       FROM json_to_recordset($2) AS n (account_id text, "periodStartMs" float8, taken bigint, "recentMs" float8[])
       WHERE m.account_id = n.account_id AND m.account_id = ANY($3)`,
      [
        JSON.stringify(reservations),
        JSON.stringify([...meters].map(([account_id, meter]) => ({ account_id, ...meter }))),
        [...meters.keys()],
      ],
    );
  }
  return outcomes;
}

/** Authenticates and reserves in one transaction. Keys are read every time, so a revocation takes effect at once. */
export function admitAll(db: Database, asks: Ask[], now: () => number): Promise<Outcome[]> {
  if (asks.every(({ calls }) => calls.every((count) => count === 0))) return decideAll(db, HOLDERS, asks, now);
  return db.transaction((sql) => decideAll(sql, `${HOLDERS} ORDER BY account_id FOR UPDATE OF m`, asks, now));
}
