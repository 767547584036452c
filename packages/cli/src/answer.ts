// What `assay check` prints about one version: the evidence, the reason for the verdict, and the way out.
import { TITLES, RiskState, type CheckResult, type CveDetail } from '@assay/api';
import { words } from '@assay/scan';
import { table } from '@assay/terminal';
import { printable } from '@assay/text';

const MAX_SUMMARY = 70;
const MAX_VERSIONS = 12;
const MAX_UNCONFIRMED = 3;

type Finding = Omit<CveDetail, 'cve_id'> & { id: string };

const worstFirst = (a: Finding, b: Finding) =>
  RiskState.options.indexOf(a.risk_state) - RiskState.options.indexOf(b.risk_state) ||
  (b.epss_score ?? 0) - (a.epss_score ?? 0);

const findingsOf = ({ cves, advisories = [] }: CheckResult): Finding[] =>
  [...(cves ?? []).map((cve) => ({ ...cve, id: cve.cve_id })), ...advisories].sort(worstFirst);

const conditionsOf = ({ conditions = [] }: Finding) => conditions.map(({ text }) => text);

function evidence(findings: Finding[]): string {
  const rows = findings.map((finding) => {
    const short = words.shorten(finding.summary ?? '', MAX_SUMMARY);
    const { id, risk_state, cvss_score, epss_score, matched, fixed_version } = finding;
    return [
      id,
      risk_state,
      cvss_score,
      epss_score,
      matched.range,
      fixed_version,
      [...conditionsOf(finding), short].join(' '),
    ];
  });
  return table(['ID', 'RISK', 'CVSS', 'EPSS', 'MATCHED', 'FIXED IN', 'WHAT'], rows);
}

function reasons(result: CheckResult, [worst]: Finding[]) {
  const { supply_chain, note, verdict, stale, unconfirmed_cve_ids: unconfirmed = [] } = result;
  return [
    supply_chain?.compromised && `This version is malware. ${supply_chain.description ?? ''}`,
    supply_chain?.compromised && supply_chain.advisory_url,
    worst &&
      [
        `${worst.id}${worst.actively_exploited ? ', exploited in the wild' : ''}:`,
        worst.summary,
        ...conditionsOf(worst),
      ].join(' '),
    worst?.references?.[0],
    verdict === 'allow' && 'No known vulnerability or malware affects this version.',
    note,
    unconfirmed.length > 0 &&
      `CVEs whose ranges neither match nor clear this version: ${words.some(unconfirmed, MAX_UNCONFIRMED)}.`,
    stale && 'Some of the data behind this answer is stale.',
  ];
}

function upgrade({ fixed_version, safe_version }: CheckResult, findings: Finding[]): string | undefined {
  if (safe_version && fixed_version && safe_version !== fixed_version)
    return `Move to ${safe_version}, which has no known flaw. ${fixed_version} fixes these, but has others.`;
  if (safe_version) return `Move to ${safe_version}.`;
  if (fixed_version) return `Move to ${fixed_version}, which fixes these but has other known flaws.`;
  if (findings.length === 0) return undefined;
  const fixable = findings.filter((finding) => finding.fixed_version).length;
  return fixable > 0
    ? `No known version fixes all of these. The newest release is the best choice: ${fixable} of ${findings.length} have a fix.`
    : 'No fix is named. Look for a newer release, or for a workaround in the advisory.';
}

function avoidance({ compromised_versions: bad = [], supply_chain }: CheckResult): string | undefined {
  const remove = supply_chain?.compromised
    ? 'Remove it, and change the secrets of any machine that installed it. '
    : '';
  if (bad.includes('*')) return `${remove}Every version of this package is malware.`;
  return (
    (bad.length > 0 ? `${remove}Avoid these malicious versions: ${words.some(bad, MAX_VERSIONS)}.` : remove) ||
    undefined
  );
}

function lookUp({ distribution, ecosystem }: CheckResult): string[] {
  if (!distribution || !ecosystem) return [];
  const { release, source_package, source_version } = distribution;
  return [
    `Release: ${TITLES[ecosystem] ?? ecosystem} ${release ?? '(none that is known)'}`,
    `Source package: ${source_package} ${source_version}`,
  ];
}

function section(title: string, lines: (string | false | null | undefined)[]): string[] {
  const shown = lines.flatMap((line) => (line ? [`  ${printable(line.trim())}`] : []));
  return shown.length > 0 ? [[title, ...shown].join('\n')] : [];
}

/** Paragraphs, with the reason and the way out last, where a long table leaves them on the screen. */
export function describeAnswer(result: CheckResult): string[] {
  const findings = findingsOf(result);
  const registry = result.ecosystem ? ` (${TITLES[result.ecosystem] ?? result.ecosystem} package)` : '';
  return [
    ...(findings.length > 0 ? [evidence(findings)] : []),
    ...section('Looked up as:', lookUp(result)),
    ...section(printable(`Why ${result.verdict}${registry}:`), reasons(result, findings)),
    ...section('Way out:', [avoidance(result), upgrade(result, findings)]),
  ];
}
