import { readExpiry, SCOPES, type Scope } from '@assay/api';
import { isLimited, LIMITS_NEED_UPGRADE, metering, newApiKey, type Key, type KeyLimits } from '@assay/contracts';
import { Unavailable } from '@assay/runtime';
import { fieldList, show, tableOf } from '@assay/terminal';
import { InvalidArgumentError, type Command } from 'commander';
import { accepted, withBus, type BusClient } from './connect.ts';

function explainSilence(error: unknown): never {
  if (!(error instanceof Unavailable)) throw error;
  throw new Error(`${error.message} ${LIMITS_NEED_UPGRADE}`);
}

export async function createKey(bus: BusClient, account_id: string, name: string, limits?: KeyLimits) {
  const { apiKey, hash, prefix } = newApiKey();
  const key = { account_id, name, hash, prefix };
  const { key_id } = accepted(
    limits && isLimited(limits)
      ? await bus.request(metering.createLimitedKey, { ...key, ...limits }).catch(explainSilence)
      : await bus.request(metering.createKey, key),
  );
  return { account_id, key_id, api_key: apiKey };
}

export const withWarning = (created: object) => `${fieldList(created)}\n\nThe key is shown only this once.`;

function addScope(text: string, earlier: Scope[] = []): Scope[] {
  if (!SCOPES.some((scope) => scope === text))
    throw new InvalidArgumentError(`Give one of ${SCOPES.join(', ')}, and repeat --scope for more.`);
  return SCOPES.filter((scope) => scope === text || earlier.includes(scope));
}

function expiry(text: string): string {
  const read = readExpiry(text, Date.now());
  if ('problem' in read) throw new InvalidArgumentError(`It ${read.problem}.`);
  return read.expires_at;
}

/** A key with its limits in words. */
const worded = <Given extends Pick<Key, 'scopes' | 'expires_at'> & { expired?: boolean }>({
  expired,
  ...key
}: Given) => ({
  ...key,
  scopes: key.scopes.join(',') || 'all',
  expires_at: `${key.expires_at ?? 'never'}${expired ? ' (expired)' : ''}`,
});

interface CreateOptions {
  account: string;
  name: string;
  scope?: Scope[];
  expires?: string;
}

export function addKeys(program: Command): void {
  const key = program.command('key').description('manage API keys');
  key
    .command('create')
    .description('create a key')
    .requiredOption('--account <id>', 'the account that it belongs to')
    .option('--name <name>', 'what it is for', 'Unnamed key')
    .option('--scope <scope>', `limit it to ${SCOPES.join(', ')}; repeatable (default: all rights)`, addScope)
    .option(
      '--expires <when>',
      'a duration such as 90d or 12h, or a date or time; a bare date is the start of that day in UTC (default: never)',
      expiry,
    )
    .action(async ({ account, name, scope, expires }: CreateOptions, command: Command) => {
      const limits = { scopes: scope ?? [], expires_at: expires ?? null };
      const created = await withBus((bus) => createKey(bus, account, name, limits));
      show(command, { ...created, ...limits }, (shown) => withWarning(worded(shown)));
    });
  key
    .command('list')
    .description('list keys')
    .option('--account <id>', "only this account's")
    .action(async (options: { account?: string }, command: Command) =>
      show(
        command,
        accepted(await withBus((bus) => bus.request(metering.listKeys, { account_id: options.account }))),
        (rows) =>
          tableOf(
            rows.map(worded),
            'key_id',
            'account_id',
            'name',
            'prefix',
            'status',
            'last_used_at',
            'scopes',
            'expires_at',
          ),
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
          (changed) => fieldList(worded(changed)),
        ),
      );
  }
}
