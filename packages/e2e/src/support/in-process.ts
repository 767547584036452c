import type { CheckResult, EcosystemId } from '@assay/api';
import {
  applyToClaim,
  buildNameIndex,
  check,
  compilePackageData,
  cvesOf,
  packageSubject,
  perEcosystem,
  ProductNames,
  resolve,
  splitSubject,
  subjectsOf,
  summarise,
  type Catalog,
  type Records,
  type StoredFacts,
  type SubjectRecords,
} from '@assay/domain';
import { fromNvd } from '../../../../services/ingest/src/formats/nvd.ts';
import { fromOsv } from '../../../../services/ingest/src/formats/osv.ts';

const TIME = '2025-01-01T00:00:00.000Z';
const FRESH = { lastUpdated: TIME, staleAtMs: Infinity };

export interface Fixture {
  nvd?: object[];
  osv?: object[];
  kev?: string[];
  popular?: Partial<Record<EcosystemId, string[]>>;
}

export type Ask = (name: string, version: string, ecosystem?: EcosystemId) => CheckResult | Promise<CheckResult>;

/** Raw records through ingest's readers and the stages of a check, with no database and no broker. */
export function inProcess({ nvd = [], osv = [], kev = [], popular = {} }: Fixture): Ask {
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
  for (const advisory of advisories) {
    const aliased = advisories.filter((other) => other !== advisory && cvesOf(advisory.facts).includes(other.facts.id));
    for (const { subject, spans } of advisory.affected) {
      recordsOf(subject).entries.push({ facts: factsOf(advisory), spans });
      recordsOf(subject).nvd.push(...aliased.map(factsOf));
    }
  }
  for (const claim of read.flatMap(({ claims = [] }) => claims))
    recordsOf(packageSubject(claim.ecosystem, claim.package)).claims.push(applyToClaim(undefined, true, claim, TIME));

  const productNames = new ProductNames();
  const subjects = new Map<string, Records>();
  for (const [subject, { entries, claims }] of stored) {
    subjects.set(subject, claims.length === 0 ? 'advisories' : entries.length === 0 ? 'incidents' : 'both');
    if (subject.startsWith('cpe:')) productNames.add(splitSubject(subject)[1]);
  }
  const catalog: Catalog = {
    subjects,
    productNames,
    registries: perEcosystem((id) => ({
      popular: new Map(popular[id]?.map((name, position) => [name, position])),
      lookAlikes: buildNameIndex(id, popular[id] ?? []),
      exists: () => undefined,
      capitalised: new Map(),
    })),
    dataset: { starter: false, advisoriesLoaded: perEcosystem(() => true) },
  };
  const signals = { exploited: (cve: string) => kev.includes(cve), epss: () => undefined };
  const dataset = { starter: false, servedSince: TIME, freshness: { product: FRESH, ...perEcosystem(() => FRESH) } };

  return (name, version, ecosystem) => {
    const request = { name, version, scope: ecosystem ?? null, includeCves: true };
    const loaded = resolve(request, catalog).map((candidate) => ({
      candidate,
      data:
        candidate.target && compilePackageData(candidate.target, subjectsOf(candidate.target).map(recordsOf), signals),
    }));
    return JSON.parse(JSON.stringify(check(request, loaded, { dataset, now: new Date(TIME) }))) as CheckResult;
  };
}
