// What a name means in one registry.
import type { EcosystemId, Typosquat } from '@assay/api';
import { canonicalName } from '../names/packages.ts';
import type { Candidate } from './candidate.ts';
import type { Catalog, Records } from './catalog.ts';

export interface KnownPackage {
  ecosystem: EcosystemId;
  subject: string;
  /** Undefined for a popular package against which nothing is recorded. */
  records: Records | undefined;
  rank: number;
}

export function findPackage(ecosystem: EcosystemId, typed: string, catalog: Catalog): KnownPackage | undefined {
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
export function findLookAlike(name: string, ecosystems: EcosystemId[], catalog: Catalog, knownMalware = false) {
  let best: Typosquat | null = null;
  for (const ecosystem of ecosystems) {
    const registry = catalog.registries[ecosystem];
    const canonical = canonicalName(ecosystem, name);
    const found = registry.lookAlikes?.inspect(canonical, { exists: registry.exists(canonical), knownMalware });
    if (found && (!best || found.confidence > best.confidence)) best = found;
  }
  return best;
}

export function packageCandidate(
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
    incomplete: catalog.dataset.starter || !advisoriesLoaded,
    ecosystem,
    alsoIn: all.filter((other) => other !== known).map((other) => other.ecosystem),
    rank,
    lookAlike: established ? null : findLookAlike(name, [ecosystem], catalog, records === 'incidents'),
    suggestions,
    isPackage: true,
  };
}
