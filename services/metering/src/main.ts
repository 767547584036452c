import { openBus } from '@assay/bus';
import { rebuild } from '@assay/contracts';
import { openDatabase, relayOutbox } from '@assay/event-store';
import { runService } from '@assay/runtime';
import { accounts as openAccounts } from './accounts/accounts.ts';
import { serveAccounts } from './accounts/handlers.ts';
import { MIGRATIONS } from './migrations.ts';
import { servePortal } from './portal/handlers.ts';
import { Settings } from './settings.ts';
import { openStore } from './store.ts';
import { serveUsage } from './usage/handlers.ts';

await runService('metering', Settings, async (service, settings) => {
  const now = Date.now;
  const db = await openDatabase(service, settings, MIGRATIONS);
  const store = openStore(db, now);
  await store.ensureProjections();
  const accounts = openAccounts(db, store, now);

  const bus = await openBus(service, settings);
  relayOutbox(service, db, bus.publish);
  serveUsage(service, bus, {
    db,
    accounts,
    now,
    overageUsdPerCall: settings.OVERAGE_USD_PER_CALL,
    lockMs: settings.DATABASE_LOCK_TIMEOUT_SECONDS * 1000,
  });
  serveAccounts(bus, accounts);
  servePortal(service, bus, db, accounts, now);
  bus.serve(rebuild('metering'), async () => ({ events: await store.rebuild() }));
});
