// The exceptions that are in force, as an OpenVEX document.
import { hash } from 'node:crypto';
import { isAbout, type Exception } from '@assay/policy';
import { groupBy, type Judged, type Scan } from '@assay/scan';

const productOf = ({ purl, name, version }: Judged['row']) =>
  purl ?? `pkg:generic/${encodeURIComponent(name)}@${encodeURIComponent(version)}`;

/** A statement for each flaw that an exception accepts, about exactly the packages in which it does. */
function statementsFor(exception: Exception, judged: Judged[]) {
  const accepted = judged.flatMap(({ row, findings }) =>
    findings
      .filter((finding) => finding.kind === 'vulnerability' && isAbout(exception, finding, row))
      .map(({ id, aliases }) => ({ id, aliases, product: productOf(row) })),
  );
  return groupBy(accepted, ({ id }) => id).map((group) => ({
    vulnerability: { name: group[0].id, aliases: group[0].aliases },
    products: [...new Set(group.map(({ product }) => product))].map((purl) => ({ '@id': purl })),
    status: 'not_affected',
    justification: exception.justification,
    impact_statement: exception.reason,
    status_notes: `Accepted until ${exception.expires}.`,
  }));
}

export function toOpenVex({ report, judged }: Scan, now: Date) {
  const statements = report.exceptions
    .filter(({ status }) => status === 'used')
    .flatMap((exception) => statementsFor(exception, judged));
  return {
    '@context': 'https://openvex.dev/ns/v0.2.0',
    '@id': `urn:assay:vex:${hash('sha256', JSON.stringify(statements))}`,
    author: `The authors of ${report.summary.policy?.file ?? 'the policy'}`,
    timestamp: now.toISOString(),
    version: 1,
    tooling: 'Assay',
    statements,
  };
}
