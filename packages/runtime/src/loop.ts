import type { Log } from './log.ts';

export interface Loop {
  /** Runs the task now, or again as soon as the current run ends. */
  wake: () => void;
  /** Resolves when the current run has ended. */
  stop: () => Promise<void>;
}

/** Runs a task at once and then after every pause, never two at a time. A failure is logged and the loop goes on. */
export function every(pauseMs: number, what: string, log: Log, task: (signal: AbortSignal) => Promise<unknown>): Loop {
  const stopping = new AbortController();
  let woken = false;
  let interrupt = () => {};
  let failing = false;

  const running = (async () => {
    await Promise.resolve(); // Lets the caller keep the loop before the task first runs.
    while (!stopping.signal.aborted) {
      woken = false;
      try {
        await task(stopping.signal);
        if (failing) log.info(`${what} works again`);
        failing = false;
      } catch (err) {
        if (!failing && !stopping.signal.aborted) log.warn({ err }, `${what} failed, and is tried until it works`);
        failing = true;
      }
      if (stopping.signal.aborted || (woken && !failing)) continue;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, failing ? Math.min(Math.max(pauseMs, 250), 1000) : pauseMs);
        interrupt = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
  })();

  return {
    wake() {
      woken = true;
      if (!failing) interrupt();
    },
    stop() {
      stopping.abort();
      interrupt();
      return running;
    },
  };
}
