import { RiskState, type Verdict } from '@assay/api';
import { worstState, type Finding } from '../risk/assess.ts';
import { isKnownAs } from '../risk/vulnerability.ts';
import type { Evaluation } from './evaluate.ts';

export interface Policy {
  /** A finding of this risk state or worse blocks. A milder one warns. */
  blockFrom: Exclude<RiskState, 'none'>;
  /** Vulnerabilities that are accepted until a time, each by any of its ids. Malware cannot be accepted. */
  exceptions: { id: string; expires: Date }[];
}

/** The API judges every account's checks by this one policy. */
export const API_POLICY: Policy = { blockFrom: 'high', exceptions: [] };

/** Each rule and its verdict, in the order in which they are tried. */
const VERDICTS = {
  malware: 'block',
  severe_finding: 'block',
  dropped_claim: 'warn',
  malware_name: 'warn',
  look_alike: 'warn',
  mild_finding: 'warn',
  unconfirmed_exploited: 'warn',
  not_covered: 'unknown',
  ambiguous_name: 'unknown',
  clear: 'allow',
} as const satisfies Record<string, Verdict>;

export interface Judgement {
  verdict: Verdict;
  /** The rule that set the verdict. */
  rule: keyof typeof VERDICTS;
  /** The findings that an exception covers. They do not count towards the verdict. */
  accepted: Finding[];
}

function ruleFor(evaluation: Evaluation, state: RiskState, policy: Policy): Judgement['rule'] {
  if (evaluation.incident?.compromised) return 'malware';
  if (RiskState.options.indexOf(state) <= RiskState.options.indexOf(policy.blockFrom)) return 'severe_finding';
  if (evaluation.droppedBy?.length) return 'dropped_claim';
  if (evaluation.onlyMalware) return 'malware_name';
  if (evaluation.lookAlike) return 'look_alike';
  if (state !== 'none') return 'mild_finding';
  if (evaluation.coverage === 'none') return 'not_covered';
  if (evaluation.assessment.unconfirmedExploited.length > 0) return 'unconfirmed_exploited';
  if (evaluation.coverage === 'partial') return 'not_covered';
  return evaluation.rivals?.length ? 'ambiguous_name' : 'clear';
}

/** The worst risk state among the findings that no exception covers, and the findings that one does cover. */
function applyExceptions(evaluation: Evaluation, policy: Policy, now: Date): { state: RiskState; accepted: Finding[] } {
  if (evaluation.coverage === 'none') return { state: 'none', accepted: [] };
  const { findings, risk } = evaluation.assessment;
  const inForce = policy.exceptions.filter(({ expires }) => now < expires);
  if (inForce.length === 0) return { state: risk.risk_state, accepted: [] };
  const isAccepted = ({ vulnerability }: Finding) => inForce.some(({ id }) => isKnownAs(vulnerability, id));
  return {
    state: worstState(findings.filter((finding) => !isAccepted(finding))),
    accepted: findings.filter(isAccepted),
  };
}

/** The third stage of a check: the verdict under a policy. */
export function judge(evaluation: Evaluation, policy: Policy, now: Date): Judgement {
  const { state, accepted } = applyExceptions(evaluation, policy, now);
  const rule = ruleFor(evaluation, state, policy);
  return { verdict: VERDICTS[rule], rule, accepted };
}
