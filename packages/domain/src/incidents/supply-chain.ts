import type { EcosystemId, SupplyChain } from '@assay/api';
import { EVERY_VERSION, type Span } from '@assay/contracts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { contains, describeSpan, toInterval } from '../ranges/span.ts';
import { compareKeys } from '../versions/key.ts';
import { remember } from '../versions/remember.ts';
import type { Claim, Statement } from './claim.ts';
import { identityOf } from './scope.ts';

/** All sources' claims about one package. */
export interface Incidents {
  supplyChain(version: string): SupplyChain;
  isCompromised: (version: string) => boolean;
  /** The ids of the records that call a version compromised. */
  recordsOf(version: string): string[];
  /** Some incident names this very version, and not only a range or "every version". */
  lists(version: string): boolean;
  /** The sources that confirmed this version and then replaced their claim, with no retraction. */
  droppedBy(version: string): string[];
  fixes: string[];
  /** The versions and ranges that are compromised. */
  compromisedVersions: string[];
}

const utc = remember((time) => new Date(time).toISOString());

const hasNoEnd = ({ from, after, fixed, through }: Span) =>
  !/^[0.]*$/.test(from ?? after ?? '') && (fixed ?? through) === undefined;

/** A popular package lives on after a hijack, so "from 1.8.5 on" beside a list of versions means those versions. */
const withoutOpenRanges = (statement: Statement): Statement =>
  statement.details && statement.versions.length > 0
    ? { ...statement, spans: statement.spans.filter((span) => !hasNoEnd(span)) }
    : statement;

export function compileIncidents(ecosystem: EcosystemId, given: Claim[], popular = false): Incidents {
  const claims = popular
    ? given.map(({ statements, replaced, ...owner }) => ({
        ...owner,
        statements: statements.map(withoutOpenRanges),
        replaced: replaced?.map(withoutOpenRanges),
      }))
    : given;
  const scheme = ECOSYSTEMS[ecosystem].scheme;
  const compile = ({ versions, spans, details }: Statement) => ({
    details,
    identities: new Set(versions.map((version) => identityOf(ecosystem, version))),
    intervals: [
      ...spans,
      ...versions
        .filter((version) => scheme.parse(version) ?? /^\d+(\.\d+)?$/.test(version))
        .map((exact) => ({ exact })),
    ].map((span) => toInterval(span, scheme)),
  });
  const compileAll = (part: 'statements' | 'replaced') =>
    claims
      .filter((claim) => claim[part])
      .toSorted((a, b) => (a.source < b.source ? -1 : 1))
      .map((claim) => ({
        source: claim.source,
        record: claim.record,
        newestFirst: (claim[part] ?? []).map(compile).reverse(),
      }));
  const [current, replaced] = [compileAll('statements'), compileAll('replaced')];

  /** The confirmations that stand for a version, each source's newest first. */
  function standing(version: string, compiled = current) {
    if (compiled.length === 0 || ECOSYSTEMS[ecosystem].isPlaceholder?.(version)) return [];
    const key = scheme.parse(version);
    const identity = key ?? version.trim();
    return compiled.flatMap(({ source, record, newestFirst }) => {
      const found = [];
      for (const { identities, intervals, details } of newestFirst) {
        const listed = identities.has(identity) && identity !== EVERY_VERSION;
        if (!listed && !identities.has(EVERY_VERSION) && !intervals.some((interval) => contains(interval, key)))
          continue;
        if (!details) break;
        found.push({ source, record, listed, details });
      }
      return found;
    });
  }

  function compromisedVersions(): string[] {
    const confirmed = claims.flatMap(({ statements }) => statements.filter(({ details }) => details));
    const listed = confirmed.flatMap(({ versions, spans }) => [
      ...versions,
      ...spans.flatMap(({ exact }) => exact ?? []),
    ]);
    if (listed.includes(EVERY_VERSION)) return [EVERY_VERSION];
    const byIdentity = new Map(listed.map((version) => [identityOf(ecosystem, version), version]));
    const versions = [...byIdentity].sort(([a], [b]) => compareKeys(a, b)).map(([, version]) => version);
    const ranges = confirmed.flatMap(({ spans }) => spans.filter(({ exact }) => exact === undefined).map(describeSpan));
    return [...versions.filter((version) => !ECOSYSTEMS[ecosystem].isPlaceholder?.(version)), ...new Set(ranges)];
  }

  return {
    compromisedVersions: compromisedVersions(),
    fixes: claims.flatMap(({ statements }) =>
      statements.flatMap(({ spans, details }) => (details ? spans.flatMap(({ fixed }) => fixed ?? []) : [])),
    ),
    isCompromised: (version) => standing(version).length > 0,
    recordsOf: (version) => [...new Set(standing(version).flatMap(({ record }) => record ?? []))].sort(),
    lists: (version) => standing(version).some(({ listed }) => listed),
    droppedBy: (version) => [...new Set(standing(version, replaced).map(({ source }) => source))],
    supplyChain(version) {
      const found = standing(version);
      type Field = keyof (typeof found)[number]['details'];
      const values = <Name extends Field>(name: Name) => found.flatMap(({ details }) => details[name] ?? []);
      const earliest = (name: Field & `${string}_at`) => values(name).map(utc).sort()[0] ?? null;
      const ingested = earliest('ingested_at');
      return {
        compromised: found.length > 0,
        sources: [...new Set(found.map(({ source }) => source))],
        malware_type: values('malware_type')[0] ?? null,
        description: values('description')[0] ?? null,
        advisory_url: values('advisory_url')[0] ?? null,
        compromised_at: earliest('compromised_at'),
        removed_at: earliest('removed_at'),
        source_published_at: earliest('source_published_at'),
        observed_at: earliest('observed_at'),
        ingested_at: ingested,
        first_served_at: ingested,
        provenance: values('provenance')[0] ?? null,
      };
    },
  };
}
