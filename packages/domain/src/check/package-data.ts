import type { EcosystemId } from '@assay/api';
import type { Facts } from '@assay/contracts';
import type { Claim } from '../incidents/claim.ts';
import { compileIncidents, type Incidents } from '../incidents/supply-chain.ts';
import type { Product } from '../names/products.ts';
import { buildPackageIndex } from '../risk/package-index.ts';
import { buildProductIndex } from '../risk/product-index.ts';
import type { VersionIndex } from '../risk/version-index.ts';
import type { AffectedEntry, Signals } from '../risk/vulnerability.ts';

/** A product or a package. `key` is `product:` and the slug, or the package's subject. */
export type Target = { key: string; product: Product } | { key: string; ecosystem: EcosystemId };

export const productKey = (slug: string) => `product:${slug}`;
export const subjectsOf = (target: Target) => ('product' in target ? target.product.subjects : [target.key]);

/** The records that are stored under one subject. */
export interface SubjectRecords {
  entries: AffectedEntry[];
  claims: Claim[];
  /** NVD's facts for the CVEs that the entries name as aliases. */
  nvd: Facts[];
}

/** The advisories and incidents of one package or product, compiled for checking versions. */
export interface PackageData {
  index: VersionIndex;
  incidents: Incidents | undefined;
}

export function compilePackageData(
  target: Target,
  records: SubjectRecords[],
  { exploited, epss }: Omit<Signals, 'nvd'>,
): PackageData {
  const entries = records.flatMap((part) => part.entries);
  const nvd = new Map(records.flatMap((part) => part.nvd).map((facts) => [facts.id, facts]));
  const signals = { nvd: (cve: string) => nvd.get(cve), exploited, epss };
  if ('product' in target)
    return { index: buildProductIndex(target.product.rules, entries, signals), incidents: undefined };

  const claims = records.flatMap((part) => part.claims);
  const incidents = claims.length > 0 ? compileIncidents(target.ecosystem, claims) : undefined;
  return { index: buildPackageIndex(target.ecosystem, entries, signals, incidents?.fixes), incidents };
}
