import {
  ECOSYSTEM_TITLES,
  TITLES,
  type CheckResult,
  type RiskFactor,
  type SupplyChain,
  type Typosquat,
} from '@assay/api';
import type { ResultContext, ResultSubject } from '@assay/contracts';
import { adviceFor } from '../lib/advice.ts';
import { api } from '../lib/api.ts';
import { date } from '../lib/format.ts';
import { useResource } from '../lib/hooks.ts';
import { OutsideLink } from './advisory.tsx';
import { Badge, Notice, SampleNotice } from './basics.tsx';
import { DataWarning } from './feed-health.tsx';
import { Findings } from './findings.tsx';
import { Namesakes } from './namesakes.tsx';
import { summaryOf, VERDICTS } from './verdict.tsx';

const FACTORS: Record<RiskFactor, string> = {
  active_exploitation: 'Active exploitation',
  remote_code_execution: 'Remote code execution',
  no_authentication_required: 'No authentication needed',
  internet_exposed_service: 'Reachable over a network',
  patch_available: 'Patch available',
};

function Advice({ result, context }: { result: CheckResult; context: ResultContext | undefined }) {
  const advice = adviceFor(result, context?.upgrade, context?.dispute);
  if (!advice) return null;
  return (
    <p class="advice">
      {advice.headline ?? (
        <>
          Move to <strong>{advice.moveTo}</strong>
        </>
      )}
      {advice.remarks.map((remark) => (
        <small class="muted">{remark}</small>
      ))}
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
      {advisory_url && <OutsideLink url={advisory_url} />}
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

function contextPathOf({ product, version, ecosystem, distribution }: CheckResult): string {
  const subject: ResultSubject = {
    product: distribution?.source_package ?? product,
    version: distribution?.source_version ?? version,
    ecosystem: ecosystem ?? undefined,
    release: distribution?.release ?? undefined,
  };
  return `/result-context?${new URLSearchParams(Object.entries(subject).filter(([, value]) => value)).toString()}`;
}

function Explained({ result, contextPath }: { result: CheckResult; contextPath: string }) {
  const { value: context, error, reload } = useResource(() => api<ResultContext>('GET', contextPath));
  const { product, version, ecosystem, distribution, risk_factors = [] } = result;
  const { label, tone } = VERDICTS[result.verdict];
  // They qualify a mild verdict, and must not push a Block's findings off the screen.
  const namesakes = context && <Namesakes result={result} context={context} />;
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
        <Advice result={result} context={context} />
      </div>
      {result.dataset && <SampleNotice />}
      <DataWarning result={result} feeds={context?.feeds} />
      {distribution && (
        <p class="muted">
          Looked up as the source package {distribution.source_package} {distribution.source_version}.
        </p>
      )}
      {result.note && <Notice tone="plain">{result.note}</Notice>}
      {error && (
        <Notice tone="warn">
          <div class="spread">
            The verdict stands, but its namesakes, the reasons for its levels and the state of its feeds did not load.
            <button type="button" onClick={reload}>
              Load them again
            </button>
          </div>
        </Notice>
      )}
      {result.typosquat && <LookAlike typosquat={result.typosquat} />}
      {result.supply_chain && <Incident incident={result.supply_chain} />}
      {result.verdict !== 'block' && namesakes}
      {risk_factors.length > 0 && (
        <p class="tags">
          {risk_factors.map((factor) => (
            <Badge tone="plain">{FACTORS[factor]}</Badge>
          ))}
        </p>
      )}
      <Findings result={result} levels={context?.levels ?? []} />
      {result.verdict === 'block' && namesakes}
    </>
  );
}

/** The key keeps one result's context from ever showing beside the next. */
export function Result({ result }: { result: CheckResult }) {
  const path = contextPathOf(result);
  return <Explained key={path} result={result} contextPath={path} />;
}
