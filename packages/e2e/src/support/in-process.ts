import { EcosystemId, type AnyEcosystem, type CheckResult } from '@assay/api';
import {
  applyToClaim,
  check,
  compilePackageData,
  cvesOf,
  isDistro,
  packageSubject,
  perAnyEcosystem,
  perEcosystem,
  ProductNames,
  Releases,
  requestOf,
  resolve,
  splitSubject,
  subjectsOf,
  summarise,
  type Candidate,
  type Catalog,
  type Library,
  type Records,
  type StoredFacts,
  type SubjectRecords,
} from '@assay/domain';
import { fromNvd } from '../../../../services/ingest/src/formats/nvd.ts';
import { fromOsv } from '../../../../services/ingest/src/formats/osv.ts';
import { RegistryNames } from '../../../../services/risk-query/src/view/registry-names.ts';

const TIME = '2025-01-01T00:00:00.000Z';
const FRESH = { lastUpdated: TIME, staleAtMs: Infinity };

export interface Fixture {
  nvd?: object[];
  osv?: object[];
  kev?: string[];
  popular?: Partial<Record<EcosystemId, string[]>>;
  notLoaded?: AnyEcosystem[];
}

export type Ask = (
  name: string,
  version: string,
  scope?: EcosystemId | 'purl' | 'root',
) => CheckResult | Promise<CheckResult>;

/** Raw records through ingest's readers, as risk-query would hold them. */
function readFixture({ nvd = [], osv = [], kev = [], popular = {}, notLoaded = [] }: Fixture) {
  const read = [...nvd.map(fromNvd), ...osv.map(fromOsv)];
  const advisories = read.flatMap(({ body }) => (body?.kind === 'advisory' ? [body] : []));
  const factsOf = ({ facts, description, references }: (typeof advisories)[number]): StoredFacts => ({
    ...facts,
    summary: summarise(description),
    references,
  });
  const stored = new Map<string, SubjectRecords>();
  const recordsOf = (subject: string) => {
    if (!stored.has(subject)) stored.set(subject, { entries: [], claims: [], nvd: [] });
    return stored.get(subject) as SubjectRecords;
  };
  const ofNvd = new Map(
    advisories.filter(({ facts }) => !facts.upstream).map((advisory) => [advisory.facts.id, advisory]),
  );
  for (const advisory of advisories) {
    const aliased = cvesOf(advisory.facts).flatMap((cve) =>
      cve === advisory.facts.id && !advisory.facts.upstream ? [] : (ofNvd.get(cve) ?? []),
    );
    for (const { subject, spans } of advisory.affected) {
      recordsOf(subject).entries.push({ facts: factsOf(advisory), spans });
      recordsOf(subject).nvd.push(...aliased.map(factsOf));
    }
  }
  for (const claim of read.flatMap(({ claims = [] }) => claims))
    recordsOf(packageSubject(claim.ecosystem, claim.package)).claims.push(applyToClaim(undefined, true, claim, TIME));

  const registries = perEcosystem((id) => new RegistryNames(id));
  for (const id of EcosystemId.options) registries[id].setPopular(popular[id] ?? []);
  const productNames = new ProductNames();
  const releases = new Releases();
  const subjects = new Map<string, Records>();
  for (const [subject, { entries, claims }] of stored) {
    subjects.set(subject, claims.length === 0 ? 'advisories' : entries.length === 0 ? 'incidents' : 'both');
    const [kind, name] = splitSubject(subject);
    if (kind === 'cpe') productNames.add(name);
    else if (isDistro(kind)) releases.count(subject, 1);
    else if (kind in registries) registries[kind as EcosystemId].noteSpelling(name);
  }
  const catalog: Catalog = {
    subjects,
    productNames,
    registries,
    releases,
    dataset: {
      starter: false,
      productsLoading: false,
      advisoriesLoaded: perAnyEcosystem((id) => !notLoaded.includes(id)),
    },
  };
  const signals = { exploited: (cve: string) => kev.includes(cve), epss: () => undefined };
  const load = (candidate: Candidate) => ({
    candidate,
    data:
      candidate.target && compilePackageData(candidate.target, subjectsOf(candidate.target).map(recordsOf), signals),
  });
  return { catalog, load };
}

export function libraryOf(fixture: Fixture): Library {
  const { catalog, load } = readFixture(fixture);
  return { catalog, load: (candidates) => Promise.resolve(candidates.map(load)), pause: () => Promise.resolve() };
}

/** The stages of a check, with no database and no broker. */
export function inProcess(fixture: Fixture): Ask {
  const { catalog, load } = readFixture(fixture);
  const dataset = { starter: false, servedSince: TIME, freshness: { product: FRESH, ...perAnyEcosystem(() => FRESH) } };

  return (name, version, scope) => {
    const request = requestOf([name, version, scope ?? null, true]);
    const loaded = resolve(request, catalog).map(load);
    return JSON.parse(JSON.stringify(check(request, loaded, { dataset, now: new Date(TIME) }))) as CheckResult;
  };
}
