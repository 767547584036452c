import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BadSetting } from '@assay/runtime';
import { Supervisor } from './supervisor.ts';

const START_TIMEOUT_MS = 120_000;

/** What the parts of a local stack share while it starts and runs. */
export function createContext(
  dataDir: string,
  env: NodeJS.ProcessEnv,
  say: (line: string) => void,
  signal?: AbortSignal,
) {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const supervisor = new Supervisor(join(dataDir, 'logs'), say);
  const stops: (() => unknown)[] = [];

  /** Throws when starting should be given up. */
  function check(): void {
    signal?.throwIfAborted();
    if (supervisor.failure) throw supervisor.failure;
  }

  return {
    dataDir,
    env,
    say,
    supervisor,
    check,
    /** Runs after the child processes have stopped. */
    onStop: (stop: () => unknown) => void stops.push(stop),

    async until<Result>(what: string, attempt: () => Promise<Result>, timeoutMs = START_TIMEOUT_MS): Promise<Result> {
      for (const deadline = Date.now() + timeoutMs; ; await sleep(50)) {
        check();
        try {
          return await attempt();
        } catch (cause) {
          if (cause instanceof BadSetting) throw cause;
          if (Date.now() > deadline) throw new Error(`${what} is not ready`, { cause });
        }
      }
    },

    async close(): Promise<void> {
      await supervisor.close(/^gateway/, /^(?!nats|postgres)/);
      for (const stop of stops.splice(0).reverse()) await stop();
    },
  };
}

export type Context = ReturnType<typeof createContext>;
