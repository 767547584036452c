import { Tier } from '@assay/api';
import { metering, newApiKey } from '@assay/contracts';
import { fieldList, show, tableOf, wholeNumber } from '@assay/terminal';
import { Argument, Option, type Command } from 'commander';
import { accepted, withBus, type BusClient } from './connect.ts';
import { addSignIn } from './sign-in.ts';

export async function createKey(bus: BusClient, account_id: string, name: string) {
  const { apiKey, hash, prefix } = newApiKey();
  const { key_id } = accepted(await bus.request(metering.createKey, { account_id, name, hash, prefix }));
  return { account_id, key_id, api_key: apiKey };
}

export async function createAccount(bus: BusClient, account: { name: string; tier: Tier; included_calls?: number }) {
  const { account_id } = accepted(await bus.request(metering.createAccount, account));
  return createKey(bus, account_id, 'First key');
}

const calls = wholeNumber(0, Number.MAX_SAFE_INTEGER);
const withWarning = (created: object) => `${fieldList(created)}\n\nThe key is shown only this once.`;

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

  const key = program.command('key').description('manage API keys');
  key
    .command('create')
    .description('create a key')
    .requiredOption('--account <id>', 'the account that it belongs to')
    .option('--name <name>', 'what it is for', 'Unnamed key')
    .action(async (options: { account: string; name: string }, command: Command) =>
      show(command, await withBus((bus) => createKey(bus, options.account, options.name)), withWarning),
    );
  key
    .command('list')
    .description('list keys')
    .option('--account <id>', "only this account's")
    .action(async (options: { account?: string }, command: Command) =>
      show(
        command,
        accepted(await withBus((bus) => bus.request(metering.listKeys, { account_id: options.account }))),
        (rows) => tableOf(rows, 'key_id', 'account_id', 'name', 'prefix', 'status', 'last_used_at'),
      ),
    );
  for (const [verb, status, answer] of [
    ['revoke', 'revoked', 401],
    ['retire', 'retired', 410],
  ] as const) {
    key
      .command(verb)
      .description(`make a key answer ${answer} from now on`)
      .argument('<key-id>')
      .action(async (key_id: string, _options, command: Command) =>
        show(
          command,
          accepted(await withBus((bus) => bus.request(metering.changeKey, { key_id, change: { status } }))),
        ),
      );
  }
}
