import { ITEM_FAILED, type CheckResult, type SbomSummary } from '@assay/api';
import { splitLines, type CheckTuple } from '@assay/contracts';
import { mapComponent } from '@assay/domain';
import type { Sbom } from '@assay/inventory';

const NULL = Buffer.from('null');

/** The response, with each result's JSON as it came. An answer is undefined for a row that was not checked. */
function bodyOf(summary: SbomSummary, rows: { fields: object; answer: Uint8Array | null | undefined }[]): Uint8Array {
  const pieces = rows.flatMap(({ fields, answer }, at) => {
    const opening = JSON.stringify({ ...fields, error: answer === null ? ITEM_FAILED : null }).slice(0, -1);
    return [Buffer.from(`${at > 0 ? '},' : ''}${opening},"result":`), answer ?? NULL];
  });
  return Buffer.concat([
    Buffer.from(`{"summary":${JSON.stringify(summary)},"results":[`),
    ...pieces,
    Buffer.from(`${rows.length > 0 ? '}' : ''}]}`),
  ]);
}

/** Checks a document's components in bulk and returns the response's body. */
export async function report(
  { specVersion, components }: Sbom,
  includeCves: boolean,
  check: (questions: CheckTuple[]) => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const mapped = components.map(mapComponent);
  const questions = mapped
    .filter((row) => !row.outside_coverage)
    .map(({ name, version, ecosystem }): CheckTuple => [name, version, ecosystem ?? 'product', includeCves]);
  const answers = questions.length > 0 ? splitLines(await check(questions)) : [];
  let next = 0;
  const rows = mapped.map((fields) => ({
    fields,
    answer: fields.outside_coverage ? undefined : (answers[next++] ?? null),
  }));

  const summary: SbomSummary = {
    component_count: rows.length,
    mapped_count: questions.length,
    outside_coverage_count: rows.length - questions.length,
    risk_state_counts: { critical: 0, high: 0, elevated: 0, low: 0, none: 0 },
    compromised_count: 0,
    verdict_counts: { block: 0, warn: 0, unknown: 0, allow: 0 },
    billed_calls: rows.length,
    spec_version: specVersion,
  };
  const decoder = new TextDecoder();
  for (const { answer } of rows) {
    const result = answer ? (JSON.parse(decoder.decode(answer)) as CheckResult) : undefined;
    summary.verdict_counts[result?.verdict ?? 'unknown']++;
    if (result?.risk_state) summary.risk_state_counts[result.risk_state]++;
    if (result?.supply_chain?.compromised) summary.compromised_count++;
  }
  return bodyOf(summary, rows);
}
