import { setTimeout as sleep } from 'node:timers/promises';
import type { Tier } from '@assay/api';
import { isBusy, isRefusal, type Admission, type Ask, type Busy, type KeyRefusal } from '@assay/contracts';
import { Locked, type Database, type Transaction } from '@assay/event-store';
import { accessOf, limitedHash, presentedHash, type StoredKey } from '../accounts/limits.ts';
import { admit, type Meter } from './quota.ts';
import { RESERVED, VOID } from './reservation.ts';

/** A busy account's meter is locked for about a millisecond at a time. Past this, waiting would only hold a connection. */
const QUEUE_FOR_LOCK_MS = 50;
const LOOK_AGAIN_MS = 50;

type Outcome = Admission | KeyRefusal | Busy;

interface Holder extends Meter, StoredKey {
  key_id: string;
  account_id: string;
  tier: Tier;
  createdAt: Date;
  /** Whether this transaction has the lock on the meter. */
  locked: boolean;
}

/** The holders of the keys in $1. It locks the meters of those in $2, and reads the others as they stand. */
const holdersQuery = (lock: string) => `
  SELECT k.hash, k.key_id, k.status, l.scopes, l.expires_at AS "expiresAt", m.account_id, a.tier, a.created_at AS "createdAt",
         coalesce(own.period_start_ms, m.period_start_ms) AS "periodStartMs", coalesce(own.taken, m.taken) AS taken,
         coalesce(own.recent_ms, m.recent_ms) AS "recentMs", own.account_id IS NOT NULL AS locked
  FROM keys k JOIN accounts a USING (account_id) JOIN meters m USING (account_id) LEFT JOIN key_limits l USING (key_id)
  LEFT JOIN LATERAL (SELECT * FROM meters WHERE account_id = m.account_id AND k.hash = ANY($2) ${lock}) own ON true
  WHERE k.hash = ANY($1)`;
const HOLDERS = { wait: holdersQuery('FOR UPDATE'), skip: holdersQuery('FOR UPDATE SKIP LOCKED') };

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
    if (!holder.locked && calls.some(Boolean)) return { refused: 'busy', account_id };
    const { slots, cap, period, nowMs, meter } = admit(holder, meters.get(account_id) ?? holder, calls, clockMs);
    const states = slots.map((slot, at) => ('refused' in slot || calls[at] === 0 ? VOID : RESERVED)).join('');
    if (states.includes(RESERVED)) {
      meters.set(account_id, meter);
      reservations.push({ id, account_id, key_id, at: new Date(nowMs), calls, slots: states });
    }
    const answers = access === 'granted' ? slots : slots.map((slot) => ({ ...slot, refused: 'scope' as const }));
    const [next] = calls.includes(0) ? admit(holder, meter, [1], clockMs).slots : [];
    const exhausted = next && 'retry_after_s' in next ? next : undefined;
    return { account_id, key_id, tier, cap, period_end_ms: period.endMs, slots: answers, exhausted };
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

const hashesOf = (asks: Ask[]) => asks.flatMap(({ key_hash }) => [key_hash, limitedHash(key_hash)]);

/** Authenticates and reserves in one transaction. Keys are read every time, so a revocation takes effect at once. */
async function admitOnce(db: Database, asks: Ask[], now: () => number, mode: 'wait' | 'skip'): Promise<Outcome[]> {
  const reserving = asks.filter(({ calls }) => calls.some(Boolean));
  const hashes = [hashesOf(asks), hashesOf(reserving)];
  if (reserving.length === 0) return decideAll(await db.query<Holder>(HOLDERS.skip, hashes), asks, now()).outcomes;

  return db.transaction(async (sql) => {
    if (mode === 'wait') sql.send(`SET LOCAL lock_timeout = ${QUEUE_FOR_LOCK_MS}`);
    const holders = await sql.query<Holder>(HOLDERS[mode], hashes);
    // The clock is read after the lock, so that admissions to one account are in time order.
    const decided = decideAll(holders, asks, now());
    if (decided.reservations.length > 0) store(sql, decided);
    return decided.outcomes;
  });
}

/** An ask whose meter stays locked for `waitMs`, or is locked at all and says to skip it, is `Busy`. */
export async function admitAll(db: Database, asks: Ask[], now: () => number, waitMs: number): Promise<Outcome[]> {
  if (asks.every(({ if_locked }) => if_locked === 'skip')) return admitOnce(db, asks, now, 'skip');

  const untilMs = performance.now() + waitMs;
  let outcomes = await admitOnce(db, asks, now, 'wait').catch((error: unknown) => {
    if (!(error instanceof Locked)) throw error;
    return admitOnce(db, asks, now, 'skip');
  });
  while (outcomes.some(isBusy) && performance.now() < untilMs) {
    await sleep(LOOK_AGAIN_MS);
    const waiting = asks.filter((_, at) => isBusy(outcomes[at] as Outcome));
    const later = await admitOnce(db, waiting, now, 'skip');
    outcomes = outcomes.map((outcome) => (isBusy(outcome) ? (later.shift() ?? outcome) : outcome));
  }
  return outcomes;
}
