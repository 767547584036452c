import { CVE_ID } from '@assay/api';
import type { Advisory, Span } from '@assay/contracts';
import {
  bestCvss,
  contains,
  ecosystemOfOsv,
  ECOSYSTEMS,
  isDistro,
  isMalware,
  isYear,
  packageSubject,
  perEcosystem,
  productScheme,
  spansOfEvents,
  toInterval,
  versionsIn,
} from '@assay/domain';
import { readLines, type Bytes } from '../read/bytes.ts';
import { RECORD, tooLarge } from '../read/limits.ts';
import { jsonEntries } from '../read/zip.ts';
import type { Item, SourceRecord } from '../source.ts';
import { scoreVector } from './cvss.ts';
import { claimsOf, describeMalware } from './osv-claims.ts';
import { readDistros } from './osv-distros.ts';
import { OsvRecord, type Covered, type OsvAffected } from './osv-schema.ts';
import { clip, groupSpans, hasInjection, parseOrThrow, readRecord } from './record.ts';
import { referencesOf } from './references.ts';
import { isOnWindows } from './text-platform.ts';
import { textFixesOf } from './text-versions.ts';

const MAX_DETAILS = 4000;
/** How OSV names an archive's entries. */
const NAMED_BY_ID = /(?:^|\/)([A-Z]+-[\w.:-]{1,120})\.json$/;

export const osvKey = (id: string) => `osv:${id}`;

const SCHEMES = { ...perEcosystem((id) => ECOSYSTEMS[id].scheme), bitnami: productScheme() };

const ecosystemOf = (osvName: string) => (osvName.toLowerCase() === 'bitnami' ? 'bitnami' : ecosystemOfOsv(osvName));

function covered({ package: named, ranges, versions }: OsvAffected): Covered[] {
  const ecosystem = named && ecosystemOf(named.ecosystem);
  if (!named || !ecosystem || isDistro(ecosystem)) return [];
  const spans = ranges
    .filter(({ type }) => type !== 'GIT')
    .flatMap(({ events }) => spansOfEvents(events, SCHEMES[ecosystem]));
  return [{ ecosystem, name: named.name, ranges: spans, versions }];
}

function* spansOf({ ecosystem, name, ranges, versions }: Covered): Iterable<[string, Span]> {
  const subject = ecosystem === 'bitnami' ? `bitnami:${name.toLowerCase()}` : packageSubject(ecosystem, name);
  const scheme = SCHEMES[ecosystem];
  // A check may close a range that has no end, and may find a year not comparable.
  const intervals = ranges
    .filter(({ exact, fixed, through }) => (exact ?? fixed ?? through) !== undefined)
    .map((span) => ({ interval: toInterval(span, scheme), years: versionsIn(span).some(isYear) }));
  if (ranges.length + versions.length === 0) yield [subject, { unversioned: '*' }];
  for (const span of ranges) yield [subject, span];
  // OSV lists every release inside a range. Only those that no range is sure to cover add anything.
  for (const exact of versions) {
    const key = scheme.parse(exact);
    const covered = intervals.some(({ interval, years }) => contains(interval, key) && (!years || isYear(exact)));
    if (!covered) yield [subject, { exact }];
  }
}

const hasCve = ({ id, aliases }: OsvRecord) => [id, ...aliases].some((name) => CVE_ID.test(name));
const isAboutOnePackage = ({ affected }: OsvRecord) => new Set(affected.map((entry) => entry.package?.name)).size === 1;

/** RustSec's word for a record that only informs. */
const noticeOf = ({ affected }: OsvRecord) =>
  affected.every((entry) => entry.database_specific?.informational)
    ? affected[0]?.database_specific?.informational
    : undefined;

type Distros = ReturnType<typeof readDistros>;

function advisoryOf(
  record: OsvRecord,
  entries: Covered[],
  distros: Distros,
  cwes: string[],
  malware: boolean,
): Advisory {
  const prefix = record.id.split('-')[0]?.toLowerCase() ?? 'osv';
  const vectors = [...record.severity, ...record.affected.flatMap(({ severity }) => severity)];
  const affected = groupSpans([...entries.flatMap((entry) => [...spansOf(entry)]), ...(distros?.spans ?? [])]);
  // A distribution's aliases are OSV's links to other databases' records, which are about other packages.
  const own = entries.length === 0 ? distros?.facts : undefined;
  const details = record.details ?? '';
  return {
    kind: 'advisory',
    facts: {
      id: record.id,
      source: !own && entries.every(({ ecosystem }) => ecosystem === 'bitnami') ? 'bitnami' : prefix,
      aliases: !own && record.aliases.length > 0 ? record.aliases.toSorted() : undefined,
      upstream: own?.upstream,
      notice: noticeOf(record),
      cvss: bestCvss(vectors.map(({ score }) => scoreVector(score))),
      label: record.database_specific?.severity?.toLowerCase() ?? own?.label,
      injection: hasInjection(cwes),
      textFixes: !malware && !own && isAboutOnePackage(record) ? textFixesOf(details) : undefined,
      malware: malware || undefined,
      onWindows: malware ? undefined : isOnWindows(`${record.summary ?? ''} ${details}`),
    },
    description: record.summary || clip(details, 1000),
    details: malware ? describeMalware(record) : clip(details, MAX_DETAILS) || undefined,
    references: referencesOf(record.references),
    published: record.published ? new Date(record.published).toISOString() : null,
    // Malware is an incident. It is a vulnerability as well only when it has been given a CVE.
    ...(!malware || hasCve(record) ? { affected } : { affected: [], malicious: affected }),
  };
}

export function fromOsv(json: unknown): SourceRecord {
  const record = parseOrThrow(OsvRecord, json);
  const base = {
    key: osvKey(record.id),
    modifiedMs: record.modified,
    publishedMs: record.published ?? undefined,
    ecosystems: record.affected.flatMap((entry) => entry.package?.ecosystem ?? []),
  };
  const entries = record.withdrawn ? [] : record.affected.flatMap(covered);
  const distros = record.withdrawn ? undefined : readDistros(record);
  if (entries.length === 0 && !distros)
    return { ...base, body: null, blank: !record.withdrawn && base.ecosystems.length === 0 };

  const cwes = [
    ...(record.database_specific?.cwe_ids ?? []),
    ...record.affected.flatMap((entry) => entry.database_specific?.cwes?.map(({ cweId }) => cweId) ?? []),
  ];
  // Incidents are about registries. A backdoor in a distribution's package is reported as the flaw that it is.
  const malware =
    entries.length > 0 &&
    isMalware({ id: record.id, cwes, summary: record.summary ?? '', details: record.details ?? '' });
  return {
    ...base,
    body: advisoryOf(record, entries, distros, cwes, malware),
    claims: malware ? claimsOf(record, entries) : [],
  };
}

export async function* readOsvZip(path: string, onRead: (bytes: number) => void): AsyncIterable<Item> {
  for await (const { name, text } of jsonEntries(path, onRead)) {
    const item = text === null ? { skipped: `${name}: ${tooLarge(RECORD)}` } : readRecord(text, name, fromOsv);
    yield 'skipped' in item ? { ...item, id: NAMED_BY_ID.exec(name)?.[1] ?? item.id } : item;
  }
}

export async function* readOsvLines(bytes: Bytes): AsyncIterable<Item> {
  let number = 0;
  for await (const lines of readLines(bytes)) {
    for (const line of lines) {
      number++;
      if (line.length > RECORD.bytes || line.trim() !== '') yield readRecord(line, `line ${number}`, fromOsv);
    }
  }
}
