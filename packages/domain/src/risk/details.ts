// What `include=cves` says about each finding.
import { MAX_FINDING_REFERENCES, type Condition, type CveDetail, type FindingDetail } from '@assay/api';
import type { Span } from '@assay/contracts';
import { describeSpan } from '../ranges/span.ts';
import type { Finding } from './assess.ts';
import { idsOf, type Vulnerability } from './vulnerability.ts';

const DISPUTED: Condition = { kind: 'disputed', text: 'Whether this is a vulnerability is disputed.' };

const NO_FIX: Condition = { kind: 'no_fix', text: 'There is no fix.' };
const PRODUCT_SOURCES = new Set(['nvd', 'cna', 'bitnami', 'starter']);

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
  const { id, records, severity, score, exploited, vector, epss, state, minor } = vulnerability;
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
    conditions: [...(records.some(({ disputed }) => disputed) ? [DISPUTED] : []), ...(minor ? [minor] : [])],
  };
}

/** NVD leaves a range open where it does not know the end. A package's advisory does so where there is no fix. */
function fixConditions({ entry, spans, fix }: Finding): Condition[] {
  const subscription = spans.find((span) => span.subscription)?.subscription;
  if (fix !== null) return subscription ? [{ kind: 'subscription', text: `The fix needs ${subscription}.` }] : [];
  const isOpen = spans.some(({ fixed, through, exact }) => (fixed ?? through ?? exact) === undefined);
  return isOpen && !PRODUCT_SOURCES.has(entry.facts.source) ? [NO_FIX] : [];
}

function toDetail(finding: Finding): FindingDetail {
  const { vulnerability, entry, span, spans, fix } = finding;
  const flaw = describeFlaw(vulnerability);
  const platforms = platformConditions(spans);
  if (platforms.length === 0 && vulnerability.records.some(({ onWindows }) => onWindows)) platforms.push(ON_WINDOWS);
  const references = new Set(vulnerability.records.flatMap((facts) => facts.references ?? []));
  return {
    ...flaw,
    matched: { source: span.cna ? 'cna' : entry.facts.source, record: entry.facts.id, range: describeSpan(span) },
    conditions: [...platforms, ...flaw.conditions, ...fixConditions(finding)],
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
