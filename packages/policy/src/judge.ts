import { RiskState, Verdict, type CheckResult } from '@assay/api';
import { isAbout, isInForce } from './exceptions.ts';
import { findingsOf, type Finding } from './findings.ts';
import type { Checked } from './package.ts';
import type { Policy } from './policy.ts';
import { ruleFor, VERDICTS, type Rule } from './rules.ts';

export type Acceptance =
  { by: 'exception'; reason: string; expires: string } | { by: 'vex'; reason: string; file: string };

export interface JudgedFinding extends Finding {
  /** What it would cause if it were not accepted. */
  verdict: 'block' | 'warn';
  rule: Rule;
  accepted?: Acceptance;
  /** When an exception for it ran out. */
  expired?: string;
  in_baseline?: true;
}

export interface Judgement {
  verdict: Verdict;
  /** The rule of the worst finding that is not accepted. */
  rule?: Rule;
  /** Worst first, the accepted ones too. */
  findings: JudgedFinding[];
}

/** Sorts by a list of numbers, of which the first that differs decides. */
export const byRank =
  <Item>(rankOf: (item: Item) => number[]) =>
  (a: Item, b: Item) => {
    const theirs = rankOf(b);
    return rankOf(a).reduce((order, value, at) => order || value - (theirs[at] ?? 0), 0);
  };

/** Lower is worse. */
export const rankOf = (finding: JudgedFinding) => [
  Number(finding.accepted !== undefined),
  Verdict.options.indexOf(finding.verdict),
  Number(finding.kind !== 'malware'),
  Number(!finding.actively_exploited),
  -(finding.cvss_score ?? 0),
  RiskState.options.indexOf(finding.risk_state),
  -(finding.epss_score ?? 0),
];

/** Each finding once, as it stands where it is worst. Worst first. */
export function worstOfEach(findings: JudgedFinding[]): JudgedFinding[] {
  const seen = new Set<string>();
  return findings.toSorted(byRank(rankOf)).filter(({ id }) => !seen.has(id) && seen.add(id));
}

/** Accepting every finding does not make up for missing data, of which a result tells in `dataset` and `note`. */
function withoutFindings(result: CheckResult, hadFindings: boolean): Verdict {
  if (!hadFindings) return result.verdict;
  return !result.supported || result.dataset || result.note ? 'unknown' : 'allow';
}

export function judgementOf(result: CheckResult | null, judged: JudgedFinding[]): Judgement {
  const findings = judged.toSorted(byRank(rankOf));
  const [worst] = findings;
  if (worst && !worst.accepted) return { verdict: worst.verdict, rule: worst.rule, findings };
  return { verdict: result ? withoutFindings(result, worst !== undefined) : 'unknown', findings };
}

/** A package's verdict under a team's policy. `byVex` may accept a vulnerability that no exception does. */
export function judge(
  checked: Checked,
  policy: Policy,
  now: Date,
  byVex?: (finding: Finding) => Acceptance | undefined,
): Judgement {
  const judged = (checked.result ? findingsOf(checked.result) : []).map((finding): JudgedFinding => {
    const rule = ruleFor(finding, checked.development ?? false, policy);
    const exceptions = policy.exceptions.filter((exception) => isAbout(exception, finding, checked));
    const holding = exceptions.find((exception) => isInForce(exception, now));
    const accepted: Acceptance | undefined = holding
      ? { by: 'exception', reason: holding.reason, expires: holding.expires }
      : finding.kind === 'vulnerability'
        ? byVex?.(finding)
        : undefined;
    return {
      ...finding,
      verdict: VERDICTS[rule],
      rule,
      accepted,
      expired: accepted ? undefined : exceptions[0]?.expires,
    };
  });
  return judgementOf(checked.result, judged);
}
