import { useState } from 'preact/hooks';
import { count } from '../lib/format.ts';
import { useAction } from '../lib/hooks.ts';
import { Failure } from './basics.tsx';

/** A first page and those asked for since. Pages that followed an earlier `first` are left out. */
export function usePages<Page extends { next_cursor: string | null }>(
  first: Page,
  load: (cursor: string) => Promise<Page>,
) {
  const [loaded, setLoaded] = useState([first]);
  const { run, busy, error } = useAction();
  const pages = loaded[0] === first ? loaded : [first];
  const cursor = pages.at(-1)?.next_cursor;
  const next = cursor ? () => run(async () => setLoaded([...pages, await load(cursor)])) : undefined;
  return { pages, more: { next, busy, error } };
}

type Props = ReturnType<typeof usePages>['more'] & { label: string; progress?: { shown: number; total: number } };

export function More({ next, busy, error, label, progress }: Props) {
  if (!next || (progress && progress.shown >= progress.total)) return null;
  return (
    <>
      <Failure error={error} />
      <div class="spread">
        <button type="button" aria-busy={busy} onClick={next}>
          {label}
        </button>
        {progress && (
          <small class="muted" role="status">
            Showing {count(progress.shown)} of {count(progress.total)}
          </small>
        )}
      </div>
    </>
  );
}
