import { RiskState, type CveDetail, type Risk, type RiskFactor } from '@assay/api';
import { describeSpan } from '../ranges/span.ts';
import type { Constraint, SegmentRange, Timeline } from './timeline.ts';
import type { Vulnerability } from './vulnerability.ts';

/** A vulnerability that affects a version, with the constraint that is the evidence for it. */
export interface Finding extends Constraint {
  vulnerability: Vulnerability;
}

/** What the advisories say about all the versions in one segment of a timeline. */
export interface Assessment {
  findings: Finding[];
  risk: Omit<Risk, 'cves'>;
}

/** One vulnerability's ranges: the one that decides the match, those that contain the version, and all. */
interface Match {
  finding: SegmentRange;
  hits: SegmentRange[];
  ranges: SegmentRange[];
}

const CONFIDENCE_BY_CORROBORATIONS = [0.5, 0.85, 0.95] as const;

/** False for a source that NVD's configuration overrules. Such a range can only corroborate. */
const decides = ({ vulnerability, entry }: SegmentRange) =>
  !(entry.facts.source === 'bitnami' && vulnerability.nvd?.configured);

function matchesAt(timeline: Timeline, segment: number): Match[] {
  const matches: Match[] = [];
  for (const ranges of timeline.ranges) {
    const hits = ranges.filter(({ first, last }) => first <= segment && segment <= last);
    const finding = hits.find(decides);
    if (finding) matches.push({ finding, hits, ranges });
  }
  return matches;
}

/** The lowest named fix above `segment` that is outside all of `ranges` and is not malware. */
function firstClearFix(
  timeline: Timeline,
  segment: number,
  ranges: SegmentRange[][],
  isCompromised: (version: string) => boolean,
) {
  // For each segment, the number of ranges that start there, less the number that ended just before it.
  const change = new Int32Array(timeline.segments + 1);
  for (const ofOneVulnerability of ranges) {
    for (const range of ofOneVulnerability) {
      if (range.first > range.last || !decides(range)) continue;
      change[range.first] = (change[range.first] ?? 0) + 1;
      change[range.last + 1] = (change[range.last + 1] ?? 0) - 1;
    }
  }
  let covering = 0;
  let reached = -1;
  for (const fix of timeline.fixes) {
    while (reached < fix.segment) covering += change[++reached] ?? 0;
    if (fix.segment > segment && covering === 0 && !isCompromised(fix.version)) return fix.version;
  }
  return null;
}

function confidenceOf({ finding, hits }: Match, { scheme }: Timeline): number {
  const secondSource = new Set(hits.map(({ entry }) => entry.facts.source)).size > 1;
  const textAgrees = hits.some(({ span }) => {
    const upper = span.fixed ?? span.through;
    return (
      upper !== undefined &&
      finding.vulnerability.textBounds.some((bound) => scheme.bound(bound) === scheme.bound(upper))
    );
  });
  return CONFIDENCE_BY_CORROBORATIONS[Number(secondSource) + Number(textAgrees)] ?? 0.5;
}

function authenticationRequired(vulnerabilities: Vulnerability[]): boolean | null {
  if (vulnerabilities.length === 0 || vulnerabilities.some(({ vector }) => vector?.needsPrivileges === false))
    return false;
  return vulnerabilities.some(({ vector }) => vector) ? true : null;
}

const highest = (values: number[]) => (values.length > 0 ? values.reduce((a, b) => Math.max(a, b)) : null);

export const worstState = (findings: Finding[]): RiskState =>
  RiskState.options.find((state) => findings.some(({ vulnerability }) => vulnerability.state === state)) ?? 'none';

interface Malware {
  /** The version asked about is malware, so it needs a safe version even when no advisory matches. */
  compromised: boolean;
  isCompromised: (version: string) => boolean;
}

export function assess(timeline: Timeline, segment: number, { compromised, isCompromised }: Malware): Assessment {
  const matches = matchesAt(timeline, segment);
  const findings = matches.map(({ finding }) => finding);
  const found = findings.map(({ vulnerability }) => vulnerability);
  const state = worstState(findings);
  const affected = matches.length > 0;
  const fixOutside = (ranges: SegmentRange[][]) => firstClearFix(timeline, segment, ranges, isCompromised);
  const fixed = affected ? fixOutside(matches.map(({ ranges }) => ranges)) : null;
  const exploited = found.some((vulnerability) => vulnerability.exploited);
  const exposed = found.some(({ vector }) => vector?.network && !vector.needsPrivileges);

  const factors: [RiskFactor, boolean][] = [
    ['active_exploitation', exploited],
    ['remote_code_execution', found.some(({ codeExecution }) => codeExecution)],
    ['no_authentication_required', exposed],
    ['internet_exposed_service', exposed],
    ['patch_available', fixed !== null],
  ];
  const namesFix = ({ ranges }: Match) => ranges.some(({ span, last }) => span.fixed && last >= segment);
  const worst = matches.filter(({ finding }) => finding.vulnerability.state === state);

  const risk = {
    risk_state: state,
    risk_factors: factors.filter(([, present]) => present).map(([factor]) => factor),
    actively_exploited: exploited,
    remote_exploitable: found.some(({ vector }) => vector?.network),
    authentication_required: authenticationRequired(found),
    patch_available: fixed !== null,
    fixed_version: fixed,
    fix_inferred: fixed !== null && !matches.every(namesFix),
    safe_version: affected || compromised ? fixOutside(timeline.ranges) : null,
    confidence:
      highest(worst.map((match) => confidenceOf(match, timeline))) ??
      CONFIDENCE_BY_CORROBORATIONS[timeline.sourceCount > 1 ? 1 : 0],
    cve_ids: found.filter(({ isCve }) => isCve).map(({ id }) => id),
    advisory_ids: found.filter(({ isCve }) => !isCve).map(({ id }) => id),
    unconfirmed_cve_ids: timeline.unconfirmed.filter((id) => !found.some((vulnerability) => vulnerability.id === id)),
    max_epss: highest(found.flatMap(({ epss }) => (epss ? [epss.score] : []))),
  };
  return { findings, risk };
}

/** The records that `include=cves` asks for. */
export const cveDetails = (findings: Finding[]): CveDetail[] =>
  findings
    .filter(({ vulnerability }) => vulnerability.isCve)
    .map(({ vulnerability, entry, span }) => ({
      cve_id: vulnerability.id,
      cvss_score: vulnerability.score,
      actively_exploited: vulnerability.exploited,
      remote_exploitable: vulnerability.vector?.network ?? false,
      epss_score: vulnerability.epss?.score ?? null,
      epss_percentile: vulnerability.epss?.percentile ?? null,
      risk_state: vulnerability.state,
      matched: { source: entry.facts.source, record: entry.facts.id, range: describeSpan(span) },
    }));
