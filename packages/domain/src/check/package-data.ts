import type { DistroId, EcosystemId } from '@assay/api';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import type { Claim } from '../incidents/claim.ts';
import { compileIncidents, type Incidents } from '../incidents/supply-chain.ts';
import type { Product } from '../names/products.ts';
import { versionsIn } from '../ranges/span.ts';
import { buildDistroIndex } from '../risk/distro-index.ts';
import { buildPackageIndex } from '../risk/package-index.ts';
import { buildProductIndex } from '../risk/product-index.ts';
import type { VersionIndex } from '../risk/version-index.ts';
import { cvesOf, idsOf, type AffectedEntry, type Signals, type StoredFacts } from '../risk/vulnerability.ts';

/** A product or a package. `key` is `product:` and the slug, or the package's subject, or all those of its names. */
export type Target =
  | { key: string; product: Product }
  | { key: string; ecosystem: EcosystemId; popular: boolean; subjects?: string[] }
  | { key: string; distro: DistroId; subjects: string[] };

export const productKey = (slug: string) => `product:${slug}`;
export const subjectsOf = (target: Target) =>
  'product' in target ? target.product.subjects : (target.subjects ?? [target.key]);

/** The records that are stored under one subject. */
export interface SubjectRecords {
  entries: AffectedEntry[];
  claims: Claim[];
  /** NVD's facts for the CVEs that the entries name, or failing a vector there, a distribution's vector. */
  nvd: StoredFacts[];
}

/** The advisories and incidents of one package or product, compiled for checking versions. */
export interface PackageData {
  index: VersionIndex;
  incidents: Incidents | undefined;
  /** How many records name it as vulnerable, apart from reports of malware. */
  advisories: number;
  cves(): ReadonlySet<string>;
  /** The CPE edition that most of a product's advisories name, such as `wordpress` for a plug-in. */
  runsOn: string | undefined;
}

function usualEdition(entries: AffectedEntry[]): string | undefined {
  const editions = entries.map(({ spans }) => spans[0]?.edition);
  return [...new Set(editions)].find(
    (edition) => edition && editions.filter((other) => other === edition).length > editions.length / 2,
  );
}

/** The entries under all of a target's subjects. A flaw that a package's first name settles does not count under its others. */
function entriesOf(target: Target, records: SubjectRecords[]): AffectedEntry[] {
  const parts = records.map((part) => part.entries);
  const settlesName = 'ecosystem' in target && ECOSYSTEMS[target.ecosystem].purl.settlesName;
  if (!settlesName || parts.length < 2) return parts.flat();

  const [first = [], ...others] = parts;
  const settling = first.filter(({ spans }) => spans.flatMap(versionsIn).some(settlesName));
  const settled = new Set(settling.flatMap(({ facts }) => idsOf(facts)));
  return [...first, ...others.flat().filter(({ facts }) => !idsOf(facts).some((id) => settled.has(id)))];
}

export function compilePackageData(
  target: Target,
  records: SubjectRecords[],
  { exploited, epss }: Omit<Signals, 'nvd'>,
): PackageData {
  const entries = entriesOf(target, records);
  const nvd = new Map(records.flatMap((part) => part.nvd).map((facts) => [facts.id, facts]));
  const signals = { nvd: (cve: string) => nvd.get(cve), exploited, epss };
  // Another database's copy of a malware report may not say so in words that are recognised.
  const malwareIds = new Set(entries.flatMap(({ facts }) => (facts.malware ? idsOf(facts) : [])));
  let cves: Set<string> | undefined;
  const common = {
    advisories: entries.filter(({ facts }) => !idsOf(facts).some((id) => malwareIds.has(id))).length,
    cves: () => (cves ??= new Set(entries.flatMap(({ facts }) => cvesOf(facts)))),
    runsOn: usualEdition(entries),
  };
  if ('product' in target)
    return { ...common, index: buildProductIndex(target.product, entries, signals), incidents: undefined };
  if ('distro' in target)
    return { ...common, index: buildDistroIndex(target.distro, entries, signals), incidents: undefined };

  const claims = records.flatMap((part) => part.claims);
  const incidents = claims.length > 0 ? compileIncidents(target.ecosystem, claims, target.popular) : undefined;
  return { ...common, index: buildPackageIndex(target.ecosystem, entries, signals, incidents?.fixes), incidents };
}
