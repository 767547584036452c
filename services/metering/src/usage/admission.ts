import type { Tier } from '@assay/api';
import { isRefusal, type Admission, type Ask, type KeyRefusal } from '@assay/contracts';
import type { Database, Transaction } from '@assay/event-store';
import { accessOf, limitedHash, presentedHash, type StoredKey } from '../accounts/limits.ts';
import { admit, type Meter } from './quota.ts';
import { RESERVED, VOID } from './reservation.ts';

type Outcome = Admission | KeyRefusal;

interface Holder extends Meter, StoredKey {
  key_id: string;
  account_id: string;
  tier: Tier;
  createdAt: Date;
}

const HOLDERS = `
  SELECT k.hash, k.key_id, k.status, l.scopes, l.expires_at AS "expiresAt", account_id, a.tier,
         a.created_at AS "createdAt", m.period_start_ms AS "periodStartMs", m.taken, m.recent_ms AS "recentMs"
  FROM keys k JOIN accounts a USING (account_id) JOIN meters m USING (account_id)
  LEFT JOIN key_limits l USING (key_id) WHERE k.hash = ANY($1)`;

/** The outcome of each ask, and what must be stored for those outcomes to hold. */
function decideAll(rows: Holder[], asks: Ask[], clockMs: number) {
  const holders = new Map(rows.map((row) => [presentedHash(row.hash), row]));
  const meters = new Map<string, Meter>();
  const reservations: object[] = [];

  const outcomes = asks.map(({ id, key_hash, calls: asked, needs }): Outcome => {
    const holder = holders.get(key_hash);
    if (!holder) return { refused: 'unknown_key' };
    const access = accessOf(holder, needs, clockMs);
    if (isRefusal(access)) return access;
    // Out of scope, a request is only authenticated, so it takes neither quota nor a place in the minute.
    const calls = access === 'granted' ? asked : asked.map(() => 0);
    const { account_id, key_id, tier } = holder;
    const { slots, cap, period, nowMs, meter } = admit(holder, meters.get(account_id) ?? holder, calls, clockMs);
    const states = slots.map((slot, at) => ('refused' in slot || calls[at] === 0 ? VOID : RESERVED)).join('');
    if (states.includes(RESERVED)) {
      meters.set(account_id, meter);
      reservations.push({ id, account_id, key_id, at: new Date(nowMs), calls, slots: states });
    }
    const answers = access === 'granted' ? slots : slots.map((slot) => ({ ...slot, refused: 'scope' as const }));
    return { account_id, key_id, tier, cap, period_end_ms: period.endMs, slots: answers };
  });

  return { outcomes, meters, reservations };
}

function store(sql: Transaction, { meters, reservations }: ReturnType<typeof decideAll>): void {
  sql.send(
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

/** Authenticates and reserves in one transaction. Keys are read every time, so a revocation takes effect at once. */
export async function admitAll(db: Database, asks: Ask[], now: () => number): Promise<Outcome[]> {
  const hashes = [asks.flatMap(({ key_hash }) => [key_hash, limitedHash(key_hash)])];
  if (asks.every(({ calls }) => calls.every((count) => count === 0)))
    return decideAll(await db.query<Holder>(HOLDERS, hashes), asks, now()).outcomes;

  return db.transaction(async (sql) => {
    const holders = await sql.query<Holder>(`${HOLDERS} ORDER BY account_id FOR UPDATE OF m`, hashes);
    // The clock is read after the lock, so that admissions to one account are in time order.
    const decided = decideAll(holders, asks, now());
    if (decided.reservations.length > 0) store(sql, decided);
    return decided.outcomes;
  });
}
