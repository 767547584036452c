import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { useWindowEvent } from './hooks.ts';

/** `state` stays with the entry in the history, also over a reload. */
export function navigate(to: string, how: 'pushState' | 'replaceState' = 'pushState', state?: string): void {
  history[how](state ?? null, '', to);
  dispatchEvent(new PopStateEvent('popstate'));
}

/** The page's name, such as `keys`, and the URL's query and fragment. */
export function useLocation() {
  const read = () => ({
    page: location.pathname.split('/')[2] ?? '',
    query: new URLSearchParams(location.search),
    fragment: location.hash.slice(1),
  });
  const [place, setPlace] = useState(read);
  useWindowEvent('popstate', () => setPlace(read()));
  return place;
}

interface LinkProps {
  to: string;
  state?: string;
  current?: boolean;
  children: ComponentChildren;
}

export function Link({ to, state, current, children }: LinkProps) {
  function follow(event: MouseEvent) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to, 'pushState', state);
  }
  return (
    <a href={to} aria-current={current ? 'page' : undefined} onClick={follow}>
      {children}
    </a>
  );
}
