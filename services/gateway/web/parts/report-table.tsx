import { TITLES } from '@assay/api';
import { useState } from 'preact/hooks';
import { capitalized, count } from '../lib/format.ts';
import { useResource } from '../lib/hooks.ts';
import type { Entry } from '../lib/report.ts';
import { withScanner } from '../lib/scanner.ts';
import { Badge, Loaded } from './basics.tsx';
import { Dialog } from './dialog.tsx';
import { More } from './more.tsx';
import { Result } from './result.tsx';
import { Table } from './table.tsx';
import { VerdictBadge } from './verdict.tsx';

const [FIRST_ROWS, MORE_ROWS] = [50, 250];
const MAX_PLACES = 50;

function Component({ name, version, ecosystem, places }: Entry) {
  const distinct = [...new Set(places)];
  return (
    <>
      <strong>{name}</strong> {version} {ecosystem && <small class="muted nowrap">{TITLES[ecosystem]}</small>}
      {places.length === 1 ? (
        <small class="line muted">{places[0]}</small>
      ) : (
        <details class="places">
          <summary>Listed {count(places.length)} times</summary>
          {distinct.slice(0, MAX_PLACES).map((place) => (
            <small class="line muted">{place}</small>
          ))}
          {distinct.length > MAX_PLACES && <small class="line muted">An export has the others.</small>}
        </details>
      )}
    </>
  );
}

const Judgement = ({ verdict, malware, exploited }: Entry) => (
  <div class="tags">
    {verdict === 'own' || verdict === 'unknown' ? (
      <Badge tone="plain">{verdict === 'own' ? 'Own code' : 'Not judged'}</Badge>
    ) : (
      <VerdictBadge verdict={verdict} />
    )}
    {malware && <Badge tone="bad">Malware</Badge>}
    {exploited && <Badge tone="bad">Exploited</Badge>}
  </div>
);

const Why = ({ severity, cvss, why }: Entry) => (
  <>
    {severity && (
      <strong class="line">{[capitalized(severity), cvss && `CVSS ${cvss}`].filter(Boolean).join(', ')}</strong>
    )}
    {capitalized(why)}
  </>
);

function Details({ id, at }: { id: string; at: number }) {
  const found = useResource(() => withScanner((scanner) => scanner.resultOf(id, at)));
  return <Loaded from={found}>{(result) => result && <Result result={result} />}</Loaded>;
}

/** `shown` are some of the report's `entries`. Thousands of rows at once would freeze the page. */
export function ReportTable({ id, entries, shown }: { id: string; entries: Entry[]; shown: Entry[] }) {
  const [rows, setRows] = useState(FIRST_ROWS);
  const [opened, setOpened] = useState<Entry>();
  const detailsOf = (entry: Entry) => (
    <button aria-label={`Details of ${entry.name} ${entry.version}`} onClick={() => setOpened(entry)}>
      Details
    </button>
  );
  return (
    <>
      <Table
        label="Components, worst first"
        rows={shown.slice(0, rows)}
        columns={[
          { title: 'Component', cell: Component },
          { title: 'Verdict', cell: Judgement },
          { title: 'Why', cell: Why },
          { title: 'Move to', cell: ({ moveTo, malware }) => moveTo ?? (malware ? 'Remove it' : '–') },
          { title: 'Details', kind: 'actions', cell: (entry) => entry.hasDetails && detailsOf(entry) },
        ]}
      />
      <More
        label="Show more"
        next={() => setRows(rows + MORE_ROWS)}
        progress={{ shown: rows, total: shown.length }}
        busy={false}
        error={undefined}
      />
      {opened && (
        <Dialog title="Component" onClose={() => setOpened(undefined)}>
          <Details id={id} at={entries.indexOf(opened)} />
        </Dialog>
      )}
    </>
  );
}
