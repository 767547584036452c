// The events that record an evaluation, and that tell subscribers of it.
import { isDeepStrictEqual } from 'node:util';
import { CLEARED_EVENT, EXPOSED_EVENT, type BriefFinding, type ChangeCause } from '@assay/api';
import type { Assessment } from './assess.ts';
import { compare, counterpartIn } from './compare.ts';
import { recounted, verdictOf, type Held } from './counts.ts';
import type { Finding, Holding, ProjectEvent } from './events.ts';
import type { ProjectState } from './state.ts';

/** Of each list in an entry of the history. */
const MAX_LISTED = 100;
/** A larger change goes in several webhooks, so that each fits in a message of the broker and in a receiver's limit. */
const MAX_REPORT_CHARS = 64 * 1024;

export type Assessed = Assessment & { holding: Holding };

export interface Evaluated {
  assessed: Assessed[];
  now: Date;
}

export const some = <Item>(items: Item[]) => ({ count: items.length, items: items.slice(0, MAX_LISTED) });

/** As JSON, in any order of keys. A rebuild stores them in another order than an evaluation does. */
export function isSame(a: unknown, b: unknown): boolean {
  const [first, second] = [JSON.stringify(a ?? null), JSON.stringify(b ?? null)];
  return (
    first === second || (first.length === second.length && isDeepStrictEqual(JSON.parse(first), JSON.parse(second)))
  );
}

function inParts(findings: BriefFinding[]): BriefFinding[][] {
  const parts: BriefFinding[][] = [];
  let room = 0;
  for (const finding of findings) {
    const chars = JSON.stringify(finding).length;
    if (chars > room) {
      parts.push([]);
      room = MAX_REPORT_CHARS;
    }
    parts.at(-1)?.push(finding);
    room -= chars;
  }
  return parts;
}

/** The events that put the assessed holdings in the place of those in `before`. */
export function findingEvents(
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
