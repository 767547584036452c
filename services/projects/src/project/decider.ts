import { isDeepStrictEqual } from 'node:util';
import { CLEARED_EVENT, EXPOSED_EVENT, type BriefFinding, type ChangeCause } from '@assay/api';
import type { Decider } from '@assay/event-store';
import { endOf, type ProjectTerms } from '@assay/policy';
import type { Assessment } from './assess.ts';
import { compare, counterpartIn } from './compare.ts';
import { recounted, verdictOf, type Held } from './counts.ts';
import type { Finding, Holding, ProjectEvent } from './events.ts';
import { labelOf } from './identity.ts';
import { evolve, NEW_PROJECT, type ProjectState } from './state.ts';

/** Of each list in an entry of the history. */
const MAX_LISTED = 100;
/** A larger change goes in several webhooks, so that each fits in a message of the broker and in a receiver's limit. */
const MAX_REPORT_CHARS = 64 * 1024;

export type Assessed = Assessment & { holding: Holding };

interface Evaluated {
  assessed: Assessed[];
  now: Date;
}

export type ProjectCommand =
  | ({ type: 'Upload'; account_id: string; name: string; commit: string | null; terms: ProjectTerms } & Evaluated)
  | ({ type: 'Evaluate'; cause: ChangeCause; whole: boolean } & Evaluated)
  | { type: 'Delete' };

export const some = <Item>(items: Item[]) => ({ count: items.length, items: items.slice(0, MAX_LISTED) });

/** As JSON, in any order of keys. A rebuild stores them in another order than an evaluation does. */
function isSame(a: unknown, b: unknown): boolean {
  const [first, second] = [JSON.stringify(a ?? null), JSON.stringify(b ?? null)];
  return (
    first === second || (first.length === second.length && isDeepStrictEqual(JSON.parse(first), JSON.parse(second)))
  );
}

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

function inParts(findings: BriefFinding[]): BriefFinding[][] {
  const parts: BriefFinding[][] = [];
  let room = 0;
  for (const finding of findings) {
    const chars = JSON.stringify(finding).length;
    if (chars > room) [parts[parts.length], room] = [[], MAX_REPORT_CHARS];
    parts.at(-1)?.push(finding);
    room -= chars;
  }
  return parts;
}

/** The events that put the assessed holdings in the place of those in `before`. */
function findingEvents(
  state: ProjectState,
  before: Held[],
  { assessed, now }: Evaluated,
  cause: ChangeCause,
): ProjectEvent[] {
  const old = before.flatMap(({ findings }) => findings);
  const earlier = counterpartIn(old);
  const after = assessed.map(({ holding, findings, unjudged }): Held => {
    const stamped = findings?.map((finding) => ({ ...finding, since: earlier(finding)?.since ?? now.toISOString() }));
    return { holding, unjudged, findings: stamped ?? state.holdings.get(holding.id)?.findings ?? [] };
  });
  const current = after.flatMap(({ findings }) => findings);

  const keyOf = ({ holding, id }: Finding) => `${holding} ${id}`;
  const [oldByKey, kept] = [new Map(old.map((finding) => [keyOf(finding), finding])), new Set(current.map(keyOf))];
  const stored = current.filter((finding) => !isSame(oldByKey.get(keyOf(finding)), finding));
  const dropped = old.filter((finding) => !kept.has(keyOf(finding))).map(({ holding, id }) => ({ holding, id }));
  const unjudged = after
    .filter((held) => held.unjudged !== (state.holdings.get(held.holding.id)?.unjudged ?? null))
    .map((held) => ({ holding: held.holding.id, reason: held.unjudged }));
  const counts = recounted(state.counts, before, after);
  if (stored.length + dropped.length + unjudged.length === 0 && isSame(counts, state.counts)) return [];

  const { came, went, changed, exposed, cleared } = compare(old, current);
  const { account_id, name: project, commit } = state;
  const verdict = verdictOf(counts);
  const reports = (event: typeof EXPOSED_EVENT | typeof CLEARED_EVENT, all: BriefFinding[]) =>
    inParts(all).map((findings): ProjectEvent => {
      const report = { event, project, findings, verdict, cause, commit, at: now.toISOString() };
      return { type: 'BlockingChanged', account_id, report };
    });
  return [
    {
      type: 'FindingsChanged',
      cause,
      verdict,
      counts,
      stored,
      dropped,
      unjudged,
      came: some(came),
      went: some(went),
      changed: some(changed),
    },
    // Of a change that does both, a subscriber hears the worse part last.
    ...reports(CLEARED_EVENT, cleared),
    ...reports(EXPOSED_EVENT, exposed),
  ];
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
