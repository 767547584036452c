// A project's counts and verdict, from its holdings.
import { ProjectCounts, RiskState, Verdict } from '@assay/api';
import type { Finding, Holding } from './events.ts';

/** A holding as it was last evaluated. */
export interface Held {
  holding: Holding;
  findings: Finding[];
  unjudged: string | null;
}

const FIELDS = ProjectCounts.keyof().options;

export const NO_COUNTS = Object.fromEntries(FIELDS.map((field) => [field, 0])) as ProjectCounts;

export const blocks = ({ verdict, accepted }: Finding) => verdict === 'block' && !accepted;

function tally(counts: ProjectCounts, { findings, unjudged }: Held, sign: 1 | -1): void {
  const open = findings.filter(({ accepted }) => !accepted);
  const blocking = open.filter(blocks).length;
  counts.components += sign;
  counts[blocking > 0 ? 'block' : open.length > 0 ? 'warn' : unjudged === null ? 'allow' : 'unknown'] += sign;
  counts.findings += sign * findings.length;
  counts.accepted += sign * (findings.length - open.length);
  counts.blocking += sign * blocking;
  counts.malware += sign * open.filter(({ kind }) => kind === 'malware').length;
  counts.exploited += sign * open.filter(({ actively_exploited }) => actively_exploited).length;
}

/** The counts once the holdings in `after` have taken the place of those in `before`. */
export function recounted(old: ProjectCounts, before: Held[], after: Held[]): ProjectCounts {
  const counts = { ...old };
  for (const held of before) tally(counts, held, -1);
  for (const held of after) tally(counts, held, 1);
  return counts;
}

/** An empty inventory has shown nothing to be safe. */
export const verdictOf = (counts: ProjectCounts): Verdict =>
  Verdict.options.find((verdict) => counts[verdict] > 0) ?? 'unknown';

const descending = (count: number) => String(99_999 - Math.min(count, 99_999)).padStart(5, '0');

/** Digits that sort projects worst first. */
export const projectRank = (counts: ProjectCounts) =>
  Verdict.options.indexOf(verdictOf(counts)) +
  [counts.malware, counts.exploited, counts.blocking, counts.findings - counts.accepted].map(descending).join('');

/** A number that sorts findings as the gate does. */
export function findingRank({ accepted, verdict, kind, actively_exploited, cvss_score, risk_state }: Finding): number {
  const flags = [accepted !== undefined, verdict !== 'block', kind !== 'malware', !actively_exploited];
  return Number(
    `${flags.map(Number).join('')}${200 - Math.round((cvss_score ?? 0) * 10)}${RiskState.options.indexOf(risk_state)}`,
  );
}
