import { RiskState, type SupplyChain } from '@assay/api';
import type { CheckTuple } from '@assay/contracts';
import { verdictOf } from '@assay/domain';
import { assessed, type Assessed } from './assessments.ts';
import type { Dataset } from './dataset.ts';
import { CLEAN, type Plan, type Reading } from './plan.ts';
import { quoted } from './replies.ts';

interface Judgement {
  risk: Assessed | undefined;
  supplyChain: SupplyChain | null;
  note: string | undefined;
}

function judge({ dossier }: Reading, [, version, , includeCves]: CheckTuple, servedSince: string): Judgement {
  if (!dossier) return { risk: undefined, supplyChain: null, note: undefined };
  const supplyChain = dossier.incidents?.supplyChain(version, servedSince) ?? null;
  const compromised = supplyChain?.compromised ?? false;
  let location = dossier.index.locate(version);
  // When every version is malware, it does not matter that this one cannot be read.
  if (!location.timeline && compromised) location = CLEAN.npm.index.locate('0.0.0');
  if (!location.timeline) return { risk: undefined, supplyChain: null, note: location.note };
  return {
    risk: assessed(location.timeline, location.segment, dossier.incidents, compromised, includeCves),
    supplyChain,
    note: location.note,
  };
}

/** The registry where an incident lists this very version, else the more popular, else the one with the worse news. */
function choose(plan: Plan, question: CheckTuple): Reading {
  if (plan.length === 1) return plan[0];
  const [first, second] = plan;
  const listing = plan.find(({ dossier }) => dossier?.incidents?.lists(question[1]));
  if (listing || first.obscurity !== second.obscurity) return listing ?? first;
  const mildness = (reading: Reading) => {
    const { risk, supplyChain } = judge(reading, question, '');
    return supplyChain?.compromised ? -1 : risk ? RiskState.options.indexOf(risk.state) : Infinity;
  };
  return mildness(second) < mildness(first) ? second : first;
}

/** A CheckResult as JSON. It is joined from parts that are serialised already, since that is most of a check's cost. */
export function answer(question: CheckTuple, plan: Plan, dataset: Dataset): string {
  const reading = choose(plan, question);
  const { risk, supplyChain, note } = judge(reading, question, dataset.servedSince);
  const verdict = verdictOf({
    state: risk?.state,
    compromised: supplyChain?.compromised ?? false,
    typosquat: reading.typosquat,
    incomplete: reading.incomplete,
  });
  const finding = risk
    ? `${risk.json},"last_updated":"${dataset.lastUpdated}"`
    : `"reason":"${reading.dossier ? 'unrecognized_version' : 'unknown_product'}"`;
  return (
    `{"supported":${risk !== undefined},"product":${quoted(question[0])},"version":${quoted(question[1])},"verdict":"${verdict}",` +
    `${finding},${note === undefined ? '' : `"note":${JSON.stringify(note)},`}"supply_chain":${supplyChain && JSON.stringify(supplyChain)},${reading.json}}`
  );
}
