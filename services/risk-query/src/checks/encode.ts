import { Risk, type CheckResult } from '@assay/api';

/**
 * The JSON of the risk fields, which is most of a result. Every version in one segment of a timeline shares one
 * assessment, so its `cve_ids` array identifies these fields, and an entry lives only as long as that assessment.
 */
const riskJson = new WeakMap<string[], string>();
const RISK_FIELDS = Object.keys(Risk.shape).filter((name) => name !== 'cves');

type Rest = 'cves' | Exclude<keyof CheckResult, keyof Risk | 'supported' | 'product' | 'version' | 'verdict'>;

const PLAIN = /^[\w.@/:+~-]*$/;
/** The same as JSON.stringify, without calling it for an ordinary name or version. */
export const quoted = (text: string) => (PLAIN.test(text) ? `"${text}"` : JSON.stringify(text));

/** The last stage of a check. It gives the same text as JSON.stringify. */
export function encode(result: CheckResult): string {
  const { supported, product, version, verdict, cve_ids } = result;
  if (!cve_ids) return JSON.stringify(result);

  let risk = riskJson.get(cve_ids);
  if (risk === undefined) riskJson.set(cve_ids, (risk = JSON.stringify(result, RISK_FIELDS).slice(1, -1)));
  const rest = JSON.stringify({
    cves: result.cves,
    advisories: result.advisories,
    last_updated: result.last_updated,
    stale: result.stale,
    reason: result.reason,
    note: result.note,
    suggestions: result.suggestions,
    supply_chain: result.supply_chain,
    compromised_versions: result.compromised_versions,
    ecosystem: result.ecosystem,
    distribution: result.distribution,
    also_in: result.also_in,
    supply_chain_monitored: result.supply_chain_monitored,
    typosquat: result.typosquat,
    dataset: result.dataset,
  } satisfies Record<Rest, unknown>).slice(1);
  return `{"supported":${supported},"product":${quoted(product)},"version":${quoted(version)},"verdict":"${verdict}",${risk},${rest}`;
}
