import type { EcosystemId } from '@assay/api';
import type { CheckTuple } from '@assay/contracts';
import { buildPackageIndex } from '@assay/domain';
import type { Dossier, Target } from './dossier.ts';
import type { Knowledge } from './knowledge.ts';
import { lookAlike } from './look-alike.ts';
import { resolve, type PackageTarget } from './resolve.ts';
import { HAS_INCIDENTS } from './store/reads.ts';

/** Undefined when the dossier is not in memory. */
type Lookup = (target: Target) => Dossier | undefined;

/** One thing that a name may mean, with the part of the result that does not depend on the version. */
export interface Reading {
  /** Undefined when it is not supported. */
  dossier: Dossier | undefined;
  obscurity: number;
  typosquat: boolean;
  /** Finding nothing means nothing: the data is the starter set, or lacks this registry's advisories. */
  incomplete: boolean;
  /** Fields of the result as JSON, without braces. */
  json: string;
}

/** What a name means. It has two readings when both registries know it, the more popular first. */
export type Plan = [Reading] | [Reading, Reading];

const NO_SIGNALS = { nvd: () => undefined, exploited: () => false, epss: () => undefined };
const emptyDossier = (ecosystem: EcosystemId): Dossier => ({
  index: buildPackageIndex(ecosystem, [], NO_SIGNALS),
  incidents: undefined,
  bytes: 0,
});
/** For popular packages against which there is nothing. */
export const CLEAN = { npm: emptyDossier('npm'), pypi: emptyDossier('pypi') };

const SHARED_JSON = new Map<string, string>();

/** Without a look-alike there are only a few different endings, and one copy of each stays in the CPU's cache. */
function shared(key: string, write: () => string): string {
  const json = SHARED_JSON.get(key) ?? write();
  SHARED_JSON.set(key, json);
  return json;
}

/** Undefined when it needs a dossier that `lookup` does not have. */
export function planFor(question: CheckTuple, knowledge: Knowledge, lookup: Lookup): Plan | undefined {
  const [name, , scope] = question;
  const known = knowledge.plans.get(scope, name);
  if (known) return known;
  const { product, packages } = resolve(question, knowledge);

  function reading(dossier: Dossier | undefined, chosen?: PackageTarget): Reading {
    const ecosystem = chosen?.ecosystem ?? (scope === 'product' ? null : scope);
    const typosquat = product || scope === 'product' ? null : lookAlike(name, ecosystem, chosen, knowledge.references);
    const also_in = packages.map((target) => target.ecosystem).filter((other) => other !== ecosystem);
    const dataset = knowledge.dataset.starter ? 'starter' : undefined;
    const incomplete =
      knowledge.dataset.starter ||
      (chosen?.flags === HAS_INCIDENTS && !knowledge.dataset.advisoriesLoaded[chosen.ecosystem]);
    const monitored = chosen?.monitored ?? false;
    const write = () =>
      JSON.stringify({ ecosystem, also_in, supply_chain_monitored: monitored, typosquat, dataset }).slice(1, -1);
    const json = typosquat ? write() : shared(`${ecosystem}${also_in[0]}${also_in[1]}${monitored}${dataset}`, write);
    return { dossier, obscurity: chosen?.obscurity ?? Infinity, typosquat: typosquat !== null, incomplete, json };
  }

  // Names that nobody knows are without number, so their plans are not kept.
  if (product ? !product.hasData : packages.length === 0) return [reading(undefined)];
  const dossiers = product
    ? [lookup(product.target)]
    : packages.map((target) => (target.flags ? lookup(target) : CLEAN[target.ecosystem]));
  if (dossiers.includes(undefined)) return undefined;
  const plan = (
    product
      ? [reading(dossiers[0])]
      : packages.map((target, at) => reading(target.monitored ? dossiers[at] : undefined, target))
  ) as Plan;
  knowledge.plans.set(scope, name, plan);
  return plan;
}
