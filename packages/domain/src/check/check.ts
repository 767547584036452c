import { RiskState, type CheckResult } from '@assay/api';
import type { assess } from '../risk/assess.ts';
import { evaluate, type Evaluation } from './evaluate.ts';
import { API_POLICY, judge } from './judge.ts';
import type { PackageData, Target } from './package-data.ts';
import type { Candidate, Candidates, CheckRequest } from './resolve.ts';
import { toResult, type Provenance } from './result.ts';

export interface CheckContext {
  dataOf: (target: Target) => PackageData;
  dataset: Provenance;
  now: Date;
  assessSegment?: typeof assess;
}

/** Lower is worse: malware, then each risk state, then no answer. */
function mildness(evaluation: Evaluation): number {
  if (evaluation.incident?.compromised) return -1;
  return evaluation.coverage === 'none' ? Infinity : RiskState.options.indexOf(evaluation.assessment.risk.risk_state);
}

/**
 * Which registry answers for a name that several know: one where an incident lists this very version, else the one
 * where the package is most popular, else the one with the worst evaluation.
 */
function choose(candidates: Candidates, version: string, { dataOf, assessSegment }: CheckContext): Candidate {
  if (candidates.length === 1) return candidates[0];
  const listing = candidates.find(({ target }) => target && dataOf(target).incidents?.lists(version));
  if (listing) return listing;
  const mildnessOf = (candidate: Candidate) =>
    mildness(evaluate(candidate, version, candidate.target && dataOf(candidate.target), assessSegment));
  return candidates
    .filter(({ rank }) => rank === candidates[0].rank)
    .reduce((worst, next) => (mildnessOf(next) < mildnessOf(worst) ? next : worst));
}

/** Takes a resolved name through `evaluate` and `judge` to the API's result. */
export function check(request: CheckRequest, candidates: Candidates, context: CheckContext): CheckResult {
  const candidate = choose(candidates, request.version, context);
  const data = candidate.target && context.dataOf(candidate.target);
  const evaluation = evaluate(candidate, request.version, data, context.assessSegment);
  const { verdict } = judge(evaluation, API_POLICY, context.now);
  return toResult(request, candidate, evaluation, verdict, context.dataset);
}
