// The phrases that every format shares. They may hold anyone's text, so each format escapes them.
import type { Placement } from '@assay/inventory';
import { whyUncovered, type JudgedFinding } from '@assay/policy';
import { printable } from '@assay/text';
import type { Report } from './report.ts';
import type { Judged } from './rows.ts';
import type { Upgrade } from './upgrades.ts';

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const some = (items: string[], limit: number) =>
  items.slice(0, limit).join(', ') + (items.length > limit ? ` and ${items.length - limit} more` : '');

export const shorten = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

function whyUnfound({ result }: Judged['row']): string {
  if (result?.verdict === 'warn')
    return result.compromised_versions ? 'its name is known only from malware' : 'an exploited flaw may affect it';
  if (result?.dataset) return 'nothing found in the starter set';
  return result?.verdict === 'unknown' ? 'it cannot be cleared' : 'nothing known';
}

/** A package's findings in a few words, or why it has none. */
export function explain(row: Judged['row'], findings: JudgedFinding[]): string {
  const { result, error, installed_by: owner } = row;
  const has = (kind: JudgedFinding['kind']) => findings.some((finding) => finding.kind === kind);
  const ids = findings.filter(({ kind }) => kind === 'vulnerability').map(({ id }) => id);
  const reasons = [
    has('malware') && `MALWARE, says ${result?.supply_chain?.sources.join(' and ')}`,
    has('look_alike') && `looks like ${result?.typosquat?.resembles}`,
    findings.some(({ actively_exploited }) => actively_exploited) && 'exploited in the wild',
    some(ids, 3),
    whyUncovered(row),
    error,
  ].filter(Boolean);
  const through = owner ? `; judged through ${owner.name} ${owner.version}, which installed it` : '';
  return (reasons.join('; ') || whyUnfound(row)) + through;
}

export const placeOf = ({ file, line }: Placement) => `${file}${line ? `:${line}` : ''}`;

/** As in "development, via mocha@8.0.0 > mkdirp@0.5.1". Empty when the file does not tell. */
export function usageOf({ direct, development, path = [] }: Placement): string {
  const how =
    path.length > 1 ? `via ${path.slice(0, -1).join(' > ')}` : direct ? 'direct' : direct === false && 'transitive';
  return [development ? 'development' : development === false && 'production', how].filter(Boolean).join(', ');
}

export const whereIs = (location: Placement) =>
  placeOf(location) + (usageOf(location) ? ` (${usageOf(location)})` : '');

export function actionFor({ move_to, findings, clears, packages }: Upgrade): string {
  if (findings.some(({ kind }) => kind === 'malware')) {
    const bad = packages[0]?.row.result?.compromised_versions ?? [];
    const other = bad.includes('*') || bad.length === 0 ? 'remove it' : `move to a version other than ${some(bad, 5)}`;
    return `${move_to ? `move to ${move_to}` : other}, and change the secrets of any machine that installed it`;
  }
  if (move_to && clears.length > 0) return `move to ${move_to}, which clears ${clears.length} of ${findings.length}`;
  return findings.some(({ kind }) => kind === 'vulnerability')
    ? 'no fix is known'
    : 'make sure that it is the package you mean';
}

/** The id by which an exception can name it. */
export const idOf = ({ kind, id, aliases }: JudgedFinding) => (kind === 'malware' ? (aliases[0] ?? id) : id);

export const scoresOf = ({ cvss_score, epss_score, severity }: JudgedFinding) =>
  [cvss_score ? `CVSS ${cvss_score}` : severity, epss_score && `EPSS ${Number(epss_score.toFixed(3))}`]
    .filter(Boolean)
    .join(', ');

export const whyAccepted = ({ accepted }: JudgedFinding) =>
  accepted?.by === 'exception'
    ? `${accepted.reason} (until ${accepted.expires})`
    : `${accepted?.reason} (${accepted?.file})`;

export function describeException({ id, package: name, status, expires }: Report['exceptions'][number]): string {
  const subject = `${id}${name ? ` in ${name}` : ''}`;
  return status === 'expired'
    ? `The exception for ${subject} expired after ${expires}.`
    : `The exception for ${subject} is unused.`;
}

export function describeSummary(summary: Report['summary']): string {
  const { components, block, warn, allow, not_judged, accepted, in_baseline, vex, policy, dataset, error } = summary;
  const outcome = error ? 'No verdict' : summary.failed ? 'Failed' : 'Passed';
  return [
    dataset && 'This Assay has only its starter set of sample data, so it cannot call anything safe.',
    summary.stale && 'Some of the data behind these answers is stale.',
    `${counted(components, 'component')}: ${block} block, ${warn} warn, ${allow} allow, ${not_judged} could not be judged.`,
    accepted > 0 && `${counted(accepted, 'finding')} accepted.`,
    vex?.accepted === 0 && `No VEX statement, of ${vex.statements}, clears a finding in these packages.`,
    in_baseline && `${counted(in_baseline, 'finding')} already in the baseline.`,
    summary.project && `Stored as the project ${printable(summary.project.name)}.`,
    `${outcome} at --fail-on ${summary.fail_on}${policy ? `, under the ${policy.preset} preset` : ''}.`,
  ]
    .filter(Boolean)
    .join('\n');
}
