// Which rule of a policy decides on a finding.
import { RiskState, type Severity } from '@assay/api';
import { isMinor, type Finding } from './findings.ts';
import type { Policy } from './policy.ts';

export const VERDICTS = {
  malware: 'block',
  kev: 'block',
  risk_state: 'block',
  cvss: 'block',
  cvss_with_epss: 'block',
  development: 'warn',
  unfixed: 'warn',
  below_threshold: 'warn',
  look_alike: 'warn',
  doubtful: 'warn',
} as const;
export type Rule = keyof typeof VERDICTS;

type Thresholds<Preset> = Extract<Policy, { preset: Preset }>['thresholds'];

/** An advisory that has only a label counts as the lowest score of that label. */
const LOWEST_SCORE: Record<Severity, number> = { critical: 9, high: 7, medium: 4, low: 0.1 };

export const isAtLeast = (state: RiskState, threshold: RiskState) =>
  RiskState.options.indexOf(state) <= RiskState.options.indexOf(threshold);

function bySeverity(finding: Finding, development: boolean, thresholds: Thresholds<'severity'>): Rule {
  const { actively_exploited, cvss_score, severity, epss_score, fixed_version, risk_state } = finding;
  if (actively_exploited && thresholds.kev) return 'kev';
  // A server that sends no scores cannot clear what the API itself would block.
  if (cvss_score === undefined) return isAtLeast(risk_state, 'high') ? 'risk_state' : 'below_threshold';

  const score = cvss_score ?? (severity ? LOWEST_SCORE[severity] : 0);
  const isLikely = score >= thresholds.cvss_with_epss && (epss_score ?? 0) >= thresholds.epss;
  if (isMinor(finding) || (score < thresholds.cvss && !isLikely)) return 'below_threshold';
  if (development && !thresholds.development) return 'development';
  if (fixed_version === null && !thresholds.unfixed) return 'unfixed';
  return score >= thresholds.cvss ? 'cvss' : 'cvss_with_epss';
}

export function ruleFor(finding: Finding, development: boolean, policy: Policy): Rule {
  if (finding.kind !== 'vulnerability') return finding.kind;
  if (policy.preset === 'severity') return bySeverity(finding, development, policy.thresholds);
  if (!isAtLeast(finding.risk_state, policy.thresholds.risk_state)) return 'below_threshold';
  return finding.actively_exploited ? 'kev' : 'risk_state';
}

/** A rule in words, with the policy's own thresholds. */
export function describeRule(rule: Rule, { thresholds }: Policy): string {
  const { risk_state, cvss, cvss_with_epss, epss }: Partial<Thresholds<'exposure'> & Thresholds<'severity'>> =
    thresholds;
  return {
    malware: 'malware',
    kev: 'exploited in the wild (KEV)',
    risk_state: `risk state ${risk_state ?? 'high'} or worse`,
    cvss: `CVSS ${cvss} or more`,
    cvss_with_epss: `CVSS ${cvss_with_epss} or more with EPSS ${epss} or more`,
    development: 'only in development',
    unfixed: 'no fix yet',
    below_threshold: 'below the thresholds',
    look_alike: 'a look-alike name',
    doubtful: 'doubtful',
  }[rule];
}
