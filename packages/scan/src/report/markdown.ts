// The report as a comment on a pull request.
import { describeRule, type Policy } from '@assay/policy';
import { printable } from '@assay/text';
import { findingFails } from './level.ts';
import type { Scan } from './report.ts';
import type { Upgrade } from './upgrades.ts';
import * as words from './words.ts';

/** With six tables, this stays under GitHub's limit of 65,536 characters for a comment. */
const MAX_TABLE_CHARS = 10_000;
const MAX_CELL = 200;

/** These would end a code span, or undo the escape of a cell's border. */
const BREAKS_OUT = /`|\\+(?=\|)/g;

/** Outside text is always in a code span, where it can be no link, mention, image or tag. */
const code = (text: string) =>
  `\`${words.shorten(printable(text), MAX_CELL).replace(BREAKS_OUT, "'").replaceAll('|', '\\|') || ' '}\``;

function table(header: string[], rows: string[][]): string {
  const lines: string[] = [];
  let chars = 0;
  for (const row of [header, header.map(() => '---'), ...rows]) {
    const line = `| ${row.join(' | ')} |`;
    if ((chars += line.length + 1) > MAX_TABLE_CHARS) break;
    lines.push(line);
  }
  const cut = rows.length + 2 - lines.length;
  return lines.join('\n') + (cut > 0 ? `\n\nAnd ${cut} more, which the JSON report lists.` : '');
}

const folded = (title: string, header: string[], rows: string[][]) =>
  rows.length > 0 && `<details><summary>${title} (${rows.length})</summary>\n\n${table(header, rows)}\n\n</details>`;

const UPGRADE_HEADER = ['Package', 'What to do', 'Rule', 'Findings', 'Where'];

const rowOf = (upgrade: Upgrade, policy: Policy) => [
  code(`${upgrade.name} ${words.some(upgrade.versions, 3)}`),
  code(words.actionFor(upgrade)),
  describeRule(upgrade.rule, policy),
  code(words.some(upgrade.findings.map(words.idOf), 3)),
  words.some(
    upgrade.packages.map(({ location }) => code(words.whereIs(location))),
    2,
  ),
];

export function toMarkdown({ report, upgrades, policy }: Scan): string {
  const { summary, results, exceptions, unchecked } = report;
  const isUrgent = ({ verdict, findings }: Upgrade) =>
    verdict === 'block' || findings.some((finding) => findingFails(finding, summary.fail_on));
  const rowsOf = (some: Upgrade[]) => some.map((upgrade) => rowOf(upgrade, policy));
  const urgent = upgrades.filter(isUrgent);
  const findings = results.flatMap((row) =>
    row.findings.map((finding) => ({
      finding,
      cells: [code(`${row.name} ${row.version}`), code(words.idOf(finding))],
    })),
  );

  return [
    `### Assay: ${summary.error ? 'no verdict' : summary.failed ? 'failed' : 'passed'}`,
    summary.error && code(summary.error),
    words.describeSummary(summary).replaceAll('\n', ' '),
    urgent.length > 0 && table(UPGRADE_HEADER, rowsOf(urgent)),
    folded('Warnings', UPGRADE_HEADER, rowsOf(upgrades.filter((upgrade) => !isUrgent(upgrade)))),
    folded(
      'Accepted',
      ['Package', 'Finding', 'Reason'],
      findings
        .filter(({ finding }) => finding.accepted)
        .map(({ finding, cells }) => [...cells, code(words.whyAccepted(finding))]),
    ),
    folded(
      'In the baseline',
      ['Package', 'Finding'],
      findings.filter(({ finding }) => finding.in_baseline).map(({ cells }) => cells),
    ),
    folded(
      'Exceptions to look at',
      ['Exception'],
      exceptions
        .filter(({ status }) => status !== 'used')
        .map((exception) => [code(words.describeException(exception))]),
    ),
    folded(
      'Not judged',
      ['Name', 'Where', 'Why'],
      [
        ...unchecked.map((entry) => [entry.name, words.placeOf(entry), entry.reason]),
        ...results
          .filter(({ verdict }) => verdict === 'unknown')
          .map((row) => [row.name, words.placeOf(row), words.explain(row, [])]),
      ].map((cells) => cells.map(code)),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
