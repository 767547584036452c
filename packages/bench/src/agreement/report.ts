// Prints the differences and the table, and holds each row to the targets.
import type { Comparison } from './compare.ts';

const MIN_REPORTED = 0.995;
const MAX_FLAGGED = 0.005;

export interface Row {
  title: string;
  comparisons: Comparison[];
  /** It is shown, but the other scan of its ecosystem is the one held to the targets. */
  aside?: boolean;
}

export interface Outcome {
  rows: Row[];
  /** What was not compared, and why. */
  left: string[];
}

export function printDifferences(label: string, differences: string[]): void {
  if (differences.length > 0) console.log([label, ...differences].join('\n  '));
}

function figuresOf({ comparisons }: Row) {
  const sum = (value: (one: Comparison) => number | boolean) =>
    comparisons.reduce((total, one) => total + Number(value(one)), 0);
  return {
    same: sum(({ differences }) => differences.length === 0),
    unjudged: sum(({ judged }) => !judged),
    expected: sum(({ expected }) => expected),
    reported: sum(({ reported }) => reported),
    clean: sum(({ clean }) => clean),
    flagged: sum(({ clean, flagged }) => clean && flagged),
  };
}

export function misses(row: Row): boolean {
  const { expected, reported, clean, flagged } = figuresOf(row);
  return !row.aside && (reported < MIN_REPORTED * expected || (flagged > 0 && flagged >= MAX_FLAGGED * clean));
}

const share = (part: number, whole: number) =>
  `${part} of ${whole}${whole > 0 ? ` (${((100 * part) / whole).toFixed(2)}%)` : ''}`;

export function printTable(rows: Row[]): void {
  const head = ['', 'Versions', 'Same CVEs', 'Not judged', 'Its CVEs reported', 'Its clean ones flagged', 'Targets'];
  const lines = rows.map((row) => {
    const { same, unjudged, expected, reported, clean, flagged } = figuresOf(row);
    const outcome = row.aside ? '' : misses(row) ? 'MISSED' : 'met';
    const cells = [row.comparisons.length, same, unjudged, share(reported, expected), share(flagged, clean)];
    return [row.title, ...cells.map(String), outcome];
  });
  const widths = head.map((title, at) => Math.max(title.length, ...lines.map((line) => line[at]?.length ?? 0)));
  console.log();
  for (const line of [head, ...lines])
    console.log(
      line
        .map((cell, at) => cell.padEnd(widths[at] ?? 0))
        .join('  ')
        .trimEnd(),
    );
  console.log(
    `\nTargets: at least ${100 * MIN_REPORTED}% of osv-scanner's CVEs, and under ${100 * MAX_FLAGGED}% of its clean versions.`,
  );
}
