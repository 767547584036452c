// What `include=cves` says about each finding.
import { MAX_FINDING_REFERENCES, type Condition, type CveDetail, type FindingDetail } from '@assay/api';
import type { Span } from '@assay/contracts';
import { describeSpan } from '../ranges/span.ts';
import type { Finding } from './assess.ts';
import { idsOf, type Vulnerability } from './vulnerability.ts';

const DISPUTED: Condition = { kind: 'disputed', text: 'Whether this is a vulnerability is disputed.' };

const ON_WINDOWS: Condition = { kind: 'platform', text: 'The advisory describes it on Windows.' };

/** The values of CPE's edition fields that name an operating system. */
const SYSTEMS: Record<string, string> = {
  windows: 'microsoft:windows',
  win32: 'microsoft:windows',
  macos: 'apple:macos',
  mac_os_x: 'apple:macos',
  linux: 'linux:linux_kernel',
  android: 'google:android',
  iphone_os: 'apple:iphone_os',
};

const platformsOf = ({ platforms, edition = '' }: Span) =>
  platforms ?? (Object.hasOwn(SYSTEMS, edition) ? [SYSTEMS[edition] ?? ''] : []);

/** `microsoft:windows` is Microsoft Windows, and `linux:linux_kernel` is Linux Kernel. */
const titleOf = (cpe: string) =>
  [...new Set(cpe.split(/[:_]/))].map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join(' ');

/** A platform is a condition only when every one of the spans needs one. */
export function platformConditions(spans: Span[]): Condition[] {
  const platforms = spans.map(platformsOf);
  if (platforms.length === 0 || platforms.some(({ length }) => length === 0)) return [];
  return [{ kind: 'platform', text: `Only on ${[...new Set(platforms.flat().map(titleOf))].join(' or ')}.` }];
}

/** What is true of a flaw at every version. */
export function describeFlaw(vulnerability: Vulnerability) {
  const { id, records, severity, score, exploited, vector, epss, state } = vulnerability;
  return {
    id,
    aliases: [...new Set(records.flatMap(idsOf))].filter((alias) => alias !== id).sort(),
    summary: records.find(({ summary }) => summary)?.summary ?? null,
    severity,
    cvss_score: score,
    actively_exploited: exploited,
    remote_exploitable: vector?.network ?? false,
    epss_score: epss?.score ?? null,
    epss_percentile: epss?.percentile ?? null,
    risk_state: state,
    conditions: records.some(({ disputed }) => disputed) ? [DISPUTED] : [],
  };
}

function toDetail({ vulnerability, entry, span, spans, fix }: Finding): FindingDetail {
  const flaw = describeFlaw(vulnerability);
  const platforms = platformConditions(spans);
  if (platforms.length === 0 && vulnerability.records.some(({ onWindows }) => onWindows)) platforms.push(ON_WINDOWS);
  const references = new Set(vulnerability.records.flatMap((facts) => facts.references ?? []));
  return {
    ...flaw,
    matched: { source: span.cna ? 'cna' : entry.facts.source, record: entry.facts.id, range: describeSpan(span) },
    conditions: [...platforms, ...flaw.conditions],
    fixed_version: fix,
    references: [...references].slice(0, MAX_FINDING_REFERENCES),
  };
}

export const cveDetails = (findings: Finding[]): CveDetail[] =>
  findings
    .filter(({ vulnerability }) => vulnerability.isCve)
    .map((finding) => ({ cve_id: finding.vulnerability.id, ...toDetail(finding) }));

export const advisoryDetails = (findings: Finding[]): FindingDetail[] =>
  findings.filter(({ vulnerability }) => !vulnerability.isCve).map(toDetail);
