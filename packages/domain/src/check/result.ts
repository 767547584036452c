import type { AnyEcosystem, CheckResult, SupplyChain } from '@assay/api';
import type { Evaluation } from './evaluate.ts';
import type { Candidate } from './candidate.ts';
import type { CheckRequest } from './request.ts';

/** The state of the feeds on which one kind of answer rests. */
export interface Freshness {
  lastUpdated: string;
  /** When the first of them turns stale. */
  staleAtMs: number;
}

/** What a result says about the data that it comes from. */
export interface Provenance {
  starter: boolean;
  freshness: Record<AnyEcosystem | 'product', Freshness>;
  /** When the service first could answer at all. No incident was served before then. */
  servedSince: string;
}

const servedNoEarlierThan = (since: string, incident: SupplyChain | null) =>
  incident?.first_served_at && incident.first_served_at < since ? { ...incident, first_served_at: since } : incident;

/** The API's result without `include=cves`. The fields are in the order of its JSON, which leaves out the undefined. */
export function toResult(
  request: CheckRequest,
  candidate: Candidate,
  evaluation: Evaluation,
  { verdict, note }: Pick<CheckResult, 'verdict' | 'note'>,
  dataset: Provenance,
  now: Date,
): CheckResult {
  const assessment = evaluation.coverage === 'none' ? undefined : evaluation.assessment;
  const risk = assessment?.risk;
  const freshness = assessment && dataset.freshness[candidate.ecosystem ?? 'product'];
  return {
    supported: assessment !== undefined,
    product: request.name,
    version: request.version,
    verdict,
    risk_state: risk?.risk_state,
    risk_factors: risk?.risk_factors,
    actively_exploited: risk?.actively_exploited,
    remote_exploitable: risk?.remote_exploitable,
    authentication_required: risk?.authentication_required,
    patch_available: risk?.patch_available,
    fixed_version: risk?.fixed_version,
    fix_inferred: risk?.fix_inferred,
    safe_version: risk?.safe_version,
    confidence: risk?.confidence,
    cve_ids: risk?.cve_ids,
    advisory_ids: risk?.advisory_ids,
    unconfirmed_cve_ids: risk?.unconfirmed_cve_ids,
    max_epss: risk?.max_epss,
    cves: assessment && null,
    advisories: undefined,
    last_updated: freshness?.lastUpdated,
    stale: freshness && now.getTime() > freshness.staleAtMs ? (true as const) : undefined,
    reason: evaluation.coverage === 'none' ? evaluation.reason : undefined,
    note,
    suggestions: candidate.suggestions.length > 0 ? candidate.suggestions : undefined,
    supply_chain: servedNoEarlierThan(dataset.servedSince, evaluation.incident),
    compromised_versions: evaluation.compromisedVersions,
    ecosystem: candidate.ecosystem,
    distribution: candidate.distribution,
    also_in: candidate.alsoIn,
    supply_chain_monitored: candidate.target !== undefined && 'ecosystem' in candidate.target,
    typosquat: evaluation.lookAlike,
    dataset: dataset.starter ? ('starter' as const) : undefined,
  } satisfies Record<keyof CheckResult, unknown>;
}
