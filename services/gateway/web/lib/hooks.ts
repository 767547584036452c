import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

export interface Resource<Value> {
  value?: Value;
  error?: Error;
  reload: () => void;
}

const REFRESH_MS = 10_000;

/** Dispatched on `window` when the account has changed, and with it what would be refused. */
export const FAILURES_OUTDATED = 'assay:failures-outdated';
/** After any of these, an action's failure is about something that the person has left behind. */
const MOVING_ON = ['input', 'click', 'popstate', 'online', FAILURES_OUTDATED];

/** Listens until the returned function is called. */
function listen(types: string[], listener: (event: Event) => void): () => void {
  const listening = new AbortController();
  for (const type of types) addEventListener(type, listener, { signal: listening.signal });
  return () => listening.abort();
}

/** Loads now and whenever `inputs` change. The last value stays until the next arrives. */
export function useResource<Value>(load: () => Promise<Value>, inputs: unknown[] = []): Resource<Value> {
  const [state, setState] = useState<{ value?: Value; error?: Error }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setState({ value }),
      (error: Error) => wanted && setState(({ value }) => ({ value, error })),
    );
    return () => void (wanted = false);
  }, [round, ...inputs]);
  useEffect(() => setState((before) => (before.error ? { value: before.value } : before)), inputs);
  return { ...state, reload: () => setRound((count) => count + 1) };
}

/** Loads again `afterMs` after each answer, and when the person or the network comes back. A hidden tab rests. */
export function useRefresh({ value, error, reload }: Resource<unknown>, afterMs: number | 'never' = REFRESH_MS): void {
  useEffect(() => {
    if (afterMs === 'never') return;
    const refresh = () => document.hidden || reload();
    const timer = setTimeout(refresh, afterMs);
    const stop = listen(['focus', 'visibilitychange', 'online'], refresh);
    return () => (clearTimeout(timer), stop());
  }, [value, error, afterMs]);
}

/** Runs what a person asked for, one thing at a time, so that a double click never bills twice. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const running = useRef(false);
  useLayoutEffect(() => {
    if (!state.error) return;
    return listen(MOVING_ON, ({ type, target }) => {
      // A click on anything else may be to select the message.
      if (type === 'click' && !(target instanceof Element && target.closest('button'))) return;
      // A render between a checkbox's `input` and its `change` would undo the tick.
      setTimeout(() => setState((now) => (now.error === state.error ? { busy: false } : now)));
    });
  }, [state.error]);
  function run(work: () => Promise<unknown>): void {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    work()
      .then(
        () => setState({ busy: false }),
        (error: Error) => setState({ busy: false, error }),
      )
      .finally(() => (running.current = false));
  }
  return { ...state, run };
}

export function useWindowEvent(type: string, listener: () => void): void {
  useEffect(() => {
    addEventListener(type, listener);
    return () => removeEventListener(type, listener);
  }, [type]);
}

/** A ref whose element gets the focus when it appears. */
export function useFocus<Element extends HTMLElement>() {
  const ref = useRef<Element>(null);
  useEffect(() => ref.current?.focus(), []);
  return ref;
}
