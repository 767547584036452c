import { parseEvent, type Bus } from '@assay/bus';
import { CallsRecorded, CONSUMERS, metering, type Account } from '@assay/contracts';
import type { Database } from '@assay/event-store';
import type { Service } from '@assay/runtime';
import type { Accounts } from '../accounts/accounts.ts';
import { admitAll } from './admission.ts';
import { applySettlements, expireAbandoned, release, rollUp } from './ledger.ts';
import { usageOfKey, usageReport } from './report.ts';

/** Long enough for the broker to hand a dead replica's call events to a live one. */
const CATCH_UP_MS = 6000;

interface Dependencies {
  db: Database;
  accounts: Accounts;
  now: () => number;
  overageUsdPerCall: number;
}

/** Admits calls, settles them into the ledger, and reports usage. */
export function serveUsage(service: Service, bus: Bus, { db, accounts, now, overageUsdPerCall }: Dependencies): void {
  bus.consume(CONSUMERS.ledger, {
    restMs: 50,
    parse: (json) => parseEvent(CallsRecorded, json),
    apply: (received) =>
      applySettlements(
        db,
        received.flatMap(({ event }) => event.reservations.map(({ id, slots }) => ({ id, slots, kind: 'record' }))),
        now(),
      ),
  });
  const caughtUp = () => bus.caughtUp(CONSUMERS.ledger, CATCH_UP_MS);
  service.every(1000, 'expiring reservations', () => expireAbandoned(db, now(), caughtUp));
  service.every(60_000, 'rolling up the ledger', () => rollUp(db, now()));

  bus.serve(metering.admit, (asks) => admitAll(db, asks, now));
  bus.serve(metering.release, (releases) => release(db, releases, now()).then(() => ({})));

  const report = (account: Account, atMs: number) => usageReport(db, account, atMs, overageUsdPerCall);
  bus.serve(metering.usage, async ({ account_id, key_id }) => {
    await caughtUp();
    return usageOfKey(await report((await accounts.list(account_id))[0] as Account, now()), key_id);
  });
  bus.serve(metering.report, async ({ at, account_id }) => {
    await caughtUp();
    const chosen = await accounts.list(account_id);
    if (account_id && chosen.length === 0) return { refused: 'unknown_account' as const };
    const reports = [];
    for (const account of chosen) reports.push(await report(account, Date.parse(at)));
    return reports;
  });
}
