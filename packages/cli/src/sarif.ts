import { hash } from 'node:crypto';
import { describeSummary, explain, fails, moveTo, verdictOf, type Report, type Row } from './report.ts';

/** Code scanning shows a rule's `security-severity`, so each risk state is a rule of its own. */
const RULES = {
  malware: ['A confirmed malicious release', '10.0'],
  critical: ['A vulnerability that is exploited in the wild', '9.5'],
  high: ['A vulnerability that needs only network access', '8.0'],
  elevated: ['A vulnerability that needs network access and privileges', '5.5'],
  low: ['A vulnerability that cannot be reached over a network', '2.0'],
  'look-alike': ['A name that imitates a popular package', '6.0'],
  doubtful: ['A name known only from malware, or an exploited flaw that may apply', '6.0'],
  'not-judged': ['A component that could not be judged', '0.0'],
} as const;

function ruleOf({ result }: Row): keyof typeof RULES {
  if (result?.supply_chain?.compromised) return 'malware';
  if (result?.risk_state && result.risk_state !== 'none') return result.risk_state;
  if (result?.typosquat) return 'look-alike';
  return result?.verdict === 'warn' ? 'doubtful' : 'not-judged';
}

/** In SARIF messages, square brackets make links and braces make placeholders. */
const asText = (text: string) => text.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&');

export function toSarif({ summary, results, unchecked }: Report, path: string) {
  const uri = path.split(/[/\\]/).map(encodeURIComponent).join('/');
  const finding = (ruleId: keyof typeof RULES, level: string, subject: string, text: string, startLine = 1) => ({
    ruleId,
    level,
    message: { text: asText(`${subject}: ${text}`) },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }],
    partialFingerprints: { 'component/v1': hash('sha256', subject) },
  });
  const rules = Object.entries(RULES).map(([id, [text, severity]]) => ({
    id,
    shortDescription: { text },
    properties: { tags: ['security'], 'security-severity': severity },
  }));

  const findings = results
    .filter((row) => fails(row, 'warn') || fails(row, summary.fail_on))
    .map((row) => {
      const level = { block: 'error', warn: 'warning', unknown: 'note', allow: 'none' }[verdictOf(row)];
      const advice = moveTo(row.result) ? ` Move to ${moveTo(row.result)}.` : '';
      return finding(ruleOf(row), level, `${row.name} ${row.version}`, `${explain(row)}.${advice}`, row.line);
    });
  const skipped =
    summary.fail_on === 'unknown'
      ? unchecked.map(({ name, reason, line }) => finding('not-judged', 'note', name, `${reason}.`, line))
      : [];

  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Assay', rules } },
        invocations: [
          {
            executionSuccessful: true,
            toolExecutionNotifications: [{ level: 'note', message: { text: describeSummary(summary) } }],
          },
        ],
        results: [...findings, ...skipped],
        properties: { ...summary, unchecked },
      },
    ],
  };
}
