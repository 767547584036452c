import type { CheckResult, FeedHealth } from '@assay/api';
import type { ResultContext } from '@assay/contracts';
import { count, counted, date } from '../lib/format.ts';
import { Badge, Notice, When } from './basics.tsx';
import { Table } from './table.tsx';

const DAY_MS = 86_400_000;

const daysSince = (time: string) => counted(Math.floor((Date.now() - Date.parse(time)) / DAY_MS), 'day');

/** A feed that was read a minute ago is stale all the same when what was read is old. */
function troubleWith({ stale, stale_reason, failing, data_date, synced_at }: FeedHealth): string {
  const age =
    stale_reason === 'not_read' || !data_date
      ? synced_at && `not read for ${daysSince(synced_at)}`
      : `newest data is ${daysSince(data_date)} old`;
  return [failing && 'the last read failed', stale && age].filter(Boolean).join(', and ');
}

function Health({ feed: { failing, loaded, stale, stale_reason } }: { feed: FeedHealth }) {
  if (failing) return <Badge tone="bad">Failing</Badge>;
  if (!loaded) return <Badge tone="plain">Not loaded</Badge>;
  if (!stale) return <Badge tone="good">Up to date</Badge>;
  return <Badge tone="warn">{stale_reason === 'not_read' ? 'Overdue' : 'Old data'}</Badge>;
}

export const FeedTable = ({ feeds }: { feeds: FeedHealth[] }) => (
  <section class="card">
    <h2>Feeds</h2>
    {feeds.some(({ stale_reason }) => stale_reason === 'old_data') && (
      <p class="muted">
        “Old data” marks a feed that Assay reads on time, but whose source holds nothing recent. Give it newer files, or
        start Assay with <code class="nowrap">--live</code>.
      </p>
    )}
    <Table
      label="Feeds"
      rows={feeds}
      columns={[
        { title: 'Feed', cell: ({ feed }) => <strong>{feed}</strong> },
        {
          title: 'Status',
          cell: (feed) => (
            <span class="listing">
              <Health feed={feed} /> <small class="muted">{troubleWith(feed)}</small>
            </span>
          ),
        },
        {
          title: 'Newest data',
          cell: ({ data_date }) => <span class="nowrap">{data_date ? date(data_date) : '–'}</span>,
        },
        { title: 'Last read', cell: ({ synced_at }) => <When time={synced_at} /> },
        { title: 'Records', kind: 'number', cell: ({ records }) => count(records) },
      ]}
    />
  </section>
);

/** The result itself says that it is stale, so the warning does not wait for `feeds`, which say what is. */
export function DataWarning({ result, feeds }: { result: CheckResult; feeds: ResultContext['feeds'] | undefined }) {
  const { ailing = [], missing = [] } = feeds ?? {};
  const isStale = result.stale ?? ailing.some(({ stale }) => stale);
  if (!isStale && ailing.length + missing.length === 0) return null;
  const faults = [isStale && 'stale', (missing.length > 0 || !isStale) && 'incomplete'].filter(Boolean).join(' and ');
  const details = [
    ...ailing.map((feed) => `${feed.feed}: ${troubleWith(feed)}`),
    ...missing.map((feed) => `${feed}: not loaded`),
  ];
  return (
    <Notice tone="warn">
      <strong>This answer rests on {faults} data.</strong>{' '}
      {result.verdict === 'allow'
        ? 'A flaw or malware that the data lacks would not show here.'
        : 'There may be more findings, or worse ones.'}
      {details.length > 0 && <small class="detail">{details.join(' · ')}</small>}
    </Notice>
  );
}
