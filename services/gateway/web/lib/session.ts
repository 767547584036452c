import type { SignedIn, SignedOut } from '@assay/contracts';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { isOwnAccount, readSession, SESSION_IN_DOUBT } from './api.ts';
import { FAILURES_OUTDATED, useRefresh, useResource, useWindowEvent } from './hooks.ts';
import { tabValue } from './storage.ts';

const switchMark = tabValue<true>('switched');

/** The session, kept current. It is read again for each `page`. */
export function useSession(page: string) {
  const last = useRef<SignedIn | SignedOut>(undefined);
  const session = useResource(async () => {
    const found = await readSession();
    // The gateway tells of a failed sign-in only once.
    if (!found.account && last.current && !last.current.account) found.problem ??= last.current.problem;
    return (last.current = found);
  }, [page]);
  useRefresh(session);
  useWindowEvent(SESSION_IN_DOUBT, session.reload);

  const found = session.value?.account ?? undefined;
  const account = useMemo(() => found, [JSON.stringify(found)]);
  useEffect(() => void dispatchEvent(new Event(FAILURES_OUTDATED)), [account]);

  useEffect(() => {
    if (!account || isOwnAccount(account)) return;
    // Only a new page is sure to hold nothing of the old account. The query goes, since it may ask for a billed check.
    switchMark.write(true);
    history.replaceState(null, '', location.pathname);
    location.reload();
  }, [account]);

  return { session, account: account && isOwnAccount(account) ? account : undefined };
}

/** Whether this page was loaded because another tab signed in to another account. It holds until `page` changes. */
export function useSwitched(page: string): boolean {
  const [switchedOn, setSwitchedOn] = useState(() => switchMark.read() && page);
  useEffect(() => {
    switchMark.write(undefined);
    if (page !== switchedOn) setSwitchedOn(undefined);
  }, [page]);
  return switchedOn === page;
}
