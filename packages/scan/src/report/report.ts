// Judges what the server answered, and puts the report together.
import type { ProjectSummary, Verdict } from '@assay/api';
import type { Inventory, Origin, Placement } from '@assay/inventory';
import {
  acceptingByVex,
  isAbout,
  isInForce,
  judge,
  type Baseline,
  type FiledStatement,
  type JudgedFinding,
  type Policy,
} from '@assay/policy';
import { fails, type Level } from './level.ts';
import { mergeRows, type Judged } from './rows.ts';
import { upgradesFor, type Upgrade } from './upgrades.ts';

export interface Terms {
  policy: Policy;
  policyFile?: string;
  exceptionLines?: number[];
  statements?: FiledStatement[];
  baseline?: Baseline;
}

/** A package in one file. Those with the same `key` share one answer. */
export interface Occurrence {
  key: string;
  row: Judged['row'];
  location: Judged['location'];
  holder: Pick<Inventory, 'projects' | 'serial'>;
}

export interface Unchecked extends Placement {
  name: string;
  kind: Origin | 'manifest';
  reason: string;
}

export interface Listing {
  files?: { path: string; format: string; packages: number }[];
  occurrences: Occurrence[];
  unchecked: Unchecked[];
  billedCalls: number;
  /** The project that it was stored as. */
  project?: ProjectSummary;
}

/** For packages that were named one by one, and come from no file. */
export const listingOf = (rows: Judged['row'][]): Listing => ({
  occurrences: rows.map((row, at) => ({ key: String(at), row, location: {}, holder: { projects: [] } })),
  unchecked: [],
  billedCalls: rows.length,
});

function judgeOne({ key, row, location, holder }: Occurrence, terms: Terms, now: Date): Judged {
  const { policy, statements = [], baseline } = terms;
  const checked = { ...row, development: location.development };
  const judgement = judge(checked, policy, now, acceptingByVex(statements, checked, holder));
  const marked = (finding: JudgedFinding): JudgedFinding =>
    !finding.accepted && baseline?.has(row, finding) ? { ...finding, in_baseline: true } : finding;
  const in_baseline = (judgement.verdict === 'unknown' && baseline?.hasUnjudged(row.name)) || undefined;
  return { key, row, location, ...judgement, findings: judgement.findings.map(marked), in_baseline };
}

function exceptionsIn(judged: Judged[], { policy, exceptionLines = [] }: Terms, now: Date) {
  return policy.exceptions.map((exception, at) => {
    const matches = judged.filter(({ row, findings }) => findings.some((finding) => isAbout(exception, finding, row)));
    const status = !isInForce(exception, now) ? 'expired' : matches.length > 0 ? 'used' : 'unused';
    const packages = new Set(matches.map(({ row }) => row.purl ?? `${row.name}@${row.version}`));
    return { ...exception, line: exceptionLines[at], status, packages: [...packages] } as const;
  });
}

/** Why the scan can neither pass nor fail. */
function errorIn({ files, occurrences }: Listing, { policyFile }: Terms): string | undefined {
  if (files?.length === 0) return 'No lock file or SBOM was found';
  const broken = occurrences.filter(({ row }) => row.error).length;
  if (broken > 0) return `The server failed on ${broken} components. Run the scan again`;
  const judgedAny = occurrences.some(({ row }) => row.result && row.result.verdict !== 'unknown');
  if (!policyFile || judgedAny) return undefined;
  const isSample = occurrences.some(({ row }) => row.result?.dataset);
  return `Nothing could be judged, which is no pass under ${policyFile}${isSample ? '. Start the server with --live to load the full feeds' : ''}`;
}

export function buildReport(listing: Listing, terms: Terms, level: Level, now: Date) {
  const judged = listing.occurrences.map((occurrence) => judgeOne(occurrence, terms, now));
  const results = mergeRows(judged);
  const findings = results.flatMap((row) => row.findings);
  // The project's own code is named, but there is nothing in it to judge.
  const unjudged = listing.unchecked.filter(({ kind }) => kind !== 'own');
  const count = (verdict: Verdict) => results.filter((row) => row.verdict === verdict).length;
  const error = errorIn(listing, terms);

  const summary = {
    components: results.length + unjudged.length,
    block: count('block'),
    warn: count('warn'),
    allow: count('allow'),
    not_judged: count('unknown') + unjudged.length,
    fail_on: level,
    failed:
      judged.some((each) => fails(each, level)) ||
      (level === 'unknown' && unjudged.some(({ name }) => !terms.baseline?.hasUnjudged(name))),
    dataset: results.find(({ result }) => result?.dataset)?.result?.dataset,
    stale: results.some(({ result }) => result?.stale) || undefined,
    policy: terms.policyFile
      ? {
          file: terms.policyFile,
          preset: terms.policy.preset,
          thresholds: terms.policy.thresholds,
          exclude: terms.policy.exclude,
        }
      : undefined,
    accepted: findings.filter(({ accepted }) => accepted).length,
    in_baseline: terms.baseline && findings.filter(({ in_baseline }) => in_baseline).length,
    vex: terms.statements && {
      statements: terms.statements.length,
      accepted: findings.filter(({ accepted }) => accepted?.by === 'vex').length,
    },
    billed_calls: listing.billedCalls,
    project: listing.project && {
      name: listing.project.name,
      verdict: listing.project.verdict,
      commit: listing.project.commit,
    },
    error,
  };
  const upgrades = upgradesFor(judged);
  const report = {
    summary,
    files: listing.files ?? [],
    upgrades: upgrades.map(outlineOf),
    exceptions: exceptionsIn(judged, terms, now),
    results,
    unchecked: listing.unchecked,
  };
  return { report, judged, upgrades, policy: terms.policy };
}

const outlineOf = ({ packages, findings, clears, ...upgrade }: Upgrade) => ({
  ...upgrade,
  findings: findings.map(({ id }) => id),
  clears: clears.map(({ id }) => id),
});

/** `report` is the JSON report. The other formats are written from the rest too. */
export type Scan = ReturnType<typeof buildReport>;
export type Report = Scan['report'];
