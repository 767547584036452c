import { openBus, parseEvent } from '@assay/bus';
import { CallsRecorded, CONSUMERS, metering, rebuild, type Account } from '@assay/contracts';
import { openDatabase, relayOutbox } from '@assay/event-store';
import { runService } from '@assay/runtime';
import { accounts as openAccounts } from './accounts.ts';
import { admitAll } from './admission.ts';
import { servePortal } from './portal/serve.ts';
import { Settings } from './settings.ts';
import { accountLog } from './store/account-log.ts';
import { applySettlements, expireAbandoned, release, rollUp } from './store/ledger.ts';
import { MIGRATIONS } from './store/schema.ts';
import { usageOfKey, usageReport } from './usage.ts';

/** Long enough for the broker to hand a dead replica's call events to a live one. */
const CATCH_UP_MS = 6000;

await runService('metering', Settings, async (service, settings) => {
  const now = Date.now;
  const db = await openDatabase(service, settings, MIGRATIONS);
  const log = accountLog(db, now);
  await log.ensureProjections();
  const accounts = openAccounts(db, log, now);

  const bus = await openBus(service, settings);
  relayOutbox(service, db, bus.publish);
  bus.consume(CONSUMERS.ledger, {
    restMs: 50,
    parse: (json) => parseEvent(CallsRecorded, json),
    apply: (deliveries) =>
      applySettlements(
        db,
        deliveries.flatMap(({ event }) => event.reservations.map(({ id, slots }) => ({ id, slots, kind: 'record' }))),
        now(),
      ),
  });
  const caughtUp = () => bus.caughtUp(CONSUMERS.ledger, CATCH_UP_MS);
  service.every(1000, 'expiring reservations', () => expireAbandoned(db, now(), caughtUp));
  service.every(60_000, 'rolling up the ledger', () => rollUp(db, now()));

  bus.serve(metering.admit, (asks) => admitAll(db, asks, now));
  bus.serve(metering.release, (releases) => release(db, releases, now()).then(() => ({})));

  const report = (account: Account, atMs: number) => usageReport(db, account, atMs, settings.OVERAGE_USD_PER_CALL);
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

  bus.serve(metering.createAccount, (account) => accounts.create({ included_calls: 0, ...account }));
  bus.serve(metering.setTier, ({ account_id, tier }) => accounts.change(account_id, { type: 'ChangeTier', tier }));
  bus.serve(metering.setIncludedCalls, ({ account_id, included_calls }) =>
    accounts.change(account_id, { type: 'ChangeIncludedCalls', included_calls }),
  );
  bus.serve(metering.listAccounts, () => accounts.list());
  bus.serve(metering.createKey, (key) => accounts.createKey(key));
  bus.serve(metering.changeKey, (change) => accounts.changeKey(change));
  bus.serve(metering.listKeys, async ({ account_id }) =>
    account_id && (await accounts.list(account_id)).length === 0
      ? { refused: 'unknown_account' as const }
      : accounts.keys({ account_id }),
  );
  servePortal(service, bus, db, log, now);
  bus.serve(rebuild('metering'), async () => ({ events: await log.rebuild() }));
});
