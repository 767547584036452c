import { ITEM_FAILED, type CheckResult, type EcosystemId, type SbomRow, type SbomSummary } from '@assay/api';
import { outlineOf, splitGaps, splitLines, type CheckTuple, type Outline } from '@assay/contracts';
import { mapComponent } from '@assay/domain';
import type { Sbom } from '@assay/inventory';
import { pacer } from '@assay/runtime';

const NULL = Buffer.from('null');
const ROW_END = Buffer.from('}');
const decoder = new TextDecoder();

/** A line is a result, or a gap in its place. */
const outlineIn = (line: Uint8Array): Outline =>
  splitGaps(line).gaps[0] ?? outlineOf(JSON.parse(decoder.decode(line)) as CheckResult);

function count(summary: SbomSummary, outline: Outline | undefined): void {
  summary.verdict_counts[outline?.verdict ?? 'unknown']++;
  if (outline?.risk_state) summary.risk_state_counts[outline.risk_state]++;
  if (outline?.compromised) summary.compromised_count++;
}

/** Checks a document's components in bulk and returns the response's body, with any gaps that the check left. */
export async function report(
  { specVersion, components }: Sbom,
  includeCves: boolean,
  check: (checks: CheckTuple[]) => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const mapped = components.map(mapComponent);
  const checks = mapped
    .filter((row) => !row.outside_coverage)
    .map(({ name, version, ecosystem }): CheckTuple => [
      name,
      version,
      (ecosystem as EcosystemId | null) ?? 'product',
      includeCves,
    ]);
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
  const pace = pacer();
  const rows: Uint8Array[] = [];
  let next = 0;
  for (const [at, component] of mapped.entries()) {
    if (pace.due()) await pace.rest();
    const line = component.outside_coverage ? undefined : lines[next++];
    const row: Omit<SbomRow, 'result'> = {
      ...component,
      error: line || component.outside_coverage ? null : ITEM_FAILED,
    };
    count(summary, line ? outlineIn(line) : undefined);
    rows.push(Buffer.from(`${at > 0 ? ',' : ''}${JSON.stringify(row).slice(0, -1)},"result":`), line ?? NULL, ROW_END);
  }
  return Buffer.concat([Buffer.from(`{"summary":${JSON.stringify(summary)},"results":[`), ...rows, Buffer.from(']}')]);
}
