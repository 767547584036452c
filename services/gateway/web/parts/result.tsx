import {
  ECOSYSTEM_TITLES,
  TITLES,
  type CheckResult,
  type RiskFactor,
  type SupplyChain,
  type Typosquat,
} from '@assay/api';
import { date } from '../lib/format.ts';
import { Badge, Notice, SampleNotice } from './basics.tsx';
import { CveTable } from './cve-table.tsx';
import { summaryOf, VERDICTS } from './verdict.tsx';

const FACTORS: Record<RiskFactor, string> = {
  active_exploitation: 'Active exploitation',
  remote_code_execution: 'Remote code execution',
  no_authentication_required: 'No authentication needed',
  internet_exposed_service: 'Reachable over a network',
  patch_available: 'Patch available',
};

function Advice({ result }: { result: CheckResult }) {
  const { fixed_version, safe_version, fix_inferred, risk_state = 'none', supply_chain } = result;
  if (risk_state === 'none' && !supply_chain?.compromised) return null;
  const target = fixed_version ?? safe_version;
  if (!target)
    return <p class="advice">{supply_chain?.compromised ? 'Remove this version.' : 'No fixed version is known.'}</p>;
  return (
    <p class="advice">
      Move to <strong>{target}</strong>
      {fix_inferred && <small class="muted">Inferred from where the affected range ends</small>}
      {safe_version !== target && (
        <small class="muted">
          {safe_version ? `${safe_version} is free of every known advisory` : 'Other advisories affect that version'}
        </small>
      )}
    </p>
  );
}

function Incident({ incident }: { incident: SupplyChain }) {
  const { compromised, description, malware_type, sources, compromised_at, removed_at, advisory_url } = incident;
  if (!compromised)
    return <Notice tone="plain">Other versions of this package were malicious. This one is not among them.</Notice>;
  const facts = [
    malware_type && `Type: ${malware_type}`,
    sources.length > 0 && `Reported by ${sources.join(', ')}`,
    compromised_at && `Published ${date(compromised_at)}`,
    removed_at && `Removed ${date(removed_at)}`,
  ];
  return (
    <div class="stack tight">
      <h3>The incident</h3>
      {description && <p class="prose">{description}</p>}
      <p class="muted">{facts.filter(Boolean).join(' · ')}</p>
      {advisory_url && /^https?:\/\//i.test(advisory_url) && (
        <a href={advisory_url} target="_blank" rel="noopener noreferrer">
          {advisory_url}
        </a>
      )}
    </div>
  );
}

function LookAlike({ typosquat: { kind, resembles, likely_intended, ecosystem } }: { typosquat: Typosquat }) {
  return (
    <Notice tone="warn">
      This name looks {kind === 'hallucination' ? 'invented' : 'misspelled'}. Did you mean{' '}
      <strong>{[...new Set([resembles, ...likely_intended])].join(' or ')}</strong> on {ECOSYSTEM_TITLES[ecosystem]}?
    </Notice>
  );
}

const Ids = ({ title, ids = [] }: { title: string; ids: string[] | undefined }) =>
  ids.length > 0 ? (
    <details>
      <summary>
        {title} ({ids.length})
      </summary>
      <p>{ids.join(', ')}</p>
    </details>
  ) : null;

export function Result({ result }: { result: CheckResult }) {
  const { product, version, ecosystem, distribution, also_in, risk_factors = [], cves } = result;
  const { label, tone } = VERDICTS[result.verdict];
  return (
    <>
      <div class="verdict">
        <Badge tone={tone}>{label}</Badge>
        <div>
          <h2>
            {product} {version}{' '}
            {ecosystem && <small class="muted">on {[TITLES[ecosystem], distribution?.release].join(' ').trim()}</small>}
          </h2>
          <p>{summaryOf(result)}</p>
        </div>
        <Advice result={result} />
      </div>
      {result.dataset && <SampleNotice />}
      {distribution && (
        <p class="muted">
          Looked up as the source package {distribution.source_package} {distribution.source_version}.
        </p>
      )}
      {result.note && <Notice tone="plain">{result.note}</Notice>}
      {also_in.length > 0 && (
        <p class="muted">
          This name is also on {also_in.map((other) => ECOSYSTEM_TITLES[other]).join(' and ')}. Choose the registry to
          check that package.
        </p>
      )}
      {result.typosquat && <LookAlike typosquat={result.typosquat} />}
      {result.supply_chain && <Incident incident={result.supply_chain} />}
      {risk_factors.length > 0 && (
        <p class="tags">
          {risk_factors.map((factor) => (
            <Badge tone="plain">{FACTORS[factor]}</Badge>
          ))}
        </p>
      )}
      {cves && cves.length > 0 && <CveTable cves={cves} />}
      <Ids title="Matching advisories without a CVE" ids={result.advisory_ids} />
      <Ids title="CVEs of this product that can be neither matched nor cleared" ids={result.unconfirmed_cve_ids} />
    </>
  );
}
