import { isBaseEcosystem, type CveRecord } from '@assay/api';
import { bestCvss, isErratum, productsOf, readVector, splitSubject } from '@assay/domain';
import type { View } from '../view/view.ts';
import type { CveRow } from '../view/reads.ts';

const isProduct = (kind: string) => kind === 'cpe' || kind === 'bitnami';

/** Only what a check takes as a bare name. /v1/advisories has the packages of the other ecosystems. */
function namesOf(subject: string): string[] {
  const [kind, name] = splitSubject(subject);
  if (isProduct(kind)) return productsOf(subject).map(({ slug }) => slug);
  return isBaseEcosystem(kind) ? [name] : [];
}

/** Records that are only about other ecosystems speak where no other does, and errata last of all. */
function leading(rows: CveRow[]): CveRow[] {
  const base = rows.filter(
    ({ subjects }) => subjects.length === 0 || subjects.some((subject) => namesOf(subject).length > 0),
  );
  return [base, rows.filter(({ facts }) => !isErratum(facts))].find(({ length }) => length > 0) ?? rows;
}

/** A CVE that NVD's data lacks is described from OSV, so that every id that a check returns can be looked up. */
export function describeCve(id: string, all: CveRow[], { references, dataset }: View): CveRecord | null {
  const rows = leading(all);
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
