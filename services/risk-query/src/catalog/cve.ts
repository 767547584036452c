import type { CveRecord } from '@assay/api';
import { bestCvss, productsOf, readVector, splitSubject } from '@assay/domain';
import type { View } from '../view/view.ts';
import type { CveRow } from '../view/reads.ts';

function namesOf(subject: string): string[] {
  const [kind, name] = splitSubject(subject);
  return kind === 'cpe' || kind === 'bitnami' ? productsOf(subject).map(({ slug }) => slug) : [name];
}

/** A CVE that NVD's data lacks is described from OSV, so that every id that a check returns can be looked up. */
export function describeCve(id: string, rows: CveRow[], { references, dataset }: View): CveRecord | null {
  const [first] = rows;
  if (!first || first.facts.rejected) return null;
  const cvss = bestCvss(rows.map(({ facts }) => facts.cvss));
  const vector = cvss && readVector(cvss);
  const epss = references.epss(id);
  const subjects = rows
    .filter(({ facts }) => !(first.facts.configured && facts.source === 'bitnami'))
    .flatMap((row) => row.subjects);
  return {
    cve_id: id,
    description: first.detail.description,
    cvss_score: cvss?.score ?? null,
    cvss_vector: cvss?.vector ?? null,
    actively_exploited: references.exploited(id),
    remote_exploitable: vector?.network ?? false,
    authentication_required: vector?.needsPrivileges ?? null,
    affected_products: [...new Set(subjects.flatMap(namesOf))].sort(),
    epss_score: epss?.score ?? null,
    epss_percentile: epss?.percentile ?? null,
    source_published_at: first.detail.published,
    last_checked_at: dataset.lastUpdated,
  };
}
