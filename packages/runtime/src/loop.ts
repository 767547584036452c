import type { Log } from './log.ts';
import { Progress } from './progress.ts';

/** A task returns this when it found no work, which does not show that it could have done any. */
export const IDLE = Symbol('idle');

/** A task that takes long calls `advanced` whenever it gets on. */
export type Task = (signal: AbortSignal, advanced: () => void) => Promise<unknown>;

export interface Loop {
  /** Runs the task now, or again as soon as the current run ends. */
  wake: () => void;
  /** Resolves when the current run has ended. */
  stop: () => Promise<void>;
  progress: Progress;
}

/** Runs a task at once and then after every pause, never two at a time. A failure is logged and the loop goes on. */
export function every(pauseMs: number, what: string, log: Log, task: Task): Loop {
  const stopping = new AbortController();
  const progress = new Progress();
  const advanced = () => progress.advanced(performance.now());
  let woken = false;
  let interrupt = () => {};
  let failing = false;

  const running = (async () => {
    await Promise.resolve(); // Lets the caller keep the loop before the task first runs.
    while (!stopping.signal.aborted) {
      woken = false;
      progress.began(performance.now());
      try {
        const outcome = (await task(stopping.signal, advanced)) === IDLE ? 'idle' : 'done';
        progress.ended(outcome, performance.now());
        if (failing) log.info(`${what} works again`);
        failing = false;
      } catch (err) {
        progress.ended('failed', performance.now());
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
    progress,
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
