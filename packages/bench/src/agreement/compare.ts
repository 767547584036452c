// Sets the two answers about one version side by side.
import type { AssayAnswer } from './assay.ts';
import type { PeerAnswer } from './peer.ts';

export interface Comparison {
  /** How many CVEs osv-scanner reports, and how many of those Assay does. */
  expected: number;
  reported: number;
  /** osv-scanner matches no record at all. */
  clean: boolean;
  /** Assay has a finding of any kind. */
  flagged: boolean;
  judged: boolean;
  /** In words, one for each record. */
  differences: string[];
}

const MAX_LISTED = 6;

function byEvidence(side: string, findings: [id: string, evidence: string][]): string[] {
  const groups = new Map<string, string[]>();
  for (const [id, evidence] of findings) groups.set(evidence, [...(groups.get(evidence) ?? []), id]);
  return [...groups].map(([evidence, ids]) => {
    const more = ids.length > MAX_LISTED ? ` and ${ids.length - MAX_LISTED} more` : '';
    return `only ${side}: ${ids.slice(0, MAX_LISTED).join(', ')}${more} by ${evidence}`;
  });
}

export function compare({ result, error }: AssayAnswer, theirs: PeerAnswer): Comparison {
  const { cve_ids = [], advisory_ids = [], advisories = [], unconfirmed_cve_ids = [] } = result ?? {};
  const malware = result?.supply_chain?.compromised ? ['malware'] : [];
  const judged = result?.supported === true;
  const clean = theirs.records.length === 0;

  // A record whose CVE was rejected is reported under its own id, with that CVE as an alias.
  const ours = new Set([...cve_ids, ...advisories.flatMap(({ aliases }) => aliases)]);
  const missed = [...theirs.cves].filter(([cve]) => !ours.has(cve));
  const extra = [...cve_ids.filter((cve) => !theirs.cves.has(cve)), ...(clean ? [...advisory_ids, ...malware] : [])];
  const evidenceFor = (id: string) => {
    const finding = result?.cves?.find(({ cve_id }) => cve_id === id) ?? advisories.find((other) => other.id === id);
    return finding ? `${finding.matched.record} ${finding.matched.range}` : 'an incident';
  };

  return {
    expected: theirs.cves.size,
    reported: theirs.cves.size - missed.length,
    clean,
    flagged: cve_ids.length + advisory_ids.length + malware.length > 0,
    judged,
    differences: judged
      ? [
          ...byEvidence(
            'Assay',
            extra.map((id) => [id, evidenceFor(id)]),
          ),
          ...byEvidence(
            'osv-scanner',
            missed.map(([cve, id]) => [cve, unconfirmed_cve_ids.includes(cve) ? `${id} (unconfirmed in Assay)` : id]),
          ),
        ]
      : [`not judged, where osv-scanner has ${theirs.cves.size} CVEs: ${error ?? result?.note ?? result?.reason}`],
  };
}

/** Both lists are about the same versions, in the same order. */
export const compareAll = (ours: AssayAnswer[], theirs: PeerAnswer[]) =>
  theirs.map((answer, at) => compare(ours[at] ?? { result: null, error: 'it has no answer' }, answer));
