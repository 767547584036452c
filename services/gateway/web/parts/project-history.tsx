import type { BriefFinding, HistoryEntry, HistoryPage } from '@assay/api';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { count, counted } from '../lib/format.ts';
import { useResource } from '../lib/hooks.ts';
import { CAUSES, idOf, paged, projectPath } from '../lib/projects.ts';
import { Loaded, Moment } from './basics.tsx';
import { More, usePages } from './more.tsx';
import { FindingBadge } from './project-findings.tsx';
import { scopeOf } from './project-policy.tsx';
import { Commit } from './project-summary.tsx';
import { VerdictBadge } from './verdict.tsx';

const PAGE_SIZE = 20;

interface ListProps<Item> {
  list: { count: number; items: Item[] } | undefined;
  noun: string;
  verb: string;
  show: (item: Item) => ComponentChildren;
}

/** A page of entries can name thousands of things, so a list is drawn when it is first opened. */
function Listed<Item>({ list, noun, verb, show }: ListProps<Item>) {
  const [opened, setOpened] = useState(false);
  if (!list?.count) return null;
  const unlisted = list.count - list.items.length;
  return (
    <details onToggle={() => setOpened(true)}>
      <summary>
        {counted(list.count, noun)} {verb}
      </summary>
      {opened && (
        <ul>
          {list.items.map((item) => (
            <li>{show(item)}</li>
          ))}
          {unlisted > 0 && <li class="muted">and {count(unlisted)} more</li>}
        </ul>
      )}
    </details>
  );
}

const showPackage = (purl: string) => <code>{purl}</code>;
const showFinding = (finding: BriefFinding) => (
  <>
    <FindingBadge finding={finding} /> {idOf(finding)} in <code>{finding.purl}</code>{' '}
    <small class="muted">{finding.accepted?.reason ?? finding.reason}</small>
  </>
);

const Uploaded = ({ components = 0, commit, policy_changed, added, removed }: HistoryEntry) => (
  <>
    <p>
      <strong>Uploaded</strong> {counted(components, 'component')}
      {commit && (
        <>
          {' '}
          at <Commit commit={commit} />
        </>
      )}
      {policy_changed && ', with a new policy'}
    </p>
    <Listed list={added} noun="package" verb="added" show={showPackage} />
    <Listed list={removed} noun="package" verb="removed" show={showPackage} />
  </>
);

const FindingsChanged = ({ cause, verdict, came, went, changed }: HistoryEntry) => (
  <>
    <p>
      <strong>Findings changed</strong> {cause && CAUSES[cause]}
      {verdict && (
        <>
          . Verdict: <VerdictBadge verdict={verdict} />
        </>
      )}
    </p>
    <Listed list={came} noun="finding" verb="came" show={showFinding} />
    <Listed list={went} noun="finding" verb="went" show={showFinding} />
    <Listed list={changed} noun="finding" verb="changed" show={showFinding} />
  </>
);

const ExceptionExpired = ({ exception }: HistoryEntry) => (
  <>
    <p>
      <strong>An exception expired:</strong> {exception && scopeOf(exception)}
    </p>
    <p class="muted">{exception?.reason}</p>
  </>
);

const ENTRIES = { uploaded: Uploaded, findings_changed: FindingsChanged, exception_expired: ExceptionExpired };

function Entries({ first, read }: { first: HistoryPage; read: (cursor: string) => Promise<HistoryPage> }) {
  const { pages, more } = usePages(first, read);
  return (
    <>
      <ol class="history">
        {pages
          .flatMap(({ history }) => history)
          .map((entry) => {
            const Entry = ENTRIES[entry.type];
            return (
              <li>
                <span class="muted">
                  <Moment time={entry.at} />
                </span>
                <div class="tight">
                  <Entry {...entry} />
                </div>
              </li>
            );
          })}
      </ol>
      <More {...more} label="Older entries" />
      {first.complete_since && (
        <small class="muted">
          Entries before <Moment time={first.complete_since} /> are no longer kept.
        </small>
      )}
    </>
  );
}

export function History({ name }: { name: string }) {
  const read = (cursor?: string) => api<HistoryPage>('GET', `${projectPath(name)}/history?${paged(PAGE_SIZE, cursor)}`);
  const first = useResource(read);
  return (
    <section class="card" aria-label="History">
      <h2>History</h2>
      <Loaded from={first}>{(page) => <Entries first={page} read={read} />}</Loaded>
    </section>
  );
}
