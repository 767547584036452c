import type { CheckResult, CveDetail } from '@assay/api';
import type { ResultContext } from '@assay/contracts';
import { capitalized, count, percent } from '../lib/format.ts';
import { AdvisoryBrief, AdvisoryLink, AdvisoryText, OpenableId } from './advisory.tsx';
import { Badge } from './basics.tsx';
import { Table } from './table.tsx';
import { RISK_TONES } from './verdict.tsx';

type Finding = Omit<CveDetail, 'cve_id'> & { id: string };
type Levels = ResultContext['levels'];

const FIRST_ROWS = 10;

const place = ({ risk_state }: Finding) => Object.keys(RISK_TONES).indexOf(risk_state);
const worstFirst = (a: Finding, b: Finding) => place(a) - place(b) || (b.epss_score ?? 0) - (a.epss_score ?? 0);

const About = ({ finding: { id, summary, references } }: { finding: Finding }) => (
  <div class="finding">
    <OpenableId id={id}>
      <AdvisoryText id={id} />
    </OpenableId>
    {summary && <p>{summary}</p>}
    <small>
      <AdvisoryLink id={id} references={references} />
    </small>
  </div>
);

function Risk({ finding: { id, risk_state, actively_exploited }, levels }: { finding: Finding; levels: Levels }) {
  const reason = levels.find((level) => level.risk_state === risk_state && level.ids.includes(id))?.reason;
  return (
    <div class="level">
      <span class="tags">
        <Badge tone={RISK_TONES[risk_state]}>{capitalized(risk_state)}</Badge>
        {actively_exploited && <Badge tone="bad">Exploited</Badge>}
      </span>
      {reason && <small class="muted">{reason}</small>}
    </div>
  );
}

function Evidence({ finding: { id, matched, conditions = [], fixed_version } }: { finding: Finding }) {
  const { range, source, record } = matched;
  return (
    <div class="evidence">
      <code>{range}</code>
      {fixed_version !== undefined && <span>{fixed_version ? `Fixed in ${fixed_version}` : 'No fix is named'}</span>}
      {conditions.map(({ kind, text }) => kind !== 'no_fix' && <small>{text}</small>)}
      <small class="muted">{record === id ? source : `${source}, ${record}`}</small>
    </div>
  );
}

const severityOf = ({ cvss_score, severity }: Finding) =>
  [cvss_score?.toFixed(1), severity].filter(Boolean).join(' ') || 'Not rated';

const FindingTable = ({ findings, levels }: { findings: Finding[]; levels: Levels }) => (
  <>
    <Table
      label="Findings"
      rows={findings.toSorted(worstFirst)}
      keyOf={({ id }) => id}
      first={FIRST_ROWS}
      columns={[
        { title: 'Finding', cell: (finding) => <About finding={finding} /> },
        { title: 'Risk', cell: (finding) => <Risk finding={finding} levels={levels} /> },
        { title: 'Matched range', cell: (finding) => <Evidence finding={finding} /> },
        { title: 'Severity', kind: 'number', cell: severityOf },
        { title: 'EPSS', kind: 'number', cell: ({ epss_score }) => (epss_score === null ? '–' : percent(epss_score)) },
      ]}
    />
    <small class="muted">
      Risk follows how a flaw can be reached and whether it is exploited, by CISA’s list. Severity is its CVSS score or
      its advisory’s own label. EPSS estimates the chance of exploitation in the next 30 days.
    </small>
  </>
);

/** Findings with and without a CVE. Those of which the result has only the id are looked up when they are opened. */
export function Findings({ result, levels }: { result: CheckResult; levels: Levels }) {
  const { product, cves, advisories = [], cve_ids = [], advisory_ids = [], unconfirmed_cve_ids = [] } = result;
  const findings = [...(cves ?? []).map((cve) => ({ ...cve, id: cve.cve_id })), ...advisories];
  const detailed = new Set(findings.map(({ id }) => id));
  const bare = [...advisory_ids, ...cve_ids].filter((id) => !detailed.has(id));
  const brief = (id: string) => (
    <OpenableId id={id} open={advisory_ids.slice(0, FIRST_ROWS).includes(id)}>
      <AdvisoryBrief id={id} product={result.distribution?.source_package ?? product} />
    </OpenableId>
  );
  return (
    <>
      {findings.length > 0 && <FindingTable findings={findings} levels={levels} />}
      {bare.length > 0 && (
        <Table label="Findings by id" rows={bare} first={FIRST_ROWS} columns={[{ title: 'Finding', cell: brief }]} />
      )}
      {unconfirmed_cve_ids.length > 0 && (
        <details>
          <summary>
            CVEs of this product that can be neither matched nor cleared ({count(unconfirmed_cve_ids.length)})
          </summary>
          <p>{unconfirmed_cve_ids.join(', ')}</p>
        </details>
      )}
    </>
  );
}
