// Settlements of many accounts share a transaction, so one account's locked row would hold up all of them. Those of an
// account whose row is locked are therefore parked in a table, and applied when the lock has gone. Their order does not
// matter, except that a reservation must not expire while its call event is parked.
import { RESERVATION_TTL_MS } from '@assay/contracts';
import { Locked, type Database } from '@assay/event-store';
import { Unavailable } from '@assay/runtime';
import { applySettlements, type Settlement } from './ledger.ts';

const PAGE = 1000;

/** Returns false when a lock is in the way. */
const tryToApply = (db: Database, settlements: Settlement[], nowMs: number) =>
  applySettlements(db, settlements, nowMs).then(
    () => true,
    (error: unknown) => {
      if (!(error instanceof Locked)) throw error;
      return false;
    },
  );

/** A reservation that is not committed has no account yet, and goes under its own id. */
async function byAccount(db: Database, settlements: Settlement[]): Promise<Map<string, Settlement[]>> {
  const rows = await db.query<{ id: string; account_id: string }>(
    `SELECT id, account_id FROM reservations WHERE id = ANY($1) AND account_id <> ''`,
    [settlements.map(({ id }) => id)],
  );
  const accountOf = new Map(rows.map(({ id, account_id }) => [id, account_id]));
  const groups = new Map<string, Settlement[]>();
  for (const settlement of settlements) {
    const account = accountOf.get(settlement.id) ?? settlement.id;
    const group = groups.get(account) ?? [];
    if (group.push(settlement) === 1) groups.set(account, group);
  }
  return groups;
}

async function parkedAccounts(db: Database): Promise<string[]> {
  const rows = await db.query<{ account_id: string }>('SELECT DISTINCT account_id FROM parked_settlements', []);
  return rows.map(({ account_id }) => account_id);
}

/** Resolves when each settlement is applied or parked. */
export async function settleOrPark(db: Database, settlements: Settlement[], nowMs: number): Promise<void> {
  if (settlements.length === 0 || (await tryToApply(db, settlements, nowMs))) return;
  const stuck = new Set(await parkedAccounts(db));
  for (const [account, group] of await byAccount(db, settlements)) {
    if (!stuck.has(account) && (await tryToApply(db, group, nowMs))) continue;
    await db.query(
      `INSERT INTO parked_settlements (account_id, id, settlement) SELECT $1, s->>'id', s FROM json_array_elements($2) s`,
      [account, JSON.stringify(group)],
    );
  }
}

/** Returns whether it could. A crash between applying and deleting applies a page again, which changes nothing. */
async function unpark(db: Database, account: string, nowMs: number): Promise<boolean> {
  for (;;) {
    const page = await db.query<{ position: number; settlement: Settlement }>(
      `SELECT position, settlement FROM parked_settlements WHERE account_id = $1 LIMIT ${PAGE}`,
      [account],
    );
    if (page.length === 0) return true;
    const settlements = page.map(({ settlement }) => settlement);
    if (!(await tryToApply(db, settlements, nowMs))) return false;
    await db.query('DELETE FROM parked_settlements WHERE position = ANY($1)', [page.map(({ position }) => position)]);
  }
}

/** Applies what is parked for one account, or for all. It throws if some stays, because usage is then not yet exact. */
export async function applyParked(db: Database, nowMs: number, account?: string): Promise<void> {
  const stuck = [];
  for (const each of account === undefined ? await parkedAccounts(db) : [account])
    if (!(await unpark(db, each, nowMs))) stuck.push(each);
  if (stuck.length > 0)
    throw new Unavailable(`A locked row in the database holds up the usage of ${stuck.join(', ')}. Try again shortly.`);
}

/** `caughtUp` resolves once every call event published so far is taken, so that no answered call is expired. */
export async function expireAbandoned(db: Database, nowMs: number, caughtUp: () => Promise<void>): Promise<void> {
  const findDue = () =>
    db.query<{ id: string }>(
      `SELECT id FROM reservations r WHERE closed_at IS NULL AND at < $1
         AND NOT EXISTS (SELECT FROM parked_settlements WHERE id = r.id) LIMIT ${PAGE}`,
      [new Date(nowMs - RESERVATION_TTL_MS)],
    );
  if ((await findDue()).length === 0) return;
  await caughtUp();
  const expiries = (await findDue()).map(({ id }): Settlement => ({ id, kind: 'expire' }));
  await settleOrPark(db, expiries, nowMs);
}
