import type { SearchResult } from '@assay/contracts';
import { useEffect, useRef, useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { counted } from '../lib/format.ts';
import { onSubmit, VERBATIM } from '../lib/forms.ts';
import { useResource } from '../lib/hooks.ts';
import { Link, navigate, useLocation } from '../lib/router.tsx';
import { AdvisoryBrief } from './advisory.tsx';
import { Loaded, Notice } from './basics.tsx';
import { kindOf, ListingLink, searchAddress } from './listing.tsx';
import { Table } from './table.tsx';

const TYPING_PAUSE_MS = 250;

function outcomeOf({ hits, more, advisory, version }: SearchResult, query: string): string {
  const names = more ? `more than ${counted(hits.length, 'name')}` : counted(hits.length, 'name');
  if (advisory) return hits.length > 0 ? `It affects ${names}.` : 'Its records name no product or package.';
  if (hits.length > 0) return `Found ${names}.${version ? ` Follow one to check version ${version}.` : ''}`;
  if (/^(CVE|GHSA)-/i.test(query)) return 'No advisory in the loaded data has this id.';
  return 'No name in the loaded data matches. A package without advisories can still be checked by its package URL, and a distribution’s packages are listed under their source’s name.';
}

function Hits({ query }: { query: string }) {
  const search = useResource(() => api<SearchResult>('GET', `/search?${new URLSearchParams({ q: query }).toString()}`));
  return (
    <Loaded from={search}>
      {(found) => (
        <>
          {found.advisory && (
            <div class="tight">
              <h3>{found.advisory}</h3>
              <AdvisoryBrief id={found.advisory} />
            </div>
          )}
          {found.note && <Notice tone="plain">{found.note}</Notice>}
          <p class="muted" role="status">
            {outcomeOf(found, query)}{' '}
            {found.resembles && (
              <>
                Did you mean <Link to={searchAddress(found.resembles)}>{found.resembles}</Link>?
              </>
            )}
          </p>
          {found.hits.length > 0 && (
            <Table
              label="Covered names"
              rows={found.hits}
              first={15}
              columns={[
                { title: 'Name', cell: (hit) => <ListingLink listing={hit} version={found.version} /> },
                { title: 'Kind', cell: (hit) => <span class="whole-words">{kindOf(hit)}</span> },
              ]}
            />
          )}
        </>
      )}
    </Loaded>
  );
}

/** The address holds the search. It follows the typing, and Back returns to the last search that was entered. */
export function CatalogSearch() {
  const query = useLocation().query.get('q')?.trim() ?? '';
  const [text, setText] = useState(query);
  const isDraft = useRef(false);
  const sent = useRef(query);

  function show(entered: boolean) {
    if (text.trim() !== query) {
      sent.current = text.trim();
      navigate(searchAddress(sent.current), isDraft.current ? 'replaceState' : 'pushState');
      isDraft.current = true;
    }
    if (entered) isDraft.current = false;
  }
  useEffect(() => {
    const timer = setTimeout(() => show(false), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, query]);
  // The field follows an address that changed in another way, as by Back or a link.
  useEffect(() => {
    if (query === sent.current) return;
    [sent.current, isDraft.current] = [query, false];
    setText(query);
  }, [query]);

  return (
    <section class="card" aria-label="Catalogue">
      <form role="search" onSubmit={onSubmit(() => show(true))}>
        <label>
          Search the catalogue
          <input
            type="search"
            value={text}
            placeholder="A name, a package URL or a CVE id"
            onInput={(event) => setText(event.currentTarget.value)}
            {...VERBATIM}
          />
        </label>
      </form>
      {query && <Hits key={query} query={query} />}
    </section>
  );
}
