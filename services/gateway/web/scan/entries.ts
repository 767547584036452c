// A scan as the page lists it: each package once, and the worst first.
import { Severity, Verdict } from '@assay/api';
import { byRank, moveTo, type JudgedFinding } from '@assay/policy';
import { byName, groupBy, isOpen, words, worstFirst, type Judged, type Scan } from '@assay/scan';
import type { Entry } from '../lib/report.ts';

/** An entry, and what the server said of it. That is large, so the page asks for one at a time. */
export interface Detailed {
  entry: Entry;
  result: Judged['row']['result'];
}

const distinct = (texts: string[]) => [...new Set(texts)];

/** Generators repeat a package under URLs that differ in what does not matter, such as an id. Its answer tells. */
function identityOf({ row: { name, version, purl, result, installed_by, error }, verdict }: Judged): string {
  const asAnswered = result && [result.ecosystem, result.distribution, result.product, result.version];
  const asListed = (!result || installed_by) && [purl?.split('?')[0], name, version, error];
  return JSON.stringify([asAnswered, asListed, verdict]);
}

function whyOf({ row, verdict, findings }: Judged): string {
  const accepted = findings.filter((finding) => !isOpen(finding)).map(words.idOf);
  const isAllAccepted = accepted.length > 0 && accepted.length === findings.length;
  const reasons = [
    !isAllAccepted && words.explain(row, findings.filter(isOpen)),
    accepted.length > 0 && `the policy accepts ${words.some(accepted, 3)}`,
    verdict === 'unknown' && row.result?.note,
    verdict === 'allow' && row.result?.stale && 'the data is stale',
  ];
  return reasons.filter(Boolean).join('; ');
}

const highest = (findings: JudgedFinding[]) => ({
  severity: Severity.options.find((option) => findings.some(({ severity }) => severity === option)),
  cvss: findings.reduce((most, { cvss_score }) => Math.max(most, cvss_score ?? 0), 0) || undefined,
});

function packageEntry(group: [Judged, ...Judged[]]): Detailed {
  const [worst] = group.sort(worstFirst);
  const { row, verdict } = worst;
  const open = worst.findings.filter(isOpen);
  const entry = {
    ...{ name: row.name, version: row.version, purl: row.purl, ecosystem: row.ecosystem, verdict },
    source: row.result?.distribution?.source_package,
    malware: open.some(({ kind }) => kind === 'malware'),
    exploited: open.some(({ actively_exploited }) => actively_exploited),
    ...highest(open),
    why: whyOf(worst),
    moveTo: open.length > 0 ? moveTo(row, open) : undefined,
    ids: distinct(worst.findings.flatMap(({ id, aliases }) => [id, ...aliases])),
    places: group.map(({ location }) => words.whereIs(location)),
    hasDetails: row.result !== null,
  };
  return { entry, result: row.result };
}

function uncheckedEntries({ unchecked }: Scan['report']): Detailed[] {
  return groupBy(unchecked, ({ name, reason }) => JSON.stringify([name, reason])).map((group) => {
    const [{ name, kind, reason: why }] = group;
    const verdict = kind === 'own' ? 'own' : 'unknown';
    return { entry: { name, version: '', verdict, why, ids: [], places: group.map(words.whereIs) }, result: null };
  });
}

const ORDER = [...Verdict.options, 'own'];

const byDanger = byRank(({ malware, exploited, verdict, severity, cvss = 0 }: Entry) => [
  Number(!malware),
  Number(!exploited),
  ORDER.indexOf(verdict),
  severity ? Severity.options.indexOf(severity) : Severity.options.length,
  -cvss,
]);

export const entriesOf = ({ judged, report }: Scan): Detailed[] =>
  [...groupBy(judged, identityOf).map(packageEntry), ...uncheckedEntries(report)].sort(
    (a, b) => byDanger(a.entry, b.entry) || byName(a.entry, b.entry),
  );
