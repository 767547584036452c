import { RiskState, type CveDetail, type Risk, type RiskFactor } from '@assay/api';
import { describeSpan } from '../ranges/span.ts';
import type { Finding } from './findings.ts';
import type { Stretch, Timeline } from './timeline.ts';

type Laid = Timeline['findings'][number];
/** A finding, with the stretches that contain the version asked about. */
type Match = Laid & { hits: [Stretch, ...Stretch[]] };

const CONFIDENCE_BY_CORROBORATIONS = [0.5, 0.85, 0.95] as const;

/** False for a source that NVD's configuration overrules. Such a stretch can only corroborate. */
const decides = (finding: Finding, { entry }: Stretch) =>
  !(entry.facts.source === 'bitnami' && finding.nvd?.configured);

function matchesAt({ findings }: Timeline, segment: number): Match[] {
  const matches: Match[] = [];
  for (const laid of findings) {
    const hits = laid.stretches.filter(({ first, last }) => first <= segment && segment <= last);
    const deciding = hits.find((hit) => decides(laid.finding, hit));
    if (deciding) matches.push({ ...laid, hits: [deciding, ...hits.filter((hit) => hit !== deciding)] });
  }
  return matches;
}

/** The lowest named fix above `segment` that none of `findings` affects. */
function firstClearFix(
  timeline: Timeline,
  segment: number,
  findings: Laid[],
  isCompromised: (version: string) => boolean,
) {
  const opened = new Int32Array(timeline.segments + 1);
  for (const { finding, stretches } of findings) {
    for (const stretch of stretches) {
      if (stretch.first > stretch.last || !decides(finding, stretch)) continue;
      opened[stretch.first] = (opened[stretch.first] ?? 0) + 1;
      opened[stretch.last + 1] = (opened[stretch.last + 1] ?? 0) - 1;
    }
  }
  let covering = 0;
  let reached = -1;
  for (const fix of timeline.fixes) {
    while (reached < fix.segment) covering += opened[++reached] ?? 0;
    if (fix.segment > segment && covering === 0 && !isCompromised(fix.version)) return fix.version;
  }
  return null;
}

function confidenceOf({ finding, hits }: Match, { scheme }: Timeline): number {
  const secondSource = new Set(hits.map(({ entry }) => entry.facts.source)).size > 1;
  const textAgrees = hits.some(({ span }) => {
    const upper = span.fixed ?? span.through;
    return upper !== undefined && finding.textBounds.some((bound) => scheme.bound(bound) === scheme.bound(upper));
  });
  return CONFIDENCE_BY_CORROBORATIONS[Number(secondSource) + Number(textAgrees)] ?? 0.5;
}

function authenticationRequired(findings: Finding[]): boolean | null {
  if (findings.length === 0 || findings.some(({ vector }) => vector?.needsPrivileges === false)) return false;
  return findings.some(({ vector }) => vector) ? true : null;
}

function toDetail({ finding, hits: [{ entry, span }] }: Match): CveDetail {
  return {
    cve_id: finding.id,
    cvss_score: finding.score,
    actively_exploited: finding.exploited,
    remote_exploitable: finding.vector?.network ?? false,
    epss_score: finding.epss?.score ?? null,
    epss_percentile: finding.epss?.percentile ?? null,
    risk_state: finding.state,
    matched: { source: entry.facts.source, record: entry.facts.id, range: describeSpan(span) },
  };
}

interface Options {
  includeCves: boolean;
  /** The version asked about is malware, so it needs a way out even when no advisory matches. */
  compromised: boolean;
  isCompromised: (version: string) => boolean;
}

export function assess(timeline: Timeline, segment: number, options: Options): Risk {
  const matches = matchesAt(timeline, segment);
  const findings = matches.map(({ finding }) => finding);
  const state = RiskState.options.find((level) => findings.some((finding) => finding.state === level)) ?? 'none';
  const affected = matches.length > 0;
  const fixed = affected ? firstClearFix(timeline, segment, matches, options.isCompromised) : null;
  const needsWayOut = affected || options.compromised;
  const exploited = findings.some((finding) => finding.exploited);
  const exposed = findings.some(({ vector }) => vector?.network && !vector.needsPrivileges);

  const factors: [RiskFactor, boolean][] = [
    ['active_exploitation', exploited],
    ['remote_code_execution', findings.some((finding) => finding.codeExecution)],
    ['no_authentication_required', exposed],
    ['internet_exposed_service', exposed],
    ['patch_available', fixed !== null],
  ];
  const namesFix = ({ stretches }: Match) => stretches.some(({ span, last }) => span.fixed && last >= segment);
  const highest = (values: number[]) => (values.length > 0 ? values.reduce((a, b) => Math.max(a, b)) : null);

  return {
    risk_state: state,
    risk_factors: factors.filter(([, present]) => present).map(([factor]) => factor),
    actively_exploited: exploited,
    remote_exploitable: findings.some(({ vector }) => vector?.network),
    authentication_required: authenticationRequired(findings),
    patch_available: fixed !== null,
    fixed_version: fixed,
    fix_inferred: fixed !== null && !matches.every(namesFix),
    safe_version: needsWayOut ? firstClearFix(timeline, segment, timeline.findings, options.isCompromised) : null,
    confidence:
      highest(matches.filter(({ finding }) => finding.state === state).map((match) => confidenceOf(match, timeline))) ??
      CONFIDENCE_BY_CORROBORATIONS[timeline.sourceCount > 1 ? 1 : 0],
    cve_ids: findings.filter(({ isCve }) => isCve).map(({ id }) => id),
    advisory_ids: findings.filter(({ isCve }) => !isCve).map(({ id }) => id),
    unconfirmed_cve_ids: timeline.unconfirmed.filter((id) => !findings.some((finding) => finding.id === id)),
    max_epss: highest(findings.flatMap(({ epss }) => (epss ? [epss.score] : []))),
    cves: options.includeCves ? matches.filter(({ finding }) => finding.isCve).map(toDetail) : null,
  };
}
