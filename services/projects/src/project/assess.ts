// One holding's findings under its project's terms, by the gate's own rules.
import { ITEM_FAILED, type CheckResult } from '@assay/api';
import type { Plan } from '@assay/domain';
import {
  acceptingByVex,
  describeRule,
  judge,
  judgementOf,
  moveTo,
  whyUncovered,
  worstOfEach,
  type Location,
  type ProjectTerms,
} from '@assay/policy';
import type { Finding, Holding } from './events.ts';

const MAX_SUMMARY_CHARS = 500;
const MAX_IDS = 50;

export interface Answer {
  /** Null when the check failed, or nothing could be asked. */
  result: CheckResult | null;
  /** The ids of the malware records that name the version. */
  records: string[];
}

export interface Assessment {
  /** Undefined when the check failed. Then the findings that the holding had still stand. */
  findings: Omit<Finding, 'since'>[] | undefined;
  /** Why its verdict is unknown, if it is. */
  unjudged: string | null;
}

/** Places are judged alike unless one is for development, or VEX may speak of only one. */
function differing(locations: Location[], { vex }: ProjectTerms): Location[] {
  const keyOf = ({ development, file, ref }: Location) =>
    JSON.stringify(vex.length > 0 ? [development, file, ref] : [development]);
  return locations.length === 0 ? [{}] : [...new Map(locations.map((each) => [keyOf(each), each])).values()];
}

export function assess(
  holding: Holding,
  { row }: Plan,
  { result, records }: Answer,
  terms: ProjectTerms,
  now: Date,
): Assessment {
  if (!result)
    return row.outside_coverage
      ? { findings: [], unjudged: holding.unchecked ?? whyUncovered({ ...row, result }) ?? '' }
      : { findings: undefined, unjudged: ITEM_FAILED };

  const { policy, vex, files } = terms;
  const judged = differing(holding.locations, terms).flatMap(({ development, file, ref }) => {
    const checked = { ...row, result, development, bom_ref: ref };
    const holder = (vex.length > 0 && files.find(({ path }) => path === file)) || { projects: [] };
    return judge(checked, policy, now, acceptingByVex(vex, checked, holder)).findings;
  });
  const { verdict, findings } = judgementOf(result, worstOfEach(judged));
  const move_to = (findings.length > 0 && moveTo({ ...row, result }, findings)) || null;

  return {
    unjudged: verdict === 'unknown' ? (result.note ?? whyUncovered({ result }) ?? 'it cannot be cleared') : null,
    findings: findings.map(({ kind, id, aliases, ...finding }) => ({
      holding: holding.id,
      purl: holding.purl ?? '',
      name: row.name,
      version: row.version,
      ecosystem: row.ecosystem,
      kind,
      id,
      ids: [...new Set([...(kind === 'vulnerability' ? [id] : kind === 'malware' ? records : []), ...aliases])].slice(
        0,
        MAX_IDS,
      ),
      summary: finding.summary?.slice(0, MAX_SUMMARY_CHARS) ?? null,
      verdict: finding.verdict,
      reason: describeRule(finding.rule, policy),
      risk_state: finding.risk_state,
      severity: finding.severity ?? null,
      cvss_score: finding.cvss_score ?? null,
      actively_exploited: finding.actively_exploited ?? false,
      move_to,
      accepted: finding.accepted,
      expired: finding.expired,
    })),
  };
}
