import type { ProjectCounts } from '@assay/api';
import { API_POLICY, type ProjectTerms } from '@assay/policy';
import { NO_COUNTS, type Held } from './counts.ts';
import type { ProjectEvent } from './events.ts';

export interface ProjectState {
  account_id: string;
  name: string;
  commit: string | null;
  terms: ProjectTerms;
  expires_at: string | null;
  counts: ProjectCounts;
  /** By their ids. For an evaluation of only some holdings, only those are loaded. */
  holdings: ReadonlyMap<string, Held>;
}

export const NEW_PROJECT = {
  commit: null,
  terms: { policy: API_POLICY, vex: [], files: [] },
  expires_at: null,
  counts: NO_COUNTS,
  holdings: new Map(),
} satisfies Omit<ProjectState, 'account_id' | 'name'>;

export function evolve(state: ProjectState | null, event: ProjectEvent): ProjectState | null {
  if (event.type === 'ProjectCreated') return { ...NEW_PROJECT, account_id: event.account_id, name: event.name };
  if (!state || event.type === 'ProjectDeleted') return null;
  if (event.type === 'BlockingChanged') return state;
  if (event.type === 'ExceptionsExpired') return { ...state, expires_at: event.expires_at };

  const holdings = new Map(state.holdings);
  if (event.type === 'InventoryUploaded') {
    for (const { id } of event.removed) holdings.delete(id);
    for (const holding of [...event.added, ...event.moved])
      holdings.set(holding.id, { findings: [], unjudged: null, ...holdings.get(holding.id), holding });
    return {
      ...state,
      holdings,
      commit: event.commit,
      terms: event.terms ?? state.terms,
      expires_at: event.expires_at,
    };
  }

  const replaced = new Set([...event.dropped, ...event.stored].map(({ holding, id }) => `${holding} ${id}`));
  for (const key of new Set([...event.dropped, ...event.stored, ...event.unjudged].map(({ holding }) => holding))) {
    const held = holdings.get(key);
    if (held) holdings.set(key, { ...held, findings: held.findings.filter(({ id }) => !replaced.has(`${key} ${id}`)) });
  }
  for (const finding of event.stored) holdings.get(finding.holding)?.findings.push(finding);
  for (const { holding, reason } of event.unjudged) Object.assign(holdings.get(holding) ?? {}, { unjudged: reason });
  return { ...state, holdings, counts: event.counts };
}
