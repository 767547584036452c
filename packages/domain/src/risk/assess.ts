import { RiskState, type Risk, type RiskFactor } from '@assay/api';
import type { Span } from '@assay/contracts';
import type { Constraint, SegmentRange, Timeline } from './timeline.ts';
import type { Vulnerability } from './vulnerability.ts';

/** A vulnerability that affects a version, with the constraint that is the evidence for it. */
export interface Finding extends Constraint {
  vulnerability: Vulnerability;
  /** Every span that matches the version. */
  spans: Span[];
  /** The lowest later version that this vulnerability's own records name as fixed. */
  fix: string | null;
}

/** What the advisories say about all the versions in one segment of a timeline. */
export interface Assessment {
  /** Made anew at each call. Few checks need them, and they would be most of an assessment that is kept. */
  findings: () => Finding[];
  risk: Omit<Risk, 'cves'>;
  /** Some finding is exploited, or comes from an entry that names versions. One that names none matches them all. */
  isTelling: boolean;
  /** The unconfirmed CVEs that are in KEV. */
  unconfirmedExploited: string[];
  /** The unconfirmed advisories that have no CVE. */
  unconfirmedAdvisories: string[];
}

/** One vulnerability's ranges: the one that decides the match, those that contain the version, and all. */
interface Match {
  finding: SegmentRange;
  hits: SegmentRange[];
  ranges: SegmentRange[];
}

const CONFIDENCE_BY_CORROBORATIONS = [0.5, 0.85, 0.95] as const;

const decides = ({ onlyCorroborates }: SegmentRange) => !onlyCorroborates;

function matchesAt(timeline: Timeline, segment: number): Match[] {
  const covers = ({ first, last }: SegmentRange) => first <= segment && segment <= last;
  const matches: Match[] = [];
  for (const ranges of timeline.ranges) {
    if (!ranges.some(covers)) continue;
    const hits = ranges.filter(covers);
    const finding = hits.find(decides);
    if (finding) matches.push({ finding, hits, ranges });
  }
  return matches;
}

/** The lowest named fix above `segment` that is outside all of `ranges` and is not malware. */
export function firstClearFix(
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
  for (const [at, version] of timeline.fixes) {
    while (reached < at) covering += change[++reached] ?? 0;
    if (at > segment && covering === 0 && !isCompromised(version)) return version;
  }
  return null;
}

/** `fixAt` gives the fix that starts a segment, if it may be recommended. */
function toFinding(
  { finding, hits, ranges }: Match,
  segment: number,
  fixAt: (segment: number) => string | undefined,
): Finding {
  const isClear = (at: number) => !ranges.some((range) => decides(range) && range.first <= at && at <= range.last);
  let fixedAt = Infinity;
  for (const { span, last } of ranges) {
    const next = last + 1;
    if (span.fixed !== undefined && segment < next && next < fixedAt && fixAt(next) && isClear(next)) fixedAt = next;
  }
  const { vulnerability, entry, span } = finding;
  return {
    vulnerability,
    entry,
    span,
    spans: hits.filter(decides).map((hit) => hit.span),
    fix: fixAt(fixedAt) ?? null,
  };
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

const worstState = (found: Vulnerability[]): RiskState =>
  RiskState.options.find((state) => found.some((vulnerability) => vulnerability.state === state)) ?? 'none';

function findingsAt(timeline: Timeline, segment: number, isCompromised: (version: string) => boolean): Finding[] {
  const fixAt = (at: number) => {
    const version = timeline.fixes.get(at);
    return version === undefined || isCompromised(version) ? undefined : version;
  };
  return matchesAt(timeline, segment).map((match) => toFinding(match, segment, fixAt));
}

interface Malware {
  /** The version asked about is malware, so it needs a safe version even when no advisory matches. */
  compromised: boolean;
  isCompromised: (version: string) => boolean;
}

export function assess(timeline: Timeline, segment: number, { compromised, isCompromised }: Malware): Assessment {
  const matches = matchesAt(timeline, segment);
  const found = matches.map(({ finding }) => finding.vulnerability);
  const state = worstState(found);
  const affected = matches.length > 0;
  const fixOutside = (ranges: SegmentRange[][]) => firstClearFix(timeline, segment, ranges, isCompromised);
  // Minor findings are seldom ever fixed, and must not hide the fix of the others.
  const major = matches.filter(({ finding }) => !finding.vulnerability.minor);
  const toFix = major.length > 0 ? major : matches;
  const fixed = affected ? fixOutside(toFix.map(({ ranges }) => ranges)) : null;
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

  const unconfirmed = timeline.unconfirmed.filter((other) => !found.includes(other));

  const risk = {
    risk_state: state,
    risk_factors: factors.filter(([, present]) => present).map(([factor]) => factor),
    actively_exploited: exploited,
    remote_exploitable: found.some(({ vector }) => vector?.network),
    authentication_required: authenticationRequired(found),
    patch_available: fixed !== null,
    fixed_version: fixed,
    fix_inferred: fixed !== null && !toFix.every(namesFix),
    safe_version: affected || compromised ? fixOutside(timeline.ranges) : null,
    confidence:
      highest(worst.map((match) => confidenceOf(match, timeline))) ??
      CONFIDENCE_BY_CORROBORATIONS[timeline.sourceCount > 1 ? 1 : 0],
    cve_ids: found.filter(({ isCve }) => isCve).map(({ id }) => id),
    advisory_ids: found.filter(({ isCve }) => !isCve).map(({ id }) => id),
    unconfirmed_cve_ids: unconfirmed.filter(({ isCve }) => isCve).map(({ id }) => id),
    max_epss: highest(found.flatMap(({ epss }) => (epss ? [epss.score] : []))),
  };
  return {
    findings: findingsAt.bind(null, timeline, segment, isCompromised), // A closure would keep `found` alive.
    risk,
    isTelling: exploited || matches.some(({ finding }) => !finding.span.unversioned),
    unconfirmedExploited: unconfirmed.filter((other) => other.exploited).map(({ id }) => id),
    unconfirmedAdvisories: unconfirmed.filter(({ isCve }) => !isCve).map(({ id }) => id),
  };
}
