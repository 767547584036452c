import type { AdvisoryRecord } from '@assay/api';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { capitalized } from '../lib/format.ts';
import { useResource } from '../lib/hooks.ts';
import { Loaded } from './basics.tsx';

const MAX_FIXES = 5;

/** An address from a feed. Only one that leads to a web page becomes a link. */
export const OutsideLink = ({ url, label = url }: { url: string; label?: string }) =>
  /^https?:\/\//i.test(url) ? (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  ) : null;

/** The advisory's page at its publisher, or at OSV, whose format every feed but NVD's has. */
export function AdvisoryLink({ id, references = [] }: { id: string; references?: string[] }) {
  const site = id.startsWith('CVE-') ? 'https://nvd.nist.gov/vuln/detail/' : 'https://osv.dev/vulnerability/';
  const url = references.find((each) => /^https?:\/\//i.test(each) && each.includes(id));
  return <OutsideLink url={url ?? site + encodeURIComponent(id)} label="Read the advisory" />;
}

function factsOf({ malware, severity, cvss_score, actively_exploited, affected }: AdvisoryRecord, product?: string) {
  const own = affected.filter((each) => each.product.toLowerCase() === product?.toLowerCase());
  const fixes = [...new Set(own.flatMap(({ ranges }) => ranges.flatMap(({ fixed_version }) => fixed_version ?? [])))];
  return [
    malware && 'Malware',
    severity && `${capitalized(severity)} severity`,
    cvss_score !== null && `CVSS ${cvss_score.toFixed(1)}`,
    actively_exploited && 'Exploited in the wild',
    fixes.length > 0 && `Fixed in ${fixes.slice(-MAX_FIXES).join(', ')}`,
  ].filter(Boolean);
}

const useAdvisory = (id: string) =>
  useResource(() => api<AdvisoryRecord>('GET', `/advisories/${encodeURIComponent(id)}`));

/** An advisory in brief, for where only its id is known. With a `product`, its fixes are named too. */
export const AdvisoryBrief = ({ id, product }: { id: string; product?: string }) => (
  <Loaded from={useAdvisory(id)}>
    {(record) => (
      <div class="tight">
        <p class="prose">{record.summary ?? 'No summary.'}</p>
        <p class="muted">
          {factsOf(record, product).map((fact) => `${fact} · `)}
          <AdvisoryLink id={id} references={record.references} />
        </p>
      </div>
    )}
  </Loaded>
);

export const AdvisoryText = ({ id }: { id: string }) => (
  <Loaded from={useAdvisory(id)}>{({ description }) => <p class="prose">{description || 'No description.'}</p>}</Loaded>
);

/** An id that opens. What it holds is rendered, and so fetched, only then. */
export function OpenableId({
  id,
  open = false,
  children,
}: {
  id: string;
  open?: boolean;
  children: ComponentChildren;
}) {
  const [opened, setOpened] = useState(open);
  return (
    <details class="cve" open={open} onToggle={() => setOpened(true)}>
      <summary class="nowrap">{id}</summary>
      {opened && children}
    </details>
  );
}
