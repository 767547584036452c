import { Tier } from '@assay/api';
import { metering } from '@assay/contracts';
import { show, tableOf, wholeNumber } from '@assay/terminal';
import { Argument, Option, type Command } from 'commander';
import { accepted, withBus, type BusClient } from './connect.ts';
import { addKeys, createKey, withWarning } from './keys.ts';
import { addSignIn } from './sign-in.ts';

export async function createAccount(bus: BusClient, account: { name: string; tier: Tier; included_calls?: number }) {
  const { account_id } = accepted(await bus.request(metering.createAccount, account));
  return createKey(bus, account_id, 'First key');
}

const calls = wholeNumber(0, Number.MAX_SAFE_INTEGER);

export function addAccounts(program: Command): void {
  const account = program.command('account').description('manage accounts');
  account
    .command('create')
    .description('create an account and its first key')
    .requiredOption('--name <name>', "the account's name")
    .addOption(new Option('--tier <tier>', "the account's tier").choices(Tier.options).makeOptionMandatory())
    .option('--included-calls <n>', "a platform contract's monthly figure", calls)
    .action(
      async ({ name, tier, includedCalls }: { name: string; tier: Tier; includedCalls?: number }, command: Command) =>
        show(
          command,
          await withBus((bus) => createAccount(bus, { name, tier, included_calls: includedCalls })),
          withWarning,
        ),
    );
  account
    .command('list')
    .description('list accounts')
    .action(async (_options, command: Command) =>
      show(command, await withBus((bus) => bus.request(metering.listAccounts, {})), (rows) =>
        tableOf(rows, 'account_id', 'name', 'tier', 'included_calls', 'created_at'),
      ),
    );
  account
    .command('set-tier')
    .description("change an account's tier, at once and keeping this period's count")
    .argument('<account-id>')
    .addArgument(new Argument('<tier>').choices(Tier.options))
    .action(async (account_id: string, tier: Tier, _options, command: Command) =>
      show(command, accepted(await withBus((bus) => bus.request(metering.setTier, { account_id, tier })))),
    );
  account
    .command('set-included-calls')
    .description("set a platform contract's monthly figure, or 0 for none")
    .argument('<account-id>')
    .argument('<calls>', 'calls a month', calls)
    .action(async (account_id: string, included_calls: number, _options, command: Command) =>
      show(
        command,
        accepted(await withBus((bus) => bus.request(metering.setIncludedCalls, { account_id, included_calls }))),
      ),
    );
  addSignIn(account);
  addKeys(program);
}
