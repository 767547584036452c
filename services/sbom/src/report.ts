import { ITEM_FAILED, type CheckResult, type SbomRow, type SbomSummary } from '@assay/api';
import { splitLines, type CheckTuple } from '@assay/contracts';
import { mapComponent } from '@assay/domain';
import type { Sbom } from '@assay/inventory';

function count(summary: SbomSummary, { result }: SbomRow): void {
  summary.verdict_counts[result?.verdict ?? 'unknown']++;
  if (result?.risk_state) summary.risk_state_counts[result.risk_state]++;
  if (result?.supply_chain?.compromised) summary.compromised_count++;
}

/** Checks a document's components in bulk and returns the response's body. */
export async function report(
  { specVersion, components }: Sbom,
  includeCves: boolean,
  check: (checks: CheckTuple[]) => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const mapped = components.map(mapComponent);
  const checks = mapped
    .filter((row) => !row.outside_coverage)
    .map(({ name, version, ecosystem }): CheckTuple => [name, version, ecosystem ?? 'product', includeCves]);
  const lines = checks.length > 0 ? splitLines(await check(checks)) : [];

  const summary: SbomSummary = {
    component_count: mapped.length,
    mapped_count: checks.length,
    outside_coverage_count: mapped.length - checks.length,
    risk_state_counts: { critical: 0, high: 0, elevated: 0, low: 0, none: 0 },
    compromised_count: 0,
    verdict_counts: { block: 0, warn: 0, unknown: 0, allow: 0 },
    billed_calls: mapped.length,
    spec_version: specVersion,
  };
  const decoder = new TextDecoder();
  let next = 0;
  // The results may add up to hundreds of megabytes, so only one row at a time is held as objects.
  const rows = mapped.map((component, at) => {
    const line = component.outside_coverage ? undefined : lines[next++];
    const row: SbomRow = {
      ...component,
      error: line || component.outside_coverage ? null : ITEM_FAILED,
      result: line ? (JSON.parse(decoder.decode(line)) as CheckResult) : null,
    };
    count(summary, row);
    return Buffer.from(`${at > 0 ? ',' : ''}${JSON.stringify(row)}`);
  });
  return Buffer.concat([Buffer.from(`{"summary":${JSON.stringify(summary)},"results":[`), ...rows, Buffer.from(']}')]);
}
