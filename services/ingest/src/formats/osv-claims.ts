import { isBaseEcosystem, type EcosystemId } from '@assay/api';
import { CompromiseEvent, EVERY_VERSION, type Span } from '@assay/contracts';
import { canonicalName, isImpossibleName, isListable, isUsable, readCompromise } from '@assay/domain';
import { z } from 'zod';
import type { Covered, OsvRecord } from './osv-schema.ts';
import { clip } from './record.ts';

const References = z.array(z.object({ type: z.string(), url: z.string() })).catch([]);
const iso = (ms: number | null | undefined) => (ms && Number.isFinite(ms) ? new Date(ms).toISOString() : undefined);

function advisoryUrl(record: OsvRecord): string | undefined {
  if (/^(MAL|GHSA|PYSEC)-/.test(record.id)) return `https://osv.dev/vulnerability/${record.id}`;
  const usable = References.parse(record.references).filter(
    ({ url }) => CompromiseEvent.shape.advisory_url.safeParse(url).success,
  );
  return usable.find(({ type }) => type === 'ADVISORY' || type === 'REPORT')?.url;
}

/** The title, and the record's own opening words without the per-source boilerplate of OpenSSF's records. */
export function describeMalware({ summary, details }: OsvRecord): string | undefined {
  const opening = (details ?? '')
    .split(/\n---\n|\n\n/)[0]
    ?.replace(/\s+/g, ' ')
    .trim();
  return clip([summary?.trim().replace(/\.$/, ''), opening].filter(Boolean).join('. '), 500) || undefined;
}

const isEverything = (span: Span) => Object.keys(span).length === 0;

const isWholeName = ({ ecosystem, name }: Covered) =>
  isBaseEcosystem(ecosystem) || !isImpossibleName(ecosystem as EcosystemId, name.trim());

/** One claim per package that a malware record names. Throws when consumers would refuse one. */
export function claimsOf(record: OsvRecord, entries: Covered[]): CompromiseEvent[] {
  const byPackage = new Map<string, Covered[]>();
  for (const entry of entries) {
    if (entry.ecosystem === 'bitnami') continue;
    const key = `${entry.ecosystem}:${canonicalName(entry.ecosystem, entry.name)}`;
    byPackage.set(key, [...(byPackage.get(key) ?? []), entry]);
  }
  const { leitwacht, 'malicious-packages-origins': origins = [] } = record.database_specific ?? {};

  // Consumers refuse a name that is not whole. One such must not cost the record its other packages.
  const groups = [...byPackage.values()];
  const named = groups.filter((group) => group.every(isWholeName));

  return (named.length > 0 ? named : groups).map((group) => {
    const ecosystem = group[0]?.ecosystem as EcosystemId;
    const spans = group.flatMap(({ ranges }) => ranges).filter((span) => !span.unversioned);
    const listed = [...new Set(group.flatMap((entry) => entry.versions))];
    const everything = spans.every(isEverything) && (spans.length > 0 || listed.length === 0);
    // One odd version or range must not cost the record its others.
    const versions = listed.filter((version) => isListable(ecosystem, version));
    const bounded = spans.filter((span) => !isEverything(span) && isUsable(ecosystem, span));
    return readCompromise({
      ecosystem,
      package: group[0]?.name,
      versions: everything ? [EVERY_VERSION, ...versions] : versions,
      ranges: bounded.map(({ from, fixed, through, exact }) => ({
        introduced: exact ?? from ?? '0',
        fixed,
        last_affected: exact ?? through,
      })),
      source: record.id.startsWith('LWA-') ? 'leitwacht' : 'osv',
      osv_id: record.id,
      malware_type: leitwacht?.category || undefined,
      description: describeMalware(record),
      advisory_url: advisoryUrl(record),
      source_published_at: iso(record.published),
      observed_at: iso(leitwacht?.first_seen_at ?? Math.min(...origins.map(({ import_time }) => import_time))),
    });
  });
}
