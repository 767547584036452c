import { randomUUID } from 'node:crypto';
import { isRefusal, newToken, portalKeyId, type Account, type Key } from '@assay/contracts';
import type { Database } from '@assay/event-store';
import type { Store } from '../store.ts';
import { accountDecider, type AccountCommand } from './decider.ts';

const iso = (column: string) => `to_char(${column}, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

type Args<Type extends AccountCommand['type']> = Omit<Extract<AccountCommand, { type: Type }>, 'type'>;
type NewKey = Omit<Args<'CreateKey'>, 'key_id' | 'nowMs'> & { account_id: string; key_id?: string };

/** Commands on accounts and keys, each answered with the new state. */
export function accounts(db: Database, store: Store, now: () => number) {
  const run = (account: string, command: AccountCommand) =>
    store.execute(accountDecider, account, command, new Date(now()));

  const list = (id?: string) =>
    db.query<Account>(
      `SELECT account_id, name, tier, included_calls, ${iso('created_at')} AS created_at
       FROM accounts WHERE $1::text IS NULL OR account_id = $1 ORDER BY accounts.created_at, account_id`,
      [id],
    );

  const keys = (filter: { account_id?: string; key_id?: string }) =>
    db.query<Key>(
      `SELECT key_id, account_id, name, status, prefix, ${iso('created_at')} AS created_at,
              (SELECT ${iso('max(last_at)')} FROM usage_days u WHERE (u.account_id, u.key_id) = (k.account_id, k.key_id)) AS last_used_at,
              coalesce(scopes, '{}') AS scopes, ${iso('expires_at')} AS expires_at, coalesce(expires_at <= $3, false) AS expired
       FROM keys k LEFT JOIN key_limits USING (key_id)
       WHERE ($1::text IS NULL OR account_id = $1) AND ($2::text IS NULL OR key_id = $2) ORDER BY k.created_at, k.key_id`,
      [filter.account_id, filter.key_id, new Date(now())],
    );

  async function change(id: string, command: AccountCommand) {
    const outcome = await run(id, command);
    if (!isRefusal(outcome)) return (await list(id))[0] as Account;
    return { refused: outcome.refused === 'not_platform' ? outcome.refused : ('unknown_account' as const) };
  }

  return {
    run,
    list,
    keys,
    change,
    create: (account: Args<'CreateAccount'>, id: string = randomUUID()) =>
      change(id, { type: 'CreateAccount', ...account }),

    tiers: (ids: string[]) =>
      db.query<Pick<Account, 'account_id' | 'tier'>>(
        'SELECT account_id, tier FROM accounts WHERE account_id = ANY($1)',
        [ids],
      ),

    async createKey({ account_id, key_id = randomUUID(), ...key }: NewKey) {
      const outcome = await run(account_id, { type: 'CreateKey', key_id, nowMs: now(), ...key });
      if (!isRefusal(outcome)) return (await keys({ key_id }))[0] as Key;
      return { refused: outcome.refused === 'too_many_keys' ? outcome.refused : ('unknown_account' as const) };
    },

    /** Called at each sign-in, so that an account that never uses the portal has no such key. */
    ensurePortalKey: (account: string) =>
      run(account, { type: 'EnsurePortalKey', key_id: portalKeyId(account), hash: newToken().hash }),

    async changeKey({ account_id, key_id, change: wanted }: Args<'ChangeKey'> & { account_id?: string }) {
      const [key] = await keys({ account_id, key_id });
      if (!key) return { refused: 'unknown_key' as const };
      const outcome = await run(key.account_id, { type: 'ChangeKey', key_id, change: wanted });
      if (!isRefusal(outcome)) return (await keys({ key_id }))[0] as Key;
      return { refused: outcome.refused === 'built_in_key' ? outcome.refused : ('unknown_key' as const) };
    },
  };
}

export type Accounts = ReturnType<typeof accounts>;
