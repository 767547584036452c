// The report for a terminal or a CI log. What fails the scan is given in full, and the rest a line each.
import { TITLES, type AnyEcosystem } from '@assay/api';
import { describeRule, type JudgedFinding, type Policy } from '@assay/policy';
import { findingFails, groupBy, words, type Report, type Scan, type Upgrade } from '@assay/scan';
import { table } from '@assay/terminal';
import { printable } from '@assay/text';

const MAX_SUMMARY = 80;
const MAX_PLACES = 3;
const MAX_FINDINGS = 8;
const MAX_UNCHECKED = 30;
const SUGGESTED_DAYS = 90;

const indented = (text: string) => text.replace(/^/gm, '  ');
const section = (title: string, header: string[], rows: Parameters<typeof table>[1]) =>
  rows.length > 0 && `${printable(title)}\n${indented(table(header, rows))}`;

const rest = (count: number, noun: string) => (count > 0 ? [`and ${words.counted(count, `more ${noun}`)}`] : []);

function inFull(upgrade: Upgrade, policy: Policy, all: boolean): string {
  const { verdict, name, versions, ecosystem, packages, findings } = upgrade;
  const registry = ecosystem ? ` (${TITLES[ecosystem as AnyEcosystem] ?? ecosystem})` : '';
  const places = new Set(
    packages.map(({ row, location }) => {
      const which = versions.length > 1 || row.name !== name ? `${row.name} ${row.version} ` : '';
      return `${which}in ${words.whereIs(location)}${row.installed_by ? `, installed by ${row.installed_by.name}` : ''}`;
    }),
  );
  const [maxPlaces, maxFindings] = all ? [Infinity, Infinity] : [MAX_PLACES, MAX_FINDINGS];
  const lineOf = (finding: JudgedFinding) => [
    finding.verdict,
    words.idOf(finding),
    `rule: ${describeRule(finding.rule, policy)}${finding.expired ? ' (its exception expired)' : ''}`,
    words.scoresOf(finding),
    words.shorten(finding.summary?.replace(/\s+/g, ' ') ?? '', MAX_SUMMARY),
  ];
  const details = [
    ...[...places].slice(0, maxPlaces).map(printable),
    ...rest(places.size - maxPlaces, 'place'),
    table([], findings.slice(0, maxFindings).map(lineOf)),
    ...rest(findings.length - maxFindings, 'finding'),
  ];
  const title = `${verdict.toUpperCase()} ${name} ${words.some(versions, 4)}${registry}: ${words.actionFor(upgrade)}`;
  return `${printable(title)}\n${indented(details.join('\n'))}`;
}

const inBrief = ({ verdict, name, versions, move_to, rule, findings, packages: [first] }: Upgrade, policy: Policy) => [
  verdict,
  name,
  words.some(versions, 2),
  move_to,
  first && words.explain(first.row, findings),
  describeRule(rule, policy),
  first && words.shorten(words.whereIs(first.location), 2 * MAX_SUMMARY),
];

/** The project's own packages take a line for each file. */
function notChecked({ unchecked }: Report, all: boolean) {
  const others = unchecked.filter(({ kind }) => all || kind !== 'own');
  const own = groupBy(
    unchecked.filter(({ kind }) => !all && kind === 'own'),
    ({ file, reason }) => `${file} ${reason}`,
  ).map((group) => ({
    ...group[0],
    name: words.some(
      group.map(({ name }) => name),
      2,
    ),
  }));
  const rows = [...others, ...own].map((entry) => [
    words.placeOf(entry),
    entry.kind === 'manifest' ? '-' : entry.name,
    entry.reason,
  ]);
  const shown = rows.slice(0, all ? Infinity : MAX_UNCHECKED);
  return section('Not checked:', [], [...shown, ...rest(rows.length - shown.length, 'line').map((text) => [text])]);
}

/** A line to paste. Malware gets none. */
function howToAccept(failing: Upgrade[], { policy }: Report['summary']): string | undefined {
  const upgrade = failing.find(({ findings }) => findings[0]?.kind === 'vulnerability');
  const name = upgrade?.packages[0]?.row.name;
  if (!upgrade || !name) return undefined;
  const expires = new Date(Date.now() + SUGGESTED_DAYS * 86_400_000).toISOString().slice(0, 10);
  const where = policy ? policy.file : 'assay.yaml, which `assay init` writes';
  return [
    `To accept a finding, add a line such as this under \`exceptions\` in ${where}, with your reason:`,
    `  - { id: ${upgrade.findings[0]?.id}, package: ${JSON.stringify(name)}, reason: "", expires: ${expires} }`,
  ]
    .map(printable)
    .join('\n');
}

/** `all` gives everything in full, and lists the components that need no attention too. */
export function toText({ report, upgrades, policy }: Scan, all: boolean): string {
  const { summary, results, files } = report;
  const failing = upgrades.filter(({ findings }) => findings.some((finding) => findingFails(finding, summary.fail_on)));
  const isShownInFull = (upgrade: Upgrade) => all || upgrade.verdict === 'block' || failing.includes(upgrade);
  const withFindings = (wanted: (finding: JudgedFinding) => unknown) =>
    results.flatMap((row) => row.findings.filter(wanted).map((finding) => ({ row, finding })));
  const unfound = results.filter(({ findings }) => findings.length === 0);
  const listsUnjudged = all || summary.fail_on === 'unknown';
  const listed = unfound.filter((row) => all || row.installed_by || (listsUnjudged && row.verdict === 'unknown'));
  const hidesUnjudged = !listsUnjudged && unfound.some(({ verdict }) => verdict === 'unknown');

  return [
    ...upgrades.filter(isShownInFull).map((upgrade) => inFull(upgrade, policy, all)),
    section(
      'Warnings:',
      ['VERDICT', 'NAME', 'VERSION', 'MOVE TO', 'FINDINGS', 'RULE', 'WHERE'],
      upgrades.filter((upgrade) => !isShownInFull(upgrade)).map((upgrade) => inBrief(upgrade, policy)),
    ),
    section(
      'Accepted:',
      [],
      withFindings(({ accepted }) => accepted).map(({ row, finding }) => [
        words.idOf(finding),
        `${row.name} ${row.version}`,
        words.shorten(words.whyAccepted(finding), 3 * MAX_SUMMARY),
      ]),
    ),
    section(
      'In the baseline:',
      [],
      results.flatMap((row) => {
        const known = row.findings.filter(({ in_baseline }) => in_baseline);
        return known[0] ? [[known[0].verdict, row.name, row.version, words.explain(row, known)]] : [];
      }),
    ),
    section(
      'Exceptions to look at:',
      [],
      report.exceptions
        .filter(({ status }) => status !== 'used')
        .map((exception) => [words.placeOf({ ...summary.policy, ...exception }), words.describeException(exception)]),
    ),
    section(
      'Without findings:',
      [],
      listed.map((row) => [row.verdict, row.name, row.version, words.explain(row, []), words.placeOf(row)]),
    ),
    notChecked(report, all),
    howToAccept(failing, summary),
    [
      ...(files.length > 0
        ? [
            printable(
              `Read ${words.some(
                files.map(({ path }) => path),
                all ? Infinity : 10,
              )}.`,
            ),
          ]
        : []),
      ...(summary.policy ? [printable(`The policy is ${summary.policy.file}.`)] : []),
      words.describeSummary(summary) + (hidesUnjudged ? ' Add --all to list those not judged.' : ''),
    ].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
