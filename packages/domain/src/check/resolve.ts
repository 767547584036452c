import { EcosystemId, type Typosquat } from '@assay/api';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { canonicalName } from '../names/packages.ts';
import { findProduct } from '../names/products.ts';
import type { Catalog, Records } from './catalog.ts';
import { productKey, type Target } from './package-data.ts';

export interface CheckRequest {
  name: string;
  version: string;
  /** Where to look: in one registry, among products, or (null) wherever a bare name is answered. */
  scope: EcosystemId | 'product' | null;
  includeCves: boolean;
}

/** One thing that a name may mean. Nothing in it depends on the version. */
export interface Candidate {
  /** Undefined when Assay has no data from which to answer for the name. */
  target: Target | undefined;
  /** The data is incomplete, so no match does not mean safe. */
  incomplete: boolean;
  /** Null for a product, and for a bare name that no registry knows. */
  ecosystem: EcosystemId | null;
  /** The other registries that know the name. */
  alsoIn: EcosystemId[];
  /** From 0 for the registry's most popular package to 1 for the last on its list. Infinity when it is not listed. */
  rank: number;
  lookAlike: Typosquat | null;
}

interface KnownPackage {
  ecosystem: EcosystemId;
  subject: string;
  /** Undefined for a popular package against which nothing is recorded. */
  records: Records | undefined;
  rank: number;
}

const BARE_NAME_ECOSYSTEMS = EcosystemId.options.filter((id) => ECOSYSTEMS[id].answersBareNames);

function findPackage(ecosystem: EcosystemId, typed: string, catalog: Catalog): KnownPackage | undefined {
  const registry = catalog.registries[ecosystem];
  const name = canonicalName(ecosystem, typed);
  const subject = `${ecosystem}:${name}`;
  const records = catalog.subjects.get(subject);
  const position = registry.popular.get(name);
  if (records || position !== undefined)
    return { ecosystem, subject, records, rank: position === undefined ? Infinity : position / registry.popular.size };

  // Some SBOM generators write every name in lower case, so that `JSONStream` arrives as `jsonstream`.
  const capitalised = registry.capitalised.get(name);
  return capitalised === undefined || registry.exists(name) ? undefined : findPackage(ecosystem, capitalised, catalog);
}

/** The popular package that a name imitates, from the registry where the resemblance is strongest. */
function findLookAlike(name: string, ecosystems: EcosystemId[], catalog: Catalog, knownMalware = false) {
  let best: Typosquat | null = null;
  for (const ecosystem of ecosystems) {
    const registry = catalog.registries[ecosystem];
    const canonical = canonicalName(ecosystem, name);
    const found = registry.lookAlikes?.inspect(canonical, { exists: registry.exists(canonical), knownMalware });
    if (found && (!best || found.confidence > best.confidence)) best = found;
  }
  return best;
}

function packageCandidate(name: string, known: KnownPackage, all: KnownPackage[], catalog: Catalog): Candidate {
  const { ecosystem, subject, records, rank } = known;
  const advisoriesLoaded = catalog.dataset.advisoriesLoaded[ecosystem];
  // A popular package, or one with advisories and no incident, is a real one that people use.
  const established = rank !== Infinity || records === 'advisories';
  return {
    target: records || advisoriesLoaded ? { key: subject, ecosystem } : undefined,
    incomplete: catalog.dataset.starter || (records === 'incidents' && !advisoriesLoaded),
    ecosystem,
    alsoIn: all.filter((other) => other !== known).map((other) => other.ecosystem),
    rank,
    lookAlike: established ? null : findLookAlike(name, [ecosystem], catalog, records === 'incidents'),
  };
}

/** The first stage of a check: what a name may mean, the most popular package first. There is always one. */
export function resolve({ name, scope }: Pick<CheckRequest, 'name' | 'scope'>, catalog: Catalog): Candidate[] {
  const ecosystems = scope === null ? BARE_NAME_ECOSYSTEMS : scope === 'product' ? [] : [scope];
  const packages = ecosystems
    .map((ecosystem) => findPackage(ecosystem, name, catalog))
    .filter((known) => known !== undefined)
    .sort((a, b) => (a.rank === b.rank ? 0 : a.rank - b.rank));
  const product = scope === null || scope === 'product' ? findProduct(name) : undefined;

  // A product wins even when it has no data: `redis` never silently means the client library.
  if (!product && packages.length > 0) return packages.map((known) => packageCandidate(name, known, packages, catalog));
  const hasData = product?.subjects.some((subject) => catalog.subjects.has(subject));
  return [
    {
      target: product && hasData ? { key: productKey(product.slug), product } : undefined,
      incomplete: catalog.dataset.starter,
      ecosystem: scope === 'product' ? null : scope,
      alsoIn: packages.map(({ ecosystem }) => ecosystem),
      rank: Infinity,
      lookAlike: product ? null : findLookAlike(name, ecosystems, catalog),
    },
  ];
}
