import type { CheckResult, RiskState, Verdict } from '@assay/api';
import { capitalized, count } from '../lib/format.ts';
import { Badge, type Tone } from './basics.tsx';

/** Worst first. */
export const VERDICTS: Record<Verdict, { label: string; tone: Tone }> = {
  block: { label: 'Block', tone: 'bad' },
  warn: { label: 'Warn', tone: 'warn' },
  unknown: { label: 'Unknown', tone: 'plain' },
  allow: { label: 'Allow', tone: 'good' },
};

export const VerdictBadge = ({ verdict }: { verdict: Verdict }) => (
  <Badge tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].label}</Badge>
);

/** Worst first. */
export const RISK_TONES: Record<RiskState, Tone> = {
  critical: 'bad',
  high: 'bad',
  elevated: 'warn',
  low: 'warn',
  none: 'good',
};

/** The reasons for a verdict, in a line. */
export function summaryOf(result: CheckResult): string {
  const flaws = (result.cve_ids?.length ?? 0) + (result.advisory_ids?.length ?? 0);
  const known = `${count(flaws)} known ${flaws === 1 ? 'vulnerability' : 'vulnerabilities'}`;
  const reasons = [
    result.supply_chain?.compromised && 'This version is malicious.',
    flaws > 0 && `${capitalized(result.risk_state ?? '')} risk, from ${known}.`,
    result.actively_exploited && 'Exploited in the wild.',
    result.typosquat && `The name looks like “${result.typosquat.resembles}”.`,
    result.reason === 'unrecognized_version' && 'This version cannot be compared, so its risk is unknown.',
    result.reason === 'unknown_release' && 'Its release is missing or not covered, so its risk is unknown.',
    result.reason === 'unknown_product' && 'This name is not covered, so its risk is unknown.',
  ].filter(Boolean);
  if (reasons.length > 0) return reasons.join(' ');
  // The note, which is shown below, gives the reason.
  if (result.verdict !== 'allow' && !result.dataset) return 'No finding matches, but this version cannot be cleared.';
  return result.dataset
    ? 'Nothing found in the sample data.'
    : 'No known vulnerability or malware affects this version.';
}
