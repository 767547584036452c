import type { Tier } from '@assay/api';
import type { Key } from '@assay/contracts';

export type AccountEvent =
  | { type: 'AccountCreated'; name: string; tier: Tier; included_calls: number }
  | { type: 'TierChanged'; tier: Tier }
  | { type: 'IncludedCallsChanged'; included_calls: number }
  | { type: 'KeyCreated'; key_id: string; name: string; hash: string; prefix: string }
  | { type: 'KeyRenamed'; key_id: string; name: string }
  | { type: 'KeyRevoked' | 'KeyRetired'; key_id: string }
  | { type: 'IdentityLinked' | 'IdentityUnlinked'; issuer: string; subject: string };

export type Command =
  | { type: 'CreateAccount'; name: string; tier: Tier; included_calls: number }
  | { type: 'ChangeTier'; tier: Tier }
  | { type: 'ChangeIncludedCalls'; included_calls: number }
  | { type: 'CreateKey'; key_id: string; name: string; hash: string; prefix: string }
  | { type: 'ChangeKey'; key_id: string; change: { status: 'revoked' | 'retired' } | { name: string } };

export type State = { tier: Tier; keys: Record<string, Key['status']> } | null;
type Decision = { events: AccountEvent[] } | { refused: 'unknown_account' | 'unknown_key' | 'not_platform' };

export function decide(state: State, command: Command): Decision {
  if (command.type === 'CreateAccount') {
    if (command.included_calls > 0 && command.tier !== 'platform') return { refused: 'not_platform' };
    return { events: state ? [] : [{ ...command, type: 'AccountCreated' }] };
  }
  if (!state) return { refused: 'unknown_account' };
  switch (command.type) {
    case 'ChangeTier':
      return { events: command.tier === state.tier ? [] : [{ type: 'TierChanged', tier: command.tier }] };
    case 'ChangeIncludedCalls':
      return state.tier === 'platform'
        ? { events: [{ ...command, type: 'IncludedCallsChanged' }] }
        : { refused: 'not_platform' };
    case 'CreateKey':
      return { events: [{ ...command, type: 'KeyCreated' }] };
    case 'ChangeKey': {
      const { key_id, change } = command;
      if (!Object.hasOwn(state.keys, key_id)) return { refused: 'unknown_key' };
      if ('name' in change) return { events: [{ type: 'KeyRenamed', key_id, name: change.name }] };
      if (state.keys[key_id] === change.status) return { events: [] };
      return { events: [{ type: change.status === 'revoked' ? 'KeyRevoked' : 'KeyRetired', key_id }] };
    }
  }
}

export const KEY_STATUS_AFTER = { KeyCreated: 'active', KeyRevoked: 'revoked', KeyRetired: 'retired' } as const;

export function evolve(state: State, event: AccountEvent): State {
  if (event.type === 'AccountCreated') return { tier: event.tier, keys: {} };
  if (!state) return state;
  switch (event.type) {
    case 'TierChanged':
      return { ...state, tier: event.tier };
    case 'KeyCreated':
    case 'KeyRevoked':
    case 'KeyRetired':
      return { ...state, keys: { ...state.keys, [event.key_id]: KEY_STATUS_AFTER[event.type] } };
    default:
      return state;
  }
}
