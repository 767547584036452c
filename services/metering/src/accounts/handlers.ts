import type { Bus } from '@assay/bus';
import { metering } from '@assay/contracts';
import type { Accounts } from './accounts.ts';

export function serveAccounts(bus: Bus, accounts: Accounts): void {
  bus.serve(metering.createAccount, (account) => accounts.create({ included_calls: 0, ...account }));
  bus.serve(metering.setTier, ({ account_id, tier }) => accounts.change(account_id, { type: 'ChangeTier', tier }));
  bus.serve(metering.setIncludedCalls, ({ account_id, included_calls }) =>
    accounts.change(account_id, { type: 'ChangeIncludedCalls', included_calls }),
  );
  bus.serve(metering.listAccounts, () => accounts.list());
  bus.serve(metering.tiers, ({ account_ids }) => accounts.tiers(account_ids));
  bus.serve(metering.createKey, (key) => accounts.createKey(key));
  bus.serve(metering.createLimitedKey, (key) => accounts.createKey(key));
  bus.serve(metering.changeKey, (change) => accounts.changeKey(change));
  bus.serve(metering.listKeys, async ({ account_id }) =>
    account_id && (await accounts.list(account_id)).length === 0
      ? { refused: 'unknown_account' as const }
      : accounts.keys({ account_id }),
  );
}
