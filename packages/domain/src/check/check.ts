import { RiskState, type CheckResult } from '@assay/api';
import type { assess } from '../risk/assess.ts';
import { evaluate, type Evaluation } from './evaluate.ts';
import { API_POLICY, judge } from './judge.ts';
import type { PackageData } from './package-data.ts';
import type { Candidate, CheckRequest } from './resolve.ts';
import { toResult, type Provenance } from './result.ts';

/** A candidate and its target's data, which is undefined when it has no target. */
export interface LoadedCandidate {
  candidate: Candidate;
  data: PackageData | undefined;
}

export interface CheckContext {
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
function choose(candidates: LoadedCandidate[], version: string, { assessSegment }: CheckContext): LoadedCandidate {
  const listing = candidates.length > 1 && candidates.find(({ data }) => data?.incidents?.lists(version));
  if (listing) return listing;
  const mildnessOf = ({ candidate, data }: LoadedCandidate) =>
    mildness(evaluate(candidate, version, data, assessSegment));
  return candidates.reduce((best, next) =>
    next.candidate.rank === best.candidate.rank && mildnessOf(next) < mildnessOf(best) ? next : best,
  );
}

/** Takes what `resolve` found, in its order, through `evaluate` and `judge` to the API's result. */
export function check(request: CheckRequest, candidates: LoadedCandidate[], context: CheckContext): CheckResult {
  const { candidate, data } = choose(candidates, request.version, context);
  const evaluation = evaluate(candidate, request.version, data, context.assessSegment);
  const { verdict } = judge(evaluation, API_POLICY, context.now);
  return toResult(request, candidate, evaluation, verdict, context.dataset);
}
