import type { CheckResult } from '@assay/api';
import type { assess, Finding } from '../risk/assess.ts';
import { advisoryDetails, cveDetails } from '../risk/details.ts';
import { joinNotes } from '../risk/version-index.ts';
import { isPrinted } from '../versions/printed.ts';
import { chooseProduct, chooseRegistry, findRivals, type Evaluate, type LoadedCandidate } from './choose.ts';
import { evaluate } from './evaluate.ts';
import { judge } from './judge.ts';
import { BEHIND_NOTE, noteFor } from './notes.ts';
import type { CheckRequest } from './request.ts';
import { toResult, type Provenance } from './result.ts';

export interface CheckContext {
  dataset: Provenance;
  now: Date;
  /** Compromise events may be missing from the data, so no version can be cleared. */
  behind?: boolean;
  assessSegment?: typeof assess;
}

/** The candidate that answers, and its evaluation in the light of the others. */
export function settle({ version, scope }: CheckRequest, candidates: LoadedCandidate[], evaluateOne: Evaluate) {
  const split = candidates.findIndex(({ candidate }) => candidate.namesake);
  const named = chooseRegistry(split < 0 ? candidates : candidates.slice(0, split), version, evaluateOne);
  const evaluation = evaluateOne(named);
  // No package has a program's output as its version, so with that the name means the program.
  const meansProgram = evaluation.coverage === 'none' && scope === null && isPrinted(version);
  if (meansProgram && !named.candidate.isPackage) evaluation.lookAlike = null;
  if (split < 0) return { candidate: named.candidate, evaluation };

  const namesakes = candidates.slice(split);
  const product = chooseProduct(namesakes);
  const takesName = !named.candidate.isPackage || (meansProgram && product?.candidate.namesake?.wellKnown);
  const chosen = (takesName ? product : undefined) ?? named;
  const isCertain = meansProgram && chosen.candidate.namesake?.wellKnown;
  const rivals = isCertain ? [] : findRivals(chosen, namesakes, version, evaluateOne);
  return {
    candidate: chosen.candidate,
    evaluation: { ...(chosen === named ? evaluation : evaluateOne(chosen)), rivals },
  };
}

/** A result that lacks what `include=cves` adds, and the findings from which that is made. */
export interface Checked {
  result: CheckResult;
  findings: () => Finding[];
  /** The ids of the malware records that name the version. */
  records?: string[];
}

const NO_FINDINGS = () => [];

/** Takes what `resolve` found, in its order, through `evaluate` and `judge`. */
export function checkBriefly(request: CheckRequest, candidates: LoadedCandidate[], context: CheckContext): Checked {
  const { candidate, evaluation } = settle(request, candidates, (loaded) =>
    evaluate(loaded.candidate, request.version, loaded.data, context.assessSegment),
  );
  const { verdict, rule } = judge(evaluation);
  const note = noteFor(request, candidate, evaluation, rule, context.dataset.starter);
  const outcome =
    verdict === 'allow' && context.behind
      ? { verdict: 'unknown' as const, note: joinNotes(note, BEHIND_NOTE) }
      : { verdict, note };
  return {
    result: toResult(request, candidate, evaluation, outcome, context.dataset, context.now),
    findings: evaluation.coverage === 'none' ? NO_FINDINGS : evaluation.assessment.findings,
    records: evaluation.records,
  };
}

/** The API's whole result. */
export function check(request: CheckRequest, candidates: LoadedCandidate[], context: CheckContext): CheckResult {
  const { result, findings } = checkBriefly(request, candidates, context);
  if (!request.includeCves || !result.supported) return result;
  const found = findings();
  return { ...result, cves: cveDetails(found), advisories: advisoryDetails(found) };
}
