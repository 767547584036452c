import type { PortalKey, PortalUsage, SignedIn, UsageReport } from '@assay/contracts';
import { api } from '../lib/api.ts';
import { count, counted, date, sum, TIER_NAMES } from '../lib/format.ts';
import { useResource } from '../lib/hooks.ts';
import { Link } from '../lib/router.tsx';
import { Empty, Loaded, Notice, PageTitle, Stat } from '../parts/basics.tsx';
import { Chart, type Series } from '../parts/chart.tsx';
import { Table } from '../parts/table.tsx';

const COLOURS = 6;

const asShown = (name: string) => name.trim().replace(/\s+/g, ' ').toLowerCase();

/** Keys of one name are told apart as on the Keys page, by their first characters. */
function labelOf(key: PortalKey, all: PortalKey[]): string {
  if (!all.some((other) => other !== key && asShown(other.name) === asShown(key.name))) return key.name;
  return `${key.name} (${key.built_in ? 'built in' : `${key.prefix}…`}${key.status === 'active' ? '' : `, ${key.status}`})`;
}

async function readUsage(): Promise<PortalUsage> {
  const usage = await api<PortalUsage>('GET', '/usage/daily');
  const all = await api<PortalKey[]>('GET', '/keys');
  const labels = new Map(all.map((key) => [key.key_id, labelOf(key, all)]));
  const keys = usage.period.keys.map((key) => ({ ...key, name: labels.get(key.key_id) ?? key.name }));
  return { ...usage, period: { ...usage.period, keys } };
}

/** The busiest keys first. Those for which no colour is left share the last. */
function seriesOf({ period, days, daily }: PortalUsage): Series[] {
  const callsAt = new Map(daily.map(({ day, key_id, calls }) => [`${day} ${key_id}`, calls]));
  const all = period.keys
    .map(({ key_id, name }) => ({ name, calls: days.map((day) => callsAt.get(`${day} ${key_id}`) ?? 0) }))
    .filter(({ calls }) => sum(calls) > 0)
    .sort((a, b) => sum(b.calls) - sum(a.calls));
  if (all.length <= COLOURS) return all;
  const rest = all.splice(COLOURS - 1);
  return [...all, { name: 'Other keys', calls: days.map((_, day) => sum(rest.map(({ calls }) => calls[day] ?? 0))) }];
}

function Quota({ period }: { period: UsageReport }) {
  const { calls, included_calls, unlimited, tier, overage_calls, estimated_overage_usd } = period;
  // Platform has no cap. A figure in its contract says only where overage begins.
  const left = tier === 'platform' ? undefined : Math.max(0, included_calls - calls);
  return (
    <section class="card" aria-label="Quota">
      <dl class="stats">
        <Stat label="Calls left">{left === undefined ? 'Unlimited' : count(left)}</Stat>
        <Stat label="Used this period">{count(calls)}</Stat>
        <Stat label="Period ends">{date(period.billing_period_end)}</Stat>
        <Stat label="Tier">{TIER_NAMES[tier]}</Stat>
      </dl>
      {!unlimited && (
        <label>
          <progress max={included_calls} value={calls} />
          <small class="muted">
            {count(calls)} of {counted(included_calls, 'included call')}
          </small>
        </label>
      )}
      {left === 0 && (
        <Notice tone="warn">The quota is used up. Checks are refused until the period ends or the tier changes.</Notice>
      )}
      {overage_calls > 0 && (
        <Notice tone="warn">
          {counted(overage_calls, 'call')} above the contract’s figure, estimated at ${estimated_overage_usd.toFixed(2)}
          .
        </Notice>
      )}
    </section>
  );
}

function Daily({ usage }: { usage: PortalUsage }) {
  const names = new Map(usage.period.keys.map(({ key_id, name }) => [key_id, name]));
  return (
    <section class="card">
      <h2>Calls in the last {usage.days.length} days</h2>
      {usage.daily.length === 0 ? (
        <Empty>
          No calls yet. <Link to="/portal/check">Check a package</Link> or <Link to="/portal/keys">create a key</Link>.
        </Empty>
      ) : (
        <>
          <Chart days={usage.days} series={seriesOf(usage)} />
          <details>
            <summary>The same as a table</summary>
            <Table
              label="Calls per day and key"
              rows={usage.daily.toSorted((a, b) => b.day.localeCompare(a.day) || b.calls - a.calls)}
              first={30}
              columns={[
                { title: 'Day (UTC)', cell: ({ day }) => date(day) },
                { title: 'Key', cell: ({ key_id }) => names.get(key_id) },
                { title: 'Calls', kind: 'number', cell: ({ calls }) => count(calls) },
              ]}
            />
          </details>
        </>
      )}
    </section>
  );
}

export function UsagePage({ account }: Pick<SignedIn, 'account'>) {
  const usage = useResource(readUsage, [account.tier]);
  return (
    <>
      <PageTitle title="Usage">A check, an item of a batch and a row of an SBOM are one call each.</PageTitle>
      <Loaded from={usage}>
        {(value) => (
          <>
            <Quota period={value.period} />
            <Daily usage={value} />
            {value.period.calls > 0 && (
              <section class="card">
                <h2>This period, by key</h2>
                <Table
                  label="Calls by key"
                  rows={value.period.keys.filter(({ calls }) => calls > 0).sort((a, b) => b.calls - a.calls)}
                  columns={[
                    { title: 'Key', cell: ({ name }) => name },
                    { title: 'Calls', kind: 'number', cell: ({ calls }) => count(calls) },
                  ]}
                />
              </section>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
