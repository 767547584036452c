import { parseEvent, type Bus } from '@assay/bus';
import { CallsRecorded, CONSUMERS, isBusy, metering, type Account } from '@assay/contracts';
import type { Database } from '@assay/event-store';
import { Unavailable, type Service } from '@assay/runtime';
import type { Accounts } from '../accounts/accounts.ts';
import { admitAll } from './admission.ts';
import { rollUp } from './ledger.ts';
import { applyParked, expireAbandoned, settleOrPark } from './parking.ts';
import { usageOfKey, usageReport } from './report.ts';

/** Long enough for the broker to hand a dead replica's call events to a live one. */
const CATCH_UP_MS = 6000;

interface Dependencies {
  db: Database;
  accounts: Accounts;
  now: () => number;
  overageUsdPerCall: number;
  /** How long an admission waits for its account's meter. */
  lockMs: number;
}

/** Admits calls, settles them into the ledger, and reports usage. */
export function serveUsage(
  service: Service,
  bus: Bus,
  { db, accounts, now, overageUsdPerCall, lockMs }: Dependencies,
): void {
  bus.consume(CONSUMERS.ledger, {
    restMs: 50,
    parse: (json) => parseEvent(CallsRecorded, json),
    apply: (received) =>
      settleOrPark(
        db,
        received.flatMap(({ event }) => event.reservations.map(({ id, slots }) => ({ id, slots, kind: 'record' }))),
        now(),
      ),
  });
  const caughtUp = () => bus.caughtUp(CONSUMERS.ledger, CATCH_UP_MS);
  service.every(1000, 'expiring reservations', () => expireAbandoned(db, now(), caughtUp));
  service.every(1000, 'applying parked settlements', () => applyParked(db, now()));
  service.every(60_000, 'rolling up the ledger', () => rollUp(db, now()));

  bus.serve(metering.admit, async (asks) => {
    const outcomes = await admitAll(db, asks, now, lockMs);
    const stuck = asks[0]?.if_locked === 'skip' ? undefined : outcomes.find(isBusy);
    if (stuck) service.log.warn({ account_id: stuck.account_id }, "an account's meter stays locked");
    if (stuck && !asks[0]?.if_locked) throw new Unavailable('The database is unavailable. Try again shortly.');
    return outcomes;
  });
  bus.serve(metering.release, async (releases) => {
    const settlements = releases.map((release) => ({ ...release, kind: 'release' as const }));
    await settleOrPark(db, settlements, now());
    return {};
  });

  const report = (account: Account, atMs: number) => usageReport(db, account, atMs, overageUsdPerCall);
  bus.serve(metering.usage, async ({ account_id, key_id }) => {
    await caughtUp();
    await applyParked(db, now(), account_id);
    return usageOfKey(await report((await accounts.list(account_id))[0] as Account, now()), key_id);
  });
  bus.serve(metering.report, async ({ at, account_id }) => {
    await caughtUp();
    await applyParked(db, now(), account_id);
    const chosen = await accounts.list(account_id);
    if (account_id && chosen.length === 0) return { refused: 'unknown_account' as const };
    const reports = [];
    for (const account of chosen) reports.push(await report(account, Date.parse(at)));
    return reports;
  });
}
