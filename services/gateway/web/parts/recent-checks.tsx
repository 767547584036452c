import { useResource } from '../lib/hooks.ts';
import { allKept } from '../lib/kept.ts';
import { checkAddress, type Arrival } from '../lib/question.ts';
import { Link } from '../lib/router.tsx';
import { Empty, When } from './basics.tsx';
import { Table } from './table.tsx';

export function RecentChecks({ account }: { account: string }) {
  const { value: kept = [] } = useResource(() => allKept(account));
  if (kept.length === 0) return <Empty>The verdict, its reasons and the version to move to will appear here.</Empty>;
  return (
    <section class="card">
      <div>
        <h2>Recent answers</h2>
        <p class="muted">This browser keeps them until you sign out. Opening one bills nothing.</p>
      </div>
      <Table
        label="Recent answers"
        rows={kept}
        first={10}
        columns={[
          {
            title: 'What',
            cell: ({ query, title }) => (
              <Link to={checkAddress(query)} state={'returned' satisfies Arrival}>
                {title}
              </Link>
            ),
          },
          { title: 'Checked', kind: 'number', cell: ({ at }) => <When time={at} /> },
        ]}
      />
    </section>
  );
}
