// The things that can be checked, and how to ask for exactly one of them.
import { EcosystemId, type AnyEcosystem } from '@assay/api';
import { EVERY_VERSION, type Listing } from '@assay/contracts';
import { NO_DATA, type Candidate } from '../check/candidate.ts';
import type { Catalog } from '../check/catalog.ts';
import type { LoadedCandidate } from '../check/choose.ts';
import { evaluate } from '../check/evaluate.ts';
import { requestOf } from '../check/request.ts';
import { resolve } from '../check/resolve.ts';
import { EVERY_RELEASE } from '../distros/releases.ts';
import { DISTROS } from '../distros/table.ts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { isDistro } from '../ecosystems/osv-names.ts';
import { splitSubject } from '../names/packages.ts';
import { findProduct } from '../names/products.ts';

/** What a lookup reads from. */
export interface Library {
  catalog: Catalog;
  load: (candidates: Candidate[]) => Promise<LoadedCandidate[]>;
  /** Awaited often during long work, so that checks get their turn. */
  pause: () => Promise<void>;
}

/** A product by its slug, or a package by its canonical name. */
export interface Entry {
  name: string;
  ecosystem: AnyEcosystem | null;
  /** The releases of a distribution in which it has advisories. */
  releases?: string[];
  purl?: string;
}

const byNumber = new Intl.Collator('en', { numeric: true });

export const keyOf = ({ ecosystem, name }: Entry) => `${ecosystem ?? 'product'}:${name}`;

export function purlFor(ecosystem: AnyEcosystem, name: string, version?: string, release = ''): string {
  const at = version ? `@${encodeURIComponent(version)}` : '';
  if (!isDistro(ecosystem))
    return `pkg:${ECOSYSTEMS[ecosystem].purl.type}/${name.split(/[:/]/).map(encodeURIComponent).join('/')}${at}`;
  const distro = encodeURIComponent(`${ecosystem}-${release}`);
  return `pkg:${DISTROS[ecosystem].purlTypes[0]}/${ecosystem}/${encodeURIComponent(name)}${at}?distro=${distro}`;
}

export function entryOf({ product, target }: Candidate): Entry | undefined {
  if (product) return { name: product, ecosystem: null };
  if (!target || !('ecosystem' in target)) return undefined;
  return { name: splitSubject(target.subjects?.[0] ?? target.key)[1], ecosystem: target.ecosystem };
}

/** What checks find under a name: without a registry, and in each. */
export function meaningsOf(name: string, catalog: Catalog): Candidate[] {
  return [null, ...EcosystemId.options]
    .flatMap((scope) => resolve(requestOf([name, '', scope, false]), catalog))
    .filter(({ namesake }) => !namesake?.longerName);
}

/** What a check of the entry is answered from. A distribution's package has none until a release is chosen. */
export function candidateOf({ name, ecosystem, purl }: Entry, catalog: Catalog): Candidate {
  if (purl) return resolve(requestOf([purl, '', 'purl', false]), catalog)[0] ?? NO_DATA;
  if (ecosystem && isDistro(ecosystem)) return NO_DATA;
  return resolve(requestOf([name, '', ecosystem ?? 'product', false]), catalog)[0] ?? NO_DATA;
}

function malwareOf({ candidate, data }: LoadedCandidate): Listing['malware'] {
  if (!data?.incidents) return undefined;
  const { compromisedVersions = [], onlyMalware } = evaluate(candidate, '', data);
  if (compromisedVersions.includes(EVERY_VERSION)) return 'every_version';
  if (onlyMalware) return 'name';
  return compromisedVersions.length > 0 ? 'some_versions' : undefined;
}

/** `loaded` needs its data only if the entry has an incident. */
export function toListing(entry: Entry, loaded: LoadedCandidate, catalog: Catalog, version?: string): Listing {
  const { name, ecosystem, releases = [], purl } = entry;
  if (ecosystem && isDistro(ecosystem) && !purl) {
    const named = releases.flatMap((each) => (each === EVERY_RELEASE ? catalog.releases.covered(ecosystem) : each));
    const newestFirst = [...new Set(named)].sort(byNumber.compare).reverse();
    return {
      name,
      ecosystem,
      releases: newestFirst.map((release) => ({ release, purl: purlFor(ecosystem, name, version, release) })),
    };
  }
  const title = ecosystem ? undefined : findProduct(name)?.name;
  return {
    name,
    ecosystem,
    title: title === name ? undefined : title,
    purl,
    malware: malwareOf(loaded),
    no_data: loaded.candidate.target ? undefined : true,
  };
}
