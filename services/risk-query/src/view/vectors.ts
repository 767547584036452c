// NVD has no vector for many CVEs, and errata and Go's advisories have none of their own. A distribution's record of the
// same CVE often has one. npm, PyPI and products borrow none, so that loading a distribution changes none of their answers.
import { isBaseEcosystem } from '@assay/api';
import { cvesOf, isErratum, splitSubject, type StoredFacts, type SubjectRecords } from '@assay/domain';
import type { Sql } from '@assay/event-store';

const LENDERS = ['osv:', 'osv:DEBIAN-', 'osv:ALPINE-', 'osv:UBUNTU-'];

/** The CVE for which the record with this key can lend its vector. Any other key stays as it is. */
export const lentCve = (key: string) => key.replace(/^osv:([A-Z]+-)?(?=CVE-)/, '');

const borrows = (kind: string) => !isBaseEcosystem(kind) && kind !== 'cpe' && kind !== 'bitnami';

function withoutVector({ entries, nvd }: SubjectRecords): string[] {
  const all = [...entries.map(({ facts }) => facts), ...nvd];
  const scored = new Set(all.flatMap((facts) => (facts.cvss && !isErratum(facts) ? cvesOf(facts) : [])));
  return [...new Set(all.flatMap(cvesOf))].filter((cve) => !scored.has(cve));
}

/** Adds the vectors that can be borrowed to what NVD says of each subject's CVEs. */
export async function borrowVectors(sql: Sql, stored: Map<string, SubjectRecords>): Promise<void> {
  const lacking = [...stored]
    .filter(([subject]) => borrows(splitSubject(subject)[0]))
    .map(([, records]) => ({ records, cves: withoutVector(records) }));
  const wanted = [...new Set(lacking.flatMap(({ cves }) => cves))];
  if (wanted.length === 0) return;

  const rows = await sql.query<{ key: string; facts: StoredFacts }>(
    `SELECT key, facts::json FROM records WHERE key = ANY($1) AND strpos(facts, '"cvss":') > 0 ORDER BY key`,
    [wanted.flatMap((cve) => LENDERS.map((prefix) => prefix + cve))],
  );
  const lent = new Map(rows.map(({ key, facts }) => [lentCve(key), facts]));
  for (const { records, cves } of lacking) {
    const known = new Map(records.nvd.map((facts) => [facts.id, facts]));
    for (const id of cves) {
      const lender = lent.get(id);
      if (lender) known.set(id, { id, source: lender.source, ...known.get(id), cvss: lender.cvss });
    }
    records.nvd = [...known.values()];
  }
}
