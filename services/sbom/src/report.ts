import { ITEM_FAILED, type CheckResult, type Component, type SbomRow, type SbomSummary } from '@assay/api';
import { outlineOf, splitGaps, splitLines, type CheckTuple, type Outline } from '@assay/contracts';
import { answersThroughOwner, type Plan, type Question } from '@assay/domain';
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

type Line = Uint8Array | null | undefined;

/**
 * What the plans ask. Only the probes are shared: a result that several rows repeated would escape the limit on
 * how much risk-query writes at once.
 */
function questionsOf(plans: Plan[], includeCves: boolean) {
  const checks: CheckTuple[] = [];
  const probes = new Map<string, number>();
  const ask = (question: Question) => checks.push([...question, includeCves]) - 1;
  function askOnce(question: Question): number {
    const at = probes.get(question[0]) ?? ask(question);
    probes.set(question[0], at);
    return at;
  }
  const places = plans.map(({ question, owner }) => {
    if (!question) return undefined;
    if (!owner) return { own: ask(question) };
    const shared = [owner.probe, ...(owner.history ? [owner.history] : [])].map(askOnce);
    return { own: ask(question), through: [ask(owner.question), ...shared] };
  });
  return { checks, places };
}

type Places = ReturnType<typeof questionsOf>['places'][number];

/** The line that answers for a row. There is none if any of its checks failed. */
function answerAt(places: Places, lines: Line[]): { line?: Line; isOwners?: boolean } {
  if (!places?.through) return { line: places && lines[places.own] };
  const asked = [places.own, ...places.through].map((at) => lines[at]);
  const [own, owner, probe, history] = asked;
  if (!own || !owner || !probe || !asked.every(Boolean)) return {};
  const isOwners = answersThroughOwner(
    outlineIn(own),
    outlineIn(owner),
    outlineIn(probe),
    history ? outlineIn(history) : undefined,
  );
  return { line: isOwners ? owner : own, isOwners };
}

/** Checks a document's components in bulk and returns the response's body, with any gaps that the check left. */
export async function report(
  { specVersion, components }: Sbom,
  plan: (component: Component) => Plan,
  includeCves: boolean,
  check: (checks: CheckTuple[]) => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const plans = components.map(plan);
  const { checks, places } = questionsOf(plans, includeCves);
  const lines = checks.length > 0 ? splitLines(await check(checks)) : [];
  const outside = plans.filter(({ row }) => row.outside_coverage).length;

  const summary: SbomSummary = {
    component_count: plans.length,
    mapped_count: plans.length - outside,
    outside_coverage_count: outside,
    risk_state_counts: { critical: 0, high: 0, elevated: 0, low: 0, none: 0 },
    compromised_count: 0,
    verdict_counts: { block: 0, warn: 0, unknown: 0, allow: 0 },
    billed_calls: plans.length,
    spec_version: specVersion,
  };
  const pace = pacer();
  const rows: Uint8Array[] = [];
  for (const [at, { row: component, owner }] of plans.entries()) {
    if (pace.due()) await pace.rest();
    const { line, isOwners } = answerAt(places[at], lines);
    const row: Omit<SbomRow, 'result'> = {
      ...component,
      installed_by: isOwners ? owner?.named : undefined,
      error: line || component.outside_coverage ? null : ITEM_FAILED,
    };
    count(summary, line ? outlineIn(line) : undefined);
    rows.push(Buffer.from(`${at > 0 ? ',' : ''}${JSON.stringify(row).slice(0, -1)},"result":`), line ?? NULL, ROW_END);
  }
  return Buffer.concat([Buffer.from(`{"summary":${JSON.stringify(summary)},"results":[`), ...rows, Buffer.from(']}')]);
}
