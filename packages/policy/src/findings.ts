// Everything that a result holds against a package, as one list.
import { ADVISORY_ID, type CheckResult, type CveDetail, type FindingDetail, type RiskState } from '@assay/api';
import { OWN_IDS } from './policy.ts';

export interface Finding {
  kind: 'vulnerability' | keyof typeof OWN_IDS;
  id: string;
  aliases: string[];
  summary: string | null;
  risk_state: RiskState;
  severity?: FindingDetail['severity'];
  cvss_score?: number | null;
  epss_score?: number | null;
  actively_exploited?: boolean;
  /** Null when there is no fix, and missing when the server did not say which it is. */
  fixed_version?: string | null;
  conditions?: FindingDetail['conditions'];
}

/** It is listed, and its source says that it needs no action. */
export const isMinor = ({ conditions = [] }: Pick<Finding, 'conditions'>) =>
  conditions.some(({ kind }) => kind === 'unimportant' || kind === 'notice');

function vulnerability(id: string, detail: Omit<CveDetail, 'cve_id'> | undefined, result: CheckResult): Finding {
  // Without a record of its own, a finding is taken to be as bad as the worst.
  if (!detail)
    return {
      ...{ kind: 'vulnerability', id, aliases: [], summary: null, risk_state: result.risk_state ?? 'high' },
      ...{ actively_exploited: result.actively_exploited, epss_score: result.max_epss },
    };
  const { summary = null, risk_state, severity, cvss_score, epss_score, actively_exploited, conditions } = detail;
  // A range may end without naming a fix. The package's own `fixed_version` then lies past that end.
  // A fix that is itself compromised is not offered. That does not make the flaw one that nobody has fixed.
  const isFixWithheld = result.compromised_versions !== undefined && /<(?!=)/.test(detail.matched.range);
  const inferred = isMinor(detail) ? null : (result.fixed_version ?? (isFixWithheld ? undefined : null));
  return {
    ...{ kind: 'vulnerability', id, aliases: detail.aliases ?? [detail.matched.record], summary, risk_state },
    ...{ severity, cvss_score, epss_score, actively_exploited, conditions },
    fixed_version: detail.fixed_version === null ? inferred : detail.fixed_version,
  };
}

const other = (kind: keyof typeof OWN_IDS, summary: string | null, aliases: string[] = []): Finding => ({
  kind,
  id: OWN_IDS[kind],
  aliases,
  summary,
  risk_state: 'none',
});

/** A result names its malware record only by an address, which ends in the id. */
const recordAt = (url: string | null) => (url?.split('/').slice(-1) ?? []).filter((id) => ADVISORY_ID.test(id));

/** For a result with `include=cves`. */
export function findingsOf(result: CheckResult): Finding[] {
  const { supply_chain: incident, typosquat, cves, advisories = [], cve_ids = [], advisory_ids = [] } = result;
  const details = new Map<string, Omit<CveDetail, 'cve_id'>>([
    ...(cves ?? []).map((cve) => [cve.cve_id, cve] as const),
    ...advisories.map((advisory) => [advisory.id, advisory] as const),
  ]);
  const findings = [
    ...(incident?.compromised ? [other('malware', incident.description, recordAt(incident.advisory_url))] : []),
    ...[...cve_ids, ...advisory_ids].map((id) => vulnerability(id, details.get(id), result)),
    ...(typosquat ? [other('look_alike', `The name looks like ${typosquat.resembles}.`)] : []),
  ];
  return findings.length === 0 && result.verdict === 'warn' ? [other('doubtful', result.note ?? null)] : findings;
}
