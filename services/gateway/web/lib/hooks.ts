import { useEffect, useRef, useState } from 'preact/hooks';

export interface Resource<Value> {
  value?: Value;
  error?: Error;
  reload: () => void;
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
  return { ...state, reload: () => setRound((count) => count + 1) };
}

/** Runs what a person asked for, one thing at a time, so that a double click never bills twice. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const running = useRef(false);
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
