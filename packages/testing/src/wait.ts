import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `attempt` until it stops throwing, and throws its last error when time is up. */
export async function eventually<Result>(attempt: () => Result | Promise<Result>, timeoutMs = 45_000): Promise<Result> {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(50)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
