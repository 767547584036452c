import type { RiskState, Verdict } from '@assay/api';
import type { Evaluation } from './evaluate.ts';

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
}

export const blocks = (state: RiskState) => state === 'critical' || state === 'high';

function ruleFor(evaluation: Evaluation): Judgement['rule'] {
  const state = evaluation.coverage === 'none' ? 'none' : evaluation.assessment.risk.risk_state;
  if (evaluation.incident?.compromised) return 'malware';
  if (blocks(state)) return 'severe_finding';
  if (evaluation.droppedBy?.length) return 'dropped_claim';
  if (evaluation.onlyMalware) return 'malware_name';
  if (evaluation.lookAlike) return 'look_alike';
  if (state !== 'none') return 'mild_finding';
  if (evaluation.coverage === 'none') return 'not_covered';
  if (evaluation.assessment.unconfirmedExploited.length > 0) return 'unconfirmed_exploited';
  if (evaluation.coverage === 'partial') return 'not_covered';
  return evaluation.rivals?.length ? 'ambiguous_name' : 'clear';
}

/** The third stage of a check: the verdict, which is the same for every account. A team's own policy is applied to results. */
export function judge(evaluation: Evaluation): Judgement {
  const rule = ruleFor(evaluation);
  return { verdict: VERDICTS[rule], rule };
}
