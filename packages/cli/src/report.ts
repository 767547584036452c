import { RiskState, Verdict, type CheckResult, type SbomRow } from '@assay/api';
import type { Inventory } from '@assay/inventory';
import { table } from '@assay/terminal';

export const LEVELS = ['block', 'warn', 'unknown', 'critical', 'high', 'elevated', 'low', 'never'] as const;
export type Level = (typeof LEVELS)[number];

export type Row = Pick<SbomRow, 'name' | 'version' | 'result'> & Partial<SbomRow> & { line?: number };

export const verdictOf = ({ result }: Row): Verdict => result?.verdict ?? 'unknown';
export const idsOf = (result: CheckResult) => [...(result.cve_ids ?? []), ...(result.advisory_ids ?? [])];
export const moveTo = (result: CheckResult | null) => result?.safe_version ?? result?.fixed_version ?? undefined;

/** A verdict level fails on that verdict and worse. A risk level fails on that state and worse, and on malware. */
export function fails(row: Row, level: Level): boolean {
  const verdicts: readonly string[] = Verdict.options;
  const states: readonly string[] = RiskState.options;
  if (level === 'never') return false;
  if (verdicts.includes(level)) return verdicts.indexOf(verdictOf(row)) <= verdicts.indexOf(level);
  return (
    row.result?.supply_chain?.compromised === true ||
    states.indexOf(row.result?.risk_state ?? 'none') <= states.indexOf(level)
  );
}

const OUTSIDE: Record<string, string> = {
  missing_purl: 'it has no package URL',
  invalid_purl: 'its package URL cannot be read',
  missing_version: 'it has no version',
  os_package: 'it is an operating system package',
  unsupported_purl_type: 'its ecosystem is not covered',
  unknown_product: 'it is not monitored',
  unrecognized_version: 'its version is not recognised',
  unknown_release: 'its release is missing or not covered',
};

function findingsIn({ result, error, outside_coverage_reason }: Row): string {
  const ids = result ? idsOf(result) : [];
  const reason = outside_coverage_reason ?? result?.reason;
  const reasons = [
    result?.supply_chain?.compromised && `MALWARE, says ${result.supply_chain.sources.join(' and ')}`,
    result?.typosquat && `looks like ${result.typosquat.resembles}`,
    result?.actively_exploited && 'exploited in the wild',
    ids.length > 0 && ids.slice(-3).join(' ') + (ids.length > 3 ? ` and ${ids.length - 3} more` : ''),
    reason && (OUTSIDE[reason] ?? reason),
    error,
  ].filter(Boolean);
  if (reasons.length > 0) return reasons.join('; ');
  if (result?.verdict === 'warn')
    return result.compromised_versions ? 'its name is known only from malware' : 'an exploited flaw may affect it';
  if (result?.dataset) return 'nothing found in the starter set';
  return result?.verdict === 'unknown' ? 'it cannot be cleared' : 'nothing known';
}

export function explain(row: Row): string {
  const owner = row.installed_by;
  return findingsIn(row) + (owner ? `; judged through ${owner.name} ${owner.version}, which installed it` : '');
}

function worstFirst(a: Row, b: Row): number {
  const rank = (row: Row) => [
    Verdict.options.indexOf(verdictOf(row)),
    row.result?.supply_chain?.compromised ? -1 : RiskState.options.indexOf(row.result?.risk_state ?? 'none'),
    -(row.result?.max_epss ?? 0),
  ];
  const theirs = rank(b);
  return (
    rank(a)
      .map((value, at) => value - (theirs[at] ?? 0))
      .find(Boolean) ?? a.name.localeCompare(b.name, 'en')
  );
}

export function buildReport(rows: Row[], unchecked: Inventory['unchecked'], level: Level) {
  const count = (verdict: Verdict) => rows.filter((row) => verdictOf(row) === verdict).length;
  const summary = {
    components: rows.length + unchecked.length,
    block: count('block'),
    warn: count('warn'),
    allow: count('allow'),
    not_judged: count('unknown') + unchecked.length,
    fail_on: level,
    failed: rows.some((row) => fails(row, level)) || (level === 'unknown' && unchecked.length > 0),
    dataset: rows.find((row) => row.result?.dataset)?.result?.dataset,
  };
  return { summary, results: rows.toSorted(worstFirst), unchecked };
}

export type Report = ReturnType<typeof buildReport>;

export function describeSummary({
  components,
  block,
  warn,
  allow,
  not_judged,
  failed,
  fail_on,
  dataset,
}: Report['summary']): string {
  return [
    ...(dataset ? ['This Assay has only its starter set of sample data, so it cannot call anything safe.'] : []),
    `${components} ${components === 1 ? 'component' : 'components'}: ${block} block, ${warn} warn, ${allow} allow, ${not_judged} could not be judged.`,
    `${failed ? 'Failed' : 'Passed'} at --fail-on ${fail_on}.`,
  ].join('\n');
}

/** `all` lists the components that need no attention too. */
export function describeReport({ summary, results, unchecked }: Report, all: boolean): string {
  const listed = results.filter((row) => all || fails(row, 'warn') || fails(row, summary.fail_on));
  const cells = listed.map((row) => [
    verdictOf(row),
    row.result?.risk_state,
    row.name,
    row.version,
    moveTo(row.result),
    explain(row),
  ]);
  const distinct = [...new Map(cells.map((line) => [line.join('\n'), line])).values()];
  const hidden =
    results.filter((row) => verdictOf(row) === 'unknown').length -
    listed.filter((row) => verdictOf(row) === 'unknown').length;
  return [
    distinct.length > 0 && table(['VERDICT', 'RISK', 'NAME', 'VERSION', 'MOVE TO', 'WHY'], distinct),
    unchecked.length > 0 &&
      table(
        ['LINE', 'NOT CHECKED', 'WHY'],
        unchecked.map(({ line, name, reason }) => [line, name, reason]),
      ),
    describeSummary(summary) + (hidden > 0 ? ' Add --all to list those not judged.' : ''),
  ]
    .filter(Boolean)
    .join('\n\n');
}
