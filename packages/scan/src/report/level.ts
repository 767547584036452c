// What `--fail-on` fails on.
import { Verdict, type RiskState } from '@assay/api';
import { isAtLeast, type JudgedFinding, type Judgement } from '@assay/policy';

export const FINDINGS_EXIT = 1;

export const LEVELS = ['block', 'warn', 'unknown', 'critical', 'high', 'elevated', 'low', 'never'] as const;
export type Level = (typeof LEVELS)[number];

const VERDICTS: readonly string[] = Verdict.options;

export const isOpen = ({ accepted, in_baseline }: JudgedFinding) => !accepted && !in_baseline;

/** A verdict level fails on that verdict and worse. A risk level fails on that state and worse, and on malware. */
export function findingFails(finding: JudgedFinding, level: Level): boolean {
  if (level === 'never' || !isOpen(finding)) return false;
  if (VERDICTS.includes(level)) return VERDICTS.indexOf(finding.verdict) <= VERDICTS.indexOf(level);
  return finding.kind === 'malware' || isAtLeast(finding.risk_state, level as RiskState);
}

export const fails = ({ verdict, findings, in_baseline }: Judgement & { in_baseline?: true }, level: Level) =>
  findings.some((finding) => findingFails(finding, level)) ||
  (level === 'unknown' && verdict === 'unknown' && !in_baseline);
