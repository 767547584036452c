import { EcosystemId, isBaseEcosystem } from '@assay/api';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { productsWithWord } from '../names/namesakes.ts';
import { findProduct, findProgram, productField, type Product } from '../names/products.ts';
import { NO_DATA, type Candidate } from './candidate.ts';
import type { Catalog } from './catalog.ts';
import { notLoaded } from './notes.ts';
import { productKey } from './package-data.ts';
import type { CheckRequest } from './request.ts';
import { findLookAlike, findPackage, packageCandidate, type KnownPackage } from './resolve-package.ts';
import { resolvePurl } from './resolve-purl.ts';

const MAX_SUGGESTIONS = 10;
const BARE_NAME_ECOSYSTEMS = EcosystemId.options.filter((id) => ECOSYSTEMS[id].answersBareNames);

const hasData = ({ subjects }: Product, catalog: Catalog) => subjects.some((subject) => catalog.subjects.has(subject));

function productCandidate(product: Product, catalog: Catalog): Candidate {
  const { starter, productsLoading } = catalog.dataset;
  return {
    ...NO_DATA,
    target: hasData(product, catalog) ? { key: productKey(product.slug), product } : undefined,
    incomplete: starter || productsLoading,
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
export function resolve(request: CheckRequest, catalog: Catalog): Candidate[] {
  if ('purl' in request) return [resolvePurl(request, catalog)];
  const { name, scope } = request;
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

  const isUnloaded =
    scope !== null && scope !== 'product' && !isBaseEcosystem(scope) && !catalog.dataset.advisoriesLoaded[scope];
  const unknown: Candidate = {
    ...NO_DATA,
    incomplete: catalog.dataset.starter,
    ecosystem: scope === 'product' ? null : scope,
    gap: isUnloaded ? { note: notLoaded(scope) } : undefined,
    lookAlike: findLookAlike(name, ecosystems, catalog),
    suggestions,
  };
  return [unknown, ...namesakes];
}
