// The report for code scanning: a result for each package in each file, and one more for each finding that is accepted.
import { hash } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { RiskState } from '@assay/api';
import type { Placement } from '@assay/inventory';
import { describeRule, moveTo, type JudgedFinding, type Policy } from '@assay/policy';
import { fails } from './level.ts';
import type { Scan } from './report.ts';
import { groupBy, worstFirst, type Judged } from './rows.ts';
import { describeException, describeSummary, explain, usageOf, whyAccepted } from './words.ts';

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

function ruleOf(findings: JudgedFinding[]): keyof typeof RULES {
  const has = (kind: JudgedFinding['kind']) => findings.some((finding) => finding.kind === kind);
  const state = RiskState.options.find((option) => findings.some(({ risk_state }) => risk_state === option));
  if (has('malware')) return 'malware';
  if (state && state !== 'none') return state;
  return has('look_alike') ? 'look-alike' : has('doubtful') ? 'doubtful' : 'not-judged';
}

/** In SARIF messages, square brackets make links and braces make placeholders. */
const asText = (text: string) => text.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&');

interface Alert {
  subject: string;
  /** With the file, it tells this alert from every other. It holds no line, so it outlives edits. */
  identity: unknown[];
  text: string;
  location: Placement;
  findings: JudgedFinding[];
}

function alertsFor(judged: Judged, policy: Policy, isUnjudged: boolean): Alert[] {
  const { row, location, findings } = judged;
  const alert = (some: JudgedFinding[], ...identity: string[]): Alert => {
    const [usage, version, rule] = [usageOf(location), moveTo(judged.row, judged.findings), some[0]?.rule];
    const sentences = [
      `${explain(row, some)}.`,
      rule && `Rule: ${describeRule(rule, policy)}.`,
      version && `Move to ${version}.`,
      usage && `Dependency: ${usage}.`,
    ];
    const text = sentences.filter(Boolean).join(' ');
    return {
      subject: `${row.name} ${row.version}`,
      identity: [row.ecosystem, ...identity],
      text,
      location,
      findings: some,
    };
  };
  const open = findings.filter(({ accepted }) => !accepted);
  return [
    ...(open.length > 0 || isUnjudged ? [alert(open)] : []),
    ...findings.filter(({ accepted }) => accepted).map((finding) => alert([finding], finding.id)),
  ];
}

/** A path without the folders that all the files share outside the current one, where a checkout may lie anywhere. */
function portable(files: string[]): (file: string) => string {
  const [first = [], ...others] = files.filter(isAbsolute).map((file) => file.split('/').slice(0, -1));
  const differing = first.findIndex((part, at) => others.some((parts) => parts[at] !== part));
  return (file) =>
    isAbsolute(file)
      ? file
          .split('/')
          .slice(differing < 0 ? first.length : differing)
          .join('/')
      : file;
}

export function toSarif({ report, judged, policy }: Scan) {
  const { summary, unchecked, exceptions, files } = report;
  const alerts = [
    ...judged.toSorted(worstFirst).flatMap((each) => alertsFor(each, policy, fails(each, summary.fail_on))),
    ...unchecked
      .filter(({ kind }) => summary.fail_on === 'unknown' && kind !== 'own')
      .map((entry): Alert => ({
        subject: entry.name,
        identity: [],
        text: `${entry.reason}.`,
        location: entry,
        findings: [],
      })),
  ];
  const within = portable(files.map(({ path }) => path));
  const fingerprint = ({ subject, identity, location }: Alert) =>
    `${hash('sha256', JSON.stringify([within(location.file ?? ''), subject, ...identity])).slice(0, 16)}:1`;

  const results = groupBy(alerts, fingerprint).map(([alert]) => {
    const { subject, text, location, findings } = alert;
    const [ruleId, [worst]] = [ruleOf(findings), findings];
    const uri = (location.file ?? '').split('/').map(encodeURIComponent).join('/');
    const isKnown = worst && findings.every(({ in_baseline }) => in_baseline);
    return {
      ruleId,
      level: worst ? { block: 'error', warn: 'warning' }[worst.verdict] : 'note',
      message: { text: asText(`${subject}: ${text}`) },
      locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: location.line ?? 1 } } }],
      partialFingerprints: { primaryLocationLineHash: fingerprint(alert), 'component/v1': hash('sha256', subject) },
      baselineState: summary.in_baseline === undefined ? undefined : isKnown ? 'unchanged' : 'new',
      suppressions: worst?.accepted
        ? [{ kind: 'external', status: 'accepted', justification: whyAccepted(worst) }]
        : undefined,
      properties: {
        'security-severity': RULES[ruleId][1],
        ids: findings.flatMap(({ id, aliases }) => [id, ...aliases]),
      },
    };
  });
  const rules = Object.entries(RULES).map(([id, [text, severity]]) => ({
    id,
    shortDescription: { text },
    fullDescription: { text },
    help: { text: 'Move to the version that the result names, or accept the finding with a reason in assay.yaml.' },
    properties: { tags: ['security'], 'security-severity': severity },
  }));
  const notes = [
    describeSummary(summary),
    ...exceptions.filter(({ status }) => status !== 'used').map(describeException),
  ];

  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Assay', rules } },
        invocations: [
          {
            executionSuccessful: !summary.error,
            toolExecutionNotifications: notes.map((text) => ({ level: 'note', message: { text: asText(text) } })),
          },
        ],
        results,
        properties: { ...summary, unchecked },
      },
    ],
  };
}
