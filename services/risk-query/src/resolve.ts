import { EcosystemId } from '@assay/api';
import type { CheckTuple } from '@assay/contracts';
import { canonicalName, findProduct } from '@assay/domain';
import { productKey, type Target } from './dossier.ts';
import type { Knowledge } from './knowledge.ts';

export type PackageTarget = Extract<Target, { ecosystem: EcosystemId }> & {
  /** Which kinds of data it has. 0 for none. */
  flags: number;
  monitored: boolean;
  /** Its place on the popularity list, from 0 for the first to 1 for the last. Infinity when it is not on it. */
  obscurity: number;
};

export interface Resolution {
  /** Set when the name is a product's, even one without data: `redis` never silently means the client library. */
  product: { target: Target; hasData: boolean } | undefined;
  /** The registries that know the name, the more popular first. */
  packages: PackageTarget[];
}

function packageIn(ecosystem: EcosystemId, typed: string, knowledge: Knowledge): PackageTarget | undefined {
  const { subjects, references, dataset } = knowledge;
  const name = canonicalName(ecosystem, typed);
  const key = `${ecosystem}:${name}`;
  const flags = subjects.get(key) ?? 0;
  const popular = references.popular[ecosystem];
  const rank = popular.get(name);
  if (flags === 0 && rank === undefined) {
    // Some SBOM generators write every name in lower case, so that `JSONStream` arrives as `jsonstream`.
    const spelling =
      ecosystem === 'npm' && !references.exists('npm', name) ? references.npmSpellings.get(name) : undefined;
    return spelling === undefined ? undefined : packageIn(ecosystem, spelling, knowledge);
  }
  const monitored = flags !== 0 || dataset.advisoriesLoaded[ecosystem];
  return { key, ecosystem, name, flags, monitored, obscurity: rank === undefined ? Infinity : rank / popular.size };
}

export function resolve([name, , scope]: CheckTuple, knowledge: Knowledge): Resolution {
  const product = scope === null || scope === 'product' ? findProduct(name) : undefined;
  const packages: PackageTarget[] = [];
  for (const ecosystem of EcosystemId.options) {
    const found = scope === null || scope === ecosystem ? packageIn(ecosystem, name, knowledge) : undefined;
    if (found) packages[packages[0] && found.obscurity < packages[0].obscurity ? 'unshift' : 'push'](found);
  }
  return {
    product: product && {
      target: { key: productKey(product.slug), product },
      hasData: product.subjects.some((subject) => knowledge.subjects.has(subject)),
    },
    packages,
  };
}
