import { CVE_ID, type RiskState } from '@assay/api';
import type { Facts, Span } from '@assay/contracts';
import { bestCvss, readVector, type Vector } from './cvss.ts';

/** What one record says about one subject. */
export interface Entry {
  facts: Facts;
  spans: Span[];
}

export interface Signals {
  /** NVD's record of a CVE that some other record names as an alias. */
  nvd(cve: string): Facts | undefined;
  exploited(cve: string): boolean;
  epss(cve: string): { score: number; percentile: number } | undefined;
}

/** One flaw, however many records describe it. */
export interface Finding {
  id: string;
  isCve: boolean;
  entries: Entry[];
  state: Exclude<RiskState, 'none'>;
  score: number | null;
  vector: Vector | undefined;
  codeExecution: boolean;
  exploited: boolean;
  epss: ReturnType<Signals['epss']>;
  textBounds: string[];
  nvd: Facts | undefined;
}

const idsOf = (facts: Facts) => [facts.id, ...(facts.aliases ?? [])];
export const cvesOf = (facts: Facts): string[] => idsOf(facts).filter((id) => CVE_ID.test(id));

function stateOf(exploited: boolean, vector: Vector | undefined, labels: (string | undefined)[]): Finding['state'] {
  if (exploited) return 'critical';
  if (vector) return !vector.network ? 'low' : vector.needsPrivileges ? 'elevated' : 'high';
  const given = labels.filter((label) => label !== undefined);
  if (given.some((label) => label === 'critical' || label === 'high')) return 'high';
  return given.length > 0 && given.every((label) => label === 'low') ? 'low' : 'elevated';
}

function toFinding(id: string, entries: Entry[], signals: Signals): Finding {
  const isCve = CVE_ID.test(id);
  const nvd = isCve ? (entries.find(({ facts }) => facts.id === id)?.facts ?? signals.nvd(id)) : undefined;
  const records = [...entries.map(({ facts }) => facts), ...(nvd ? [nvd] : [])];
  const cvss = bestCvss(records.map((facts) => facts.cvss));
  const vector = cvss && readVector(cvss);
  const exploited = isCve && signals.exploited(id);
  return {
    id,
    isCve,
    entries,
    state: stateOf(
      exploited,
      vector,
      records.map((facts) => facts.label),
    ),
    score: cvss?.score ?? null,
    vector,
    codeExecution: Boolean(vector?.network && (vector.totalImpact || records.some((facts) => facts.injection))),
    exploited,
    epss: isCve ? signals.epss(id) : undefined,
    textBounds: nvd?.textBounds ?? [],
    nvd,
  };
}

const sortKey = (id: string) => (CVE_ID.test(id) ? id.slice(0, 9) + id.slice(9).padStart(19, '0') : id);

/**
 * Groups records into findings, sorted by id. A record with two CVEs joins both findings and does not merge them.
 * A record without a CVE joins the findings of the records that it shares an alias with.
 */
export function groupFindings(entries: Entry[], signals: Signals): Finding[] {
  const findingsById = new Map<string, string[]>();
  const groups = new Map<string, Entry[]>();
  const ordered = entries
    .map((entry) => ({ entry, cves: cvesOf(entry.facts) }))
    .sort((a, b) => Number(!a.cves.length) - Number(!b.cves.length) || (a.entry.facts.id < b.entry.facts.id ? -1 : 1));

  for (const { entry, cves } of ordered) {
    const ids = idsOf(entry.facts);
    const shared = cves.length > 0 ? cves : ids.flatMap((id) => findingsById.get(id) ?? []);
    const findings = shared.length > 0 ? [...new Set(shared)] : [entry.facts.id];
    for (const id of ids) findingsById.set(id, findings);
    for (const id of findings) groups.set(id, [...(groups.get(id) ?? []), entry]);
  }
  return [...groups]
    .map(([id, group]) => ({ key: sortKey(id), finding: toFinding(id, group, signals) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ finding }) => finding);
}
