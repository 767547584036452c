import { Ecosystem, RiskState, type CheckResult, type Question, type Risk, type SupplyChain } from '@assay/contracts';
import { buildPackageIndex, verdictOf } from '@assay/domain';
import { assessed, type Assessed } from './assessments.ts';
import type { Dossier, Target } from './dossier.ts';
import type { Knowledge } from './knowledge.ts';
import { lookAlike } from './look-alike.ts';
import { resolve, type PackageTarget } from './resolve.ts';

/** Undefined when the dossier is not in memory. */
export type Lookup = (target: Target) => Dossier | undefined;

interface Judgement {
  risk: Assessed | undefined;
  supplyChain: SupplyChain | null;
  note: string | undefined;
}

const NO_SIGNALS = { nvd: () => undefined, exploited: () => false, epss: () => undefined };
const emptyDossier = (ecosystem: Ecosystem): Dossier => ({
  index: buildPackageIndex(ecosystem, [], NO_SIGNALS),
  incidents: undefined,
  bytes: 0,
});
/** For popular packages against which there is nothing. */
const CLEAN = { npm: emptyDossier('npm'), pypi: emptyDossier('pypi') };

function judge({ index, incidents }: Dossier, [, version, , includeCves]: Question, servedSince: string): Judgement {
  const supplyChain = incidents?.supplyChain(version, servedSince) ?? null;
  const compromised = supplyChain?.compromised ?? false;
  let location = index.locate(version);
  // When every version is malware, it does not matter that this one cannot be read.
  if (!location.timeline && compromised) location = CLEAN.npm.index.locate('0.0.0');
  if (!location.timeline) return { risk: undefined, supplyChain: null, note: location.note };
  const risk = assessed(location.timeline, location.segment, incidents, compromised, includeCves);
  return { risk, supplyChain, note: location.note };
}

function severityOf({ risk, supplyChain }: Judgement): number {
  return supplyChain?.compromised
    ? RiskState.options.length + 1
    : risk
      ? RiskState.options.length - RiskState.options.indexOf(risk.state)
      : 0;
}

type Candidate = PackageTarget & { dossier: Dossier };

/** The registry where an incident lists this very version, else the more popular, else the one with the worse news. */
function choose(candidates: Candidate[], question: Question): Candidate | undefined {
  const [first, second] = candidates;
  if (!first || !second) return first;
  const listing = candidates.find(({ dossier }) => dossier.incidents?.lists(question[1]));
  if (listing || first.obscurity !== second.obscurity) return listing ?? first;
  const severity = ({ dossier }: Candidate) => severityOf(judge(dossier, question, ''));
  return severity(second) > severity(first) ? second : first;
}

/** A result as JSON, or undefined when it needs a dossier that `lookup` does not have. */
export function answer(question: Question, knowledge: Knowledge, lookup: Lookup): string | undefined {
  const [name, version, scope] = question;
  const { dataset } = knowledge;
  const { product, packages } = resolve(question, knowledge);

  let dossier: Dossier | undefined;
  let chosen: Candidate | undefined;
  if (product) {
    dossier = product.hasData ? lookup(product.target) : undefined;
    if (product.hasData && !dossier) return undefined;
  } else {
    const candidates = packages.map((target) => ({
      ...target,
      dossier: target.flags ? lookup(target) : CLEAN[target.ecosystem],
    }));
    if (!candidates.every((candidate): candidate is Candidate => candidate.dossier !== undefined)) return undefined;
    chosen = choose(candidates, question);
    dossier = chosen?.monitored ? chosen.dossier : undefined;
  }

  const {
    risk,
    supplyChain = null,
    note,
  } = dossier ? judge(dossier, question, dataset.servedSince) : ({} as Partial<Judgement>);
  const ecosystem = chosen?.ecosystem ?? (scope === 'product' ? null : scope);
  const typosquat = product || scope === 'product' ? null : lookAlike(name, ecosystem, chosen, knowledge.references);
  const result: Omit<CheckResult, keyof Risk> = {
    supported: risk !== undefined,
    product: name,
    version,
    verdict: verdictOf({
      state: risk?.state,
      compromised: supplyChain?.compromised ?? false,
      typosquat: typosquat !== null,
      sample: dataset.starter,
    }),
    reason: risk ? undefined : dossier ? 'unrecognized_version' : 'unknown_product',
    note,
    ecosystem,
    also_in: packages.map((target) => target.ecosystem).filter((other) => other !== ecosystem),
    last_updated: risk && dataset.lastUpdated,
    supply_chain: supplyChain,
    supply_chain_monitored: chosen?.monitored ?? false,
    typosquat,
    dataset: dataset.starter ? 'starter' : undefined,
  };
  const json = JSON.stringify(result);
  return risk ? `${json.slice(0, -1)},${risk.json}}` : json;
}
