import { SCOPES, type Tier } from '@assay/api';
import { isLimited, MAX_ACTIVE_KEYS, type Identity, type Key, type KeyLimits } from '@assay/contracts';
import type { Decider, Decision } from '@assay/event-store';
import type { AccountEvent } from './events.ts';
import { hasExpired, limitedHash } from './limits.ts';

interface NewKey {
  key_id: string;
  hash: string;
}

export type AccountCommand =
  | { type: 'CreateAccount'; name: string; tier: Tier; included_calls: number }
  | { type: 'SignUp'; name: string; identity: Identity }
  | { type: 'ChangeTier'; tier: Tier }
  | { type: 'ChangeIncludedCalls'; included_calls: number }
  | ({ type: 'CreateKey'; name: string; prefix: string; self_service?: boolean; nowMs: number } & NewKey &
      Partial<KeyLimits>)
  | ({ type: 'EnsurePortalKey' } & NewKey)
  | { type: 'ChangeKey'; key_id: string; change: { status: 'revoked' | 'retired' } | { name: string } }
  | { type: 'LinkIdentity' | 'UnlinkIdentity'; identity: Identity };

type Refusal = 'unknown_account' | 'not_platform' | 'unknown_key' | 'built_in_key' | 'too_many_keys';

interface KeyState {
  status: Key['status'];
  builtIn: boolean;
  expiresAt: string | null;
}

interface Account {
  tier: Tier;
  keys: ReadonlyMap<string, KeyState>;
}

export const KEY_STATUS_AFTER = { KeyRevoked: 'revoked', KeyRetired: 'retired' } as const;

const PORTAL_KEY = { name: 'Portal', prefix: 'built-in', built_in: true, scopes: [], expires_at: null };

const activeKeys = ({ keys }: Account, nowMs: number) =>
  [...keys.values()].filter(
    ({ status, builtIn, expiresAt }) => status === 'active' && !builtIn && !hasExpired(expiresAt, nowMs),
  ).length;

function decide(account: Account | null, command: AccountCommand): Decision<AccountEvent, Refusal> {
  if (command.type === 'CreateAccount') {
    if (command.included_calls > 0 && command.tier !== 'platform') return { refused: 'not_platform' };
    return { events: account ? [] : [{ ...command, type: 'AccountCreated' }] };
  }
  if (command.type === 'SignUp') {
    const created = { type: 'AccountCreated', name: command.name, tier: 'free', included_calls: 0 } as const;
    return { events: account ? [] : [created, { type: 'IdentityLinked', ...command.identity }] };
  }
  if (!account) return { refused: 'unknown_account' };
  switch (command.type) {
    case 'ChangeTier':
      return { events: command.tier === account.tier ? [] : [{ type: 'TierChanged', tier: command.tier }] };
    case 'ChangeIncludedCalls':
      return account.tier === 'platform'
        ? { events: [{ ...command, type: 'IncludedCallsChanged' }] }
        : { refused: 'not_platform' };
    case 'CreateKey': {
      const { self_service, nowMs, scopes = [], expires_at = null, ...key } = command;
      if (account.keys.has(key.key_id)) return { events: [] };
      // The cap is on what customers make themselves. An operator may go past it.
      if (self_service && activeKeys(account, nowMs) >= MAX_ACTIVE_KEYS) return { refused: 'too_many_keys' };
      const limits = { scopes: SCOPES.filter((scope) => scopes.includes(scope)), expires_at };
      const hash = isLimited(limits) ? limitedHash(key.hash) : key.hash;
      return { events: [{ ...key, ...limits, hash, type: 'KeyCreated', built_in: false }] };
    }
    case 'EnsurePortalKey':
      if (account.keys.has(command.key_id)) return { events: [] };
      return { events: [{ ...command, ...PORTAL_KEY, type: 'KeyCreated' }] };
    case 'ChangeKey': {
      const { key_id, change } = command;
      const key = account.keys.get(key_id);
      if (!key) return { refused: 'unknown_key' };
      if (key.builtIn) return { refused: 'built_in_key' };
      if ('name' in change) return { events: [{ type: 'KeyRenamed', key_id, name: change.name }] };
      if (key.status === change.status) return { events: [] };
      return { events: [{ type: change.status === 'revoked' ? 'KeyRevoked' : 'KeyRetired', key_id }] };
    }
    case 'LinkIdentity':
      return { events: [{ type: 'IdentityLinked', ...command.identity }] };
    case 'UnlinkIdentity':
      return { events: [{ type: 'IdentityUnlinked', ...command.identity }] };
  }
}

function evolve(account: Account | null, event: AccountEvent): Account | null {
  if (event.type === 'AccountCreated') return { tier: event.tier, keys: new Map() };
  if (!account) return account;
  const withKey = (id: string, key: KeyState) => ({ ...account, keys: new Map(account.keys).set(id, key) });
  switch (event.type) {
    case 'TierChanged':
      return { ...account, tier: event.tier };
    case 'KeyCreated':
      return withKey(event.key_id, { status: 'active', builtIn: event.built_in, expiresAt: event.expires_at });
    case 'KeyRevoked':
    case 'KeyRetired': {
      const key = account.keys.get(event.key_id);
      return key ? withKey(event.key_id, { ...key, status: KEY_STATUS_AFTER[event.type] }) : account;
    }
    default:
      return account;
  }
}

export const accountDecider: Decider<Account | null, AccountCommand, AccountEvent, Refusal> = {
  initial: null,
  decide,
  evolve,
};
