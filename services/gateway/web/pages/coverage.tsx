import { TITLES, type Coverage, type EcosystemCoverage } from '@assay/api';
import { api } from '../lib/api.ts';
import { count } from '../lib/format.ts';
import { useResource } from '../lib/hooks.ts';
import { Badge, Loaded, Notice, PageTitle, SampleNotice, Stat } from '../parts/basics.tsx';
import { CatalogSearch } from '../parts/catalog-search.tsx';
import { FeedTable } from '../parts/feed-health.tsx';
import { Table } from '../parts/table.tsx';

const Ecosystems = ({ rows }: { rows: EcosystemCoverage[] }) => (
  <section class="card">
    <h2>Registries and distributions</h2>
    <Table
      label="Registries and distributions"
      rows={rows}
      columns={[
        { title: 'Name', cell: ({ ecosystem }) => <strong>{TITLES[ecosystem]}</strong> },
        {
          title: 'Advisories',
          cell: ({ loaded }) => <Badge tone={loaded ? 'good' : 'plain'}>{loaded ? 'Loaded' : 'Not loaded'}</Badge>,
        },
        { title: 'Releases', cell: ({ releases }) => releases?.join(', ') || '–' },
        { title: 'Packages', kind: 'number', cell: ({ packages }) => count(packages) },
      ]}
    />
  </section>
);

const Overview = ({ coverage }: { coverage: Coverage }) => (
  <>
    {coverage.dataset && <SampleNotice />}
    {!coverage.ready && (
      <Notice tone="warn">A first import is under way. Checks that need it are not judged until it ends.</Notice>
    )}
    <section class="card" aria-label="Totals">
      <dl class="stats">
        <Stat label="CVEs">{count(coverage.distinct_cves)}</Stat>
        <Stat label="Products">{count(coverage.cve_products)}</Stat>
        <Stat label="npm packages">{count(coverage.supply_chain_npm)}</Stat>
        <Stat label="PyPI packages">{count(coverage.supply_chain_pypi)}</Stat>
      </dl>
    </section>
    {coverage.ecosystems && <Ecosystems rows={coverage.ecosystems} />}
    <FeedTable feeds={coverage.feeds} />
  </>
);

export function CoveragePage() {
  const coverage = useResource(() => api<Coverage>('GET', '/coverage'));
  return (
    <>
      <PageTitle title="Coverage">What Assay knows about, and how fresh that knowledge is.</PageTitle>
      <CatalogSearch />
      <Loaded from={coverage}>{(value) => <Overview coverage={value} />}</Loaded>
      <div class="muted">
        <p>This product uses data from the NVD API but is not endorsed or certified by the NVD.</p>
        <p>
          See EPSS at <a href="https://www.first.org/epss">https://www.first.org/epss</a>
        </p>
      </div>
    </>
  );
}
