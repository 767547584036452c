import { EcosystemId, type Typosquat } from '@assay/api';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { canonicalName } from '../names/packages.ts';
import { productsWithWord } from '../names/namesakes.ts';
import { findProduct, findProgram, productField, type Product } from '../names/products.ts';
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
  /** The other products with data that the name could mean. */
  suggestions: string[];
  /** A registry knows the name. */
  isPackage?: true;
  /** The slug, for a product. */
  product?: string;
  /**
   * Set for a product that only shares the bare name. A well-known one is in the tables of products and programs. One
   * with a longer name never answers, but it may be what NVD has renamed the product to.
   */
  namesake?: { product: Product; wellKnown: boolean; longerName: boolean };
}

interface KnownPackage {
  ecosystem: EcosystemId;
  subject: string;
  /** Undefined for a popular package against which nothing is recorded. */
  records: Records | undefined;
  rank: number;
}

const MAX_SUGGESTIONS = 10;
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

function packageCandidate(
  name: string,
  known: KnownPackage,
  all: KnownPackage[],
  suggestions: string[],
  catalog: Catalog,
): Candidate {
  const { ecosystem, subject, records, rank } = known;
  const advisoriesLoaded = catalog.dataset.advisoriesLoaded[ecosystem];
  // A popular package, or one with advisories and no incident, is a real one that people use.
  const established = rank !== Infinity || records === 'advisories';
  return {
    target: records || advisoriesLoaded ? { key: subject, ecosystem, popular: rank !== Infinity } : undefined,
    incomplete: catalog.dataset.starter || (records === 'incidents' && !advisoriesLoaded),
    ecosystem,
    alsoIn: all.filter((other) => other !== known).map((other) => other.ecosystem),
    rank,
    lookAlike: established ? null : findLookAlike(name, [ecosystem], catalog, records === 'incidents'),
    suggestions,
    isPackage: true,
  };
}

const hasData = ({ subjects }: Product, catalog: Catalog) => subjects.some((subject) => catalog.subjects.has(subject));

function productCandidate(product: Product, catalog: Catalog): Candidate {
  return {
    target: hasData(product, catalog) ? { key: productKey(product.slug), product } : undefined,
    incomplete: catalog.dataset.starter,
    ecosystem: null,
    alsoIn: [],
    rank: Infinity,
    lookAlike: null,
    suggestions: [],
    product: product.slug,
  };
}

const slugsWithData = (products: Product[], catalog: Catalog) =>
  [...new Set(products)]
    .filter((product) => hasData(product, catalog))
    .slice(0, MAX_SUGGESTIONS)
    .map(({ slug }) => slug);

/** A product by its slug or its `vendor:product`. It wins even without data: `redis` never silently means the client. */
function resolveProduct(product: Product, packages: KnownPackage[], catalog: Catalog): Candidate {
  const candidate = productCandidate(product, catalog);
  const otherVendors = candidate.target ? [] : catalog.productNames.namesakes(productField(product.slug));
  return {
    ...candidate,
    alsoIn: packages.map(({ ecosystem }) => ecosystem),
    suggestions: product.slug.includes(':') && !findProgram(product.name) ? slugsWithData(otherVendors, catalog) : [],
  };
}

/**
 * The first stage of a check: what a name may mean. The packages come first, the most popular of them first, or else
 * one candidate that stands for the name as it was given. The namesakes follow.
 */
export function resolve({ name, scope }: Pick<CheckRequest, 'name' | 'scope'>, catalog: Catalog): Candidate[] {
  const ecosystems = scope === null ? BARE_NAME_ECOSYSTEMS : scope === 'product' ? [] : [scope];
  const packages = ecosystems
    .map((ecosystem) => findPackage(ecosystem, name, catalog))
    .filter((known) => known !== undefined)
    .sort((a, b) => (a.rank === b.rank ? 0 : a.rank - b.rank));
  const product = scope === null || scope === 'product' ? findProduct(name) : undefined;
  if (product) return [resolveProduct(product, packages, catalog)];

  const exact = scope === null ? catalog.productNames.namesakes(name) : [];
  const isOpen = exact.length > 0 && packages.length === 0 && !findProgram(name);
  const products = isOpen
    ? [...new Set([...exact, ...exact.flatMap((other) => catalog.productNames.longerNames(other))])]
    : exact;
  const related = scope === null && packages.length === 0 ? productsWithWord(name) : [];
  const suggestions = products.length + related.length > 0 ? slugsWithData([...products, ...related], catalog) : [];
  const namesakes = products.map((other): Candidate => ({
    ...productCandidate(other, catalog),
    suggestions: suggestions.filter((slug) => slug !== other.slug),
    namesake: { product: other, wellKnown: other === findProgram(name), longerName: !exact.includes(other) },
  }));
  if (packages.length > 0)
    return [...packages.map((known) => packageCandidate(name, known, packages, suggestions, catalog)), ...namesakes];

  const unknown: Candidate = {
    target: undefined,
    incomplete: catalog.dataset.starter,
    ecosystem: scope === 'product' ? null : scope,
    alsoIn: [],
    rank: Infinity,
    lookAlike: findLookAlike(name, ecosystems, catalog),
    suggestions,
  };
  return [unknown, ...namesakes];
}
