// A report's entries, under the filter and the search that its address holds.
import { useMemo } from 'preact/hooks';
import { count } from '../lib/format.ts';
import { VERBATIM } from '../lib/forms.ts';
import { checkAddress } from '../lib/question.ts';
import { filterNamed, FILTERS, reportQuery, search, type Entry } from '../lib/report.ts';
import { navigate } from '../lib/router.tsx';
import { Empty } from './basics.tsx';
import { ReportTable } from './report-table.tsx';

export function ReportEntries({ id, entries, query }: { id: string; entries: Entry[]; query: URLSearchParams }) {
  const [filter, text] = [filterNamed(query.get('show')), query.get('q') ?? ''];
  const found = useMemo(() => search(entries, text), [entries, text]);
  const shown = found.filter(filter.holds);
  const addressOf = (show: string, q: string) => checkAddress(reportQuery(id, show, q));
  if (entries.length === 0) return null;
  return (
    <>
      <div class="counts" role="group" aria-label="Show">
        {FILTERS.map(({ id: show, label, tone, holds }) => {
          const { length } = found.filter(holds);
          const choose = () => navigate(addressOf(show === filter.id ? 'all' : show, text));
          return (
            <button
              type="button"
              class={length > 0 ? tone : 'plain'}
              aria-pressed={show === filter.id}
              onClick={choose}
            >
              {label} <strong>{count(length)}</strong>
            </button>
          );
        })}
      </div>
      <label>
        <span class="unseen">Search the report</span>
        <input
          type="search"
          value={text}
          placeholder="Search by name, advisory, reason or file"
          onInput={(event) => navigate(addressOf(filter.id, event.currentTarget.value), 'replaceState')}
          {...VERBATIM}
        />
      </label>
      {shown.length === 0 ? (
        <Empty>Nothing in this report matches.</Empty>
      ) : (
        <ReportTable key={`${filter.id} ${text}`} id={id} entries={entries} shown={shown} />
      )}
    </>
  );
}
