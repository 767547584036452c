import {
  ECOSYSTEM_TITLES,
  TITLES,
  type Catalog,
  type Coverage,
  type EcosystemCoverage,
  type FeedHealth,
} from '@assay/api';
import { useMemo, useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { entriesOf, search, type Entry } from '../lib/catalog.ts';
import { count, counted, date } from '../lib/format.ts';
import { VERBATIM } from '../lib/forms.ts';
import { useResource } from '../lib/hooks.ts';
import { Link } from '../lib/router.tsx';
import { Badge, Loaded, Notice, PageTitle, SampleNotice, Stat, When } from '../parts/basics.tsx';
import { Table } from '../parts/table.tsx';

const MAX_MATCHES = 25;

const checkPageOf = ({ name, ecosystem }: Entry) =>
  `/portal/check?${new URLSearchParams({ product: name, ...(ecosystem && { ecosystem }) }).toString()}`;

function Matches({ entries, query }: { entries: Entry[]; query: string }) {
  const { best, total } = useMemo(() => search(entries, query, MAX_MATCHES), [entries, query]);
  return (
    <>
      <p class="muted" role="status">
        {total === 0
          ? 'No covered name contains that. A check of it answers “unknown”.'
          : `${counted(total, 'name')} found.`}
        {total > best.length && ` These are the first ${best.length}.`}
      </p>
      {total > 0 && (
        <Table
          label="Covered names"
          rows={best}
          columns={[
            { title: 'Name', cell: (entry) => <Link to={checkPageOf(entry)}>{entry.name}</Link> },
            {
              title: 'Kind',
              cell: ({ ecosystem }) => (ecosystem ? `${ECOSYSTEM_TITLES[ecosystem]} package` : 'Product'),
            },
          ]}
        />
      )}
    </>
  );
}

/** The catalogue is large, so it is fetched at the first keystroke. Searching it then costs the gateway nothing. */
function CatalogSearch() {
  const [query, setQuery] = useState<string>();
  const wanted = query !== undefined;
  const entries = useResource(
    async () => (wanted ? entriesOf(await api<Catalog>('GET', '/products?coverage=all')) : undefined),
    [wanted],
  );
  return (
    <section class="card" aria-label="Catalogue">
      <label>
        Search the catalogue
        <input
          type="search"
          placeholder="openssl, lodash, django…"
          onInput={(event) => setQuery(event.currentTarget.value)}
          {...VERBATIM}
        />
      </label>
      {query?.trim() && <Loaded from={entries}>{(all) => all && <Matches entries={all} query={query} />}</Loaded>}
    </section>
  );
}

function Health({ feed: { failing, loaded, stale } }: { feed: FeedHealth }) {
  if (failing) return <Badge tone="bad">Failing</Badge>;
  if (!loaded) return <Badge tone="plain">Not loaded</Badge>;
  return stale ? <Badge tone="warn">Stale</Badge> : <Badge tone="good">Up to date</Badge>;
}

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
    <CatalogSearch />
    {coverage.ecosystems && <Ecosystems rows={coverage.ecosystems} />}
    <section class="card">
      <h2>Feeds</h2>
      <Table
        label="Feeds"
        rows={coverage.feeds}
        columns={[
          { title: 'Feed', cell: ({ feed }) => <strong>{feed}</strong> },
          { title: 'Status', cell: (feed) => <Health feed={feed} /> },
          { title: 'Newest data', cell: ({ data_date }) => (data_date ? date(data_date) : '–') },
          { title: 'Last read', cell: ({ synced_at }) => <When time={synced_at} /> },
          { title: 'Records', kind: 'number', cell: ({ records }) => count(records) },
        ]}
      />
    </section>
  </>
);

export function CoveragePage() {
  const coverage = useResource(() => api<Coverage>('GET', '/coverage'));
  return (
    <>
      <PageTitle title="Coverage">What Assay knows about, and how fresh that knowledge is.</PageTitle>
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
