// Secrets that can never be read again. They are held above the pages, so that a look at another page loses none.
import { createContext } from 'preact';
import { useContext, type Dispatch, type StateUpdater } from 'preact/hooks';
import { useRefresh, useResource } from './hooks.ts';

export interface Unsaved {
  kind: 'key' | 'endpoint';
  /** The id of its key or endpoint. */
  id: string;
  /** What to call that until it is listed. */
  name: string;
  secret: string;
}

export const UnsavedSecrets = createContext<[Unsaved[], Dispatch<StateUpdater<Unsaved[]>>]>([[], () => {}]);

/** A list of keys or endpoints, kept current, and the unsaved secrets of those that are still in use. */
export function useOwners<Owner>(
  kind: Unsaved['kind'],
  load: () => Promise<Owner[]>,
  liveIdsOf: (owners: Owner[]) => string[],
) {
  const [all, setAll] = useContext(UnsavedSecrets);
  const secrets = all.filter((each) => each.kind === kind);
  const forget = (id: string) => setAll((before) => before.filter((each) => each.id !== id));

  const owners = useResource(async () => {
    const list = await load();
    // These are the secrets from before the request. A later one's owner may be missing only because it is new.
    for (const { id } of secrets) if (!liveIdsOf(list).includes(id)) forget(id);
    return list;
  });
  useRefresh(owners);

  function show(secret: Omit<Unsaved, 'kind'>): void {
    setAll((before) => [{ kind, ...secret }, ...before.filter(({ id }) => id !== secret.id)]);
    owners.reload();
  }

  return { owners, secrets, show, forget, liveIds: () => load().then(liveIdsOf) };
}

/** What a form needs of the list that it adds to. */
export type Adding = { accountId: string } & Pick<ReturnType<typeof useOwners>, 'show' | 'liveIds'>;
