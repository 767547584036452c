// What an OSV record says about the packages of Linux distributions.
import type { DistroId } from '@assay/api';
import type { Facts, Span } from '@assay/contracts';
import {
  DISTROS,
  distroSubject,
  ecosystemOfOsv,
  EVERY_RELEASE,
  isDistro,
  spansOfEvents,
  UNIMPORTANT,
  withStreams,
} from '@assay/domain';
import type { OsvAffected, OsvRecord } from './osv-schema.ts';

const CVE = /CVE-\d{4}-\d{4,19}$/;
/** AlmaLinux's and Rocky's bug fixes and enhancements. Without a CVE, they are about no flaw. */
const NOT_SECURITY = /^(AL|RL|RX)[BE]A-/;
const URGENCIES: Record<string, string> = {
  unimportant: UNIMPORTANT,
  negligible: UNIMPORTANT,
  low: 'low',
  medium: 'medium',
  moderate: 'medium',
  high: 'high',
  important: 'high',
  critical: 'critical',
};

/** Debian marks an urgency that it has not confirmed with asterisks. */
function urgencyOf(word = ''): string | undefined {
  const plain = word.toLowerCase().replaceAll('*', '');
  return Object.hasOwn(URGENCIES, plain) ? URGENCIES[plain] : undefined;
}

/** An erratum names its CVEs in `related`. In the record of one CVE, that field names other flaws. */
function cvesIn({ id, aliases, upstream = [], related = [], affected }: OsvRecord): string[] {
  const mapped = affected.flatMap((entry) => entry.database_specific?.cves_map?.cves.map((cve) => cve.id) ?? []);
  const ids = CVE.test(id) ? [id, ...upstream] : [...aliases, ...upstream, ...related, ...mapped];
  return [...new Set(ids.flatMap((other) => CVE.exec(other) ?? []))].sort();
}

function spansOf(distro: DistroId, entry: OsvAffected): Span[] {
  const ranges = entry.ranges.filter(({ type }) => type !== 'GIT');
  // Beside a range, `versions` only spells it out.
  if (ranges.length === 0)
    return entry.versions.length > 0 ? entry.versions.map((exact) => ({ exact })) : [{ unversioned: '*' }];
  return (
    ranges
      .flatMap(({ events }) => spansOfEvents(events, DISTROS[distro].scheme))
      // "Fixed in 0" is how Alpine says "never affected".
      .filter(({ fixed }) => fixed !== '0')
  );
}

interface Entry {
  subject: string;
  spans: Span[];
  isPro: boolean;
}

function readEntry(entry: OsvAffected, record: OsvRecord): Entry[] {
  const { ecosystem = '', name = '' } = entry.package ?? {};
  const distro = ecosystemOfOsv(ecosystem);
  if (!distro || !isDistro(distro)) return [];

  // Such as Ubuntu:Pro:FIPS:20.04:LTS.
  const words = ecosystem.toLowerCase().split(':').slice(1);
  const releases = words.flatMap((word) => DISTROS[distro].releaseOf(word) ?? []);
  const [release = words.length === 0 ? EVERY_RELEASE : undefined] = releases;
  const isVariant = words.filter((word) => word !== 'pro' && word !== 'lts').length > 1;
  // A variant's fix is none for the usual build of the package. Only its kernels have names of their own.
  if (release === undefined || (isVariant && !name.startsWith('linux-'))) return [];

  const { urgency: tracked, ubuntu_priority } = entry.ecosystem_specific ?? {};
  const rated = [...entry.severity, ...record.severity].find(({ type }) => type === 'Ubuntu')?.score;
  const urgency = urgencyOf(tracked ?? ubuntu_priority ?? rated);
  const isPro = words.includes('pro');
  const spans = spansOf(distro, entry).map((span) => ({
    ...span,
    urgency,
    subscription: isPro && span.fixed !== undefined ? 'Ubuntu Pro' : undefined,
  }));
  return [{ subject: distroSubject(distro, release, name), spans, isPro }];
}

/** Ubuntu Pro's entries are about the same packages. They count unless the release itself has a fix. */
function preferred(entries: Entry[]): Entry[] {
  const [pro, plain] = [entries.filter(({ isPro }) => isPro), entries.filter(({ isPro }) => !isPro)];
  const isFixed = plain.some(({ spans }) => spans.some(({ fixed }) => fixed !== undefined));
  return isFixed || pro.length === 0 ? plain : pro;
}

/** Undefined for a record that names no package of a distribution as affected. */
export function readDistros(
  record: OsvRecord,
): { spans: [string, Span][]; facts: Pick<Facts, 'upstream' | 'label'> } | undefined {
  const bySubject = new Map<string, Entry[]>();
  for (const entry of record.affected.flatMap((affected) => readEntry(affected, record)))
    bySubject.set(entry.subject, [...(bySubject.get(entry.subject) ?? []), entry]);
  const spans = [...bySubject].flatMap(([subject, entries]) =>
    withStreams(
      preferred(entries).flatMap((entry) => entry.spans),
      record.summary ?? '',
    ).map((span): [string, Span] => [subject, span]),
  );
  if (spans.length === 0) return undefined;

  const upstream = cvesIn(record);
  if (upstream.length === 0 && NOT_SECURITY.test(record.id)) return undefined;
  // An erratum's title starts with its rating, as in "Important: openssl security update".
  return { spans, facts: { upstream, label: urgencyOf(/^(\w+):/.exec(record.summary ?? '')?.[1]) } };
}
