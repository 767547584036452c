import type { ChangeCause } from '@assay/api';
import type { Decider } from '@assay/event-store';
import { endOf, type ProjectTerms } from '@assay/policy';
import type { ProjectEvent } from './events.ts';
import { findingEvents, isSame, type Evaluated } from './finding-events.ts';
import { labelOf } from './identity.ts';
import { evolve, NEW_PROJECT, type ProjectState } from './state.ts';

export type ProjectCommand =
  | ({ type: 'Upload'; account_id: string; name: string; commit: string | null; terms: ProjectTerms } & Evaluated)
  | ({ type: 'Evaluate'; cause: ChangeCause; whole: boolean } & Evaluated)
  | { type: 'Delete' };

function nextExpiry({ policy }: ProjectTerms, now: Date): string | null {
  const ms = policy.exceptions
    .map(({ expires }) => endOf(expires))
    .reduce((first, end) => (end > +now ? Math.min(first, end) : first), Infinity);
  return ms === Infinity ? null : new Date(ms).toISOString();
}

function expiries({ terms, expires_at }: ProjectState, now: Date): ProjectEvent[] {
  const fromMs = expires_at === null ? Infinity : Date.parse(expires_at);
  if (fromMs > +now) return [];
  const exceptions = terms.policy.exceptions
    .filter(({ expires }) => endOf(expires) >= fromMs && endOf(expires) <= +now)
    .map(({ justification: _justification, ...exception }) => exception);
  return [{ type: 'ExceptionsExpired', exceptions, expires_at: nextExpiry(terms, now) }];
}

function upload(state: ProjectState, command: Extract<ProjectCommand, { type: 'Upload' }>): ProjectEvent[] {
  const { commit, terms, now } = command;
  const holdings = command.assessed.map(({ holding }) => holding);
  const [before, ids] = [[...state.holdings.values()], new Set(holdings.map(({ id }) => id))];
  return [
    ...expiries(state, now),
    {
      type: 'InventoryUploaded',
      commit,
      components: holdings.length,
      added: holdings.filter(({ id }) => !state.holdings.has(id)),
      moved: holdings.filter((holding) => !isSame(state.holdings.get(holding.id)?.holding ?? holding, holding)),
      removed: before
        .filter(({ holding }) => !ids.has(holding.id))
        .map(({ holding }) => ({ id: holding.id, label: labelOf(holding) })),
      terms: isSame(terms, state.terms) ? undefined : terms,
      policy_changed: !isSame([terms.policy, terms.vex], [state.terms.policy, state.terms.vex]),
      expires_at: nextExpiry(terms, now),
    },
    ...findingEvents({ ...state, commit }, before, command, 'upload'),
  ];
}

export const projectDecider: Decider<ProjectState | null, ProjectCommand, ProjectEvent, 'not_found'> = {
  initial: null,
  decide(state, command) {
    if (command.type === 'Upload') {
      if (state) return { events: upload(state, command) };
      // The first upload's answer tells all, so subscribers hear nothing of it.
      const owner = { account_id: command.account_id, name: command.name };
      const events = upload({ ...NEW_PROJECT, ...owner }, command).filter(({ type }) => type !== 'BlockingChanged');
      return { events: [{ type: 'ProjectCreated', ...owner }, ...events] };
    }
    if (!state) return { refused: 'not_found' };
    if (command.type === 'Delete') return { events: [{ type: 'ProjectDeleted' }] };
    const expired = command.whole ? expiries(state, command.now) : [];
    const before = command.assessed.flatMap(({ holding }) => state.holdings.get(holding.id) ?? []);
    return {
      events: [...expired, ...findingEvents(state, before, command, expired.length > 0 ? 'expiry' : command.cause)],
    };
  },
  evolve,
};
