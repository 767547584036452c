import { runJob } from '@assay/admin';
import { testStack, type TestStack } from '@assay/testing';
import type autocannon from 'autocannon';
import { timed, type Target } from '../lib/load.ts';
import type { Scoreboard } from '../lib/scoreboard.ts';
import type { Workload } from '../lib/workload.ts';

export const CONNECTIONS = 64;

export async function importInto(stack: TestStack, dir: string): Promise<void> {
  const job = await runJob(stack.bus, { kind: 'import', dir }, () => {});
  const faults = [job.error ?? [], ...job.feeds.map(({ errors }) => errors)].flat();
  if (faults.length > 0) throw new Error(`The import failed: ${faults.join('; ')}`);
}

/** A new stack with default settings, the time that it took to import `feeds`, and a key that has no cap. */
export async function loadedStack(feeds: string, env: NodeJS.ProcessEnv) {
  const stack = await testStack({ env });
  const importMs = await timed(() => importInto(stack, feeds));
  const account = await stack.account('platform');
  const target: Target = { url: stack.url, key: account.api_key };
  return { stack, importMs, account, target };
}

/** What every part of the benchmark is given. */
export interface Setting extends Awaited<ReturnType<typeof loadedStack>> {
  feeds: string;
  env: NodeJS.ProcessEnv;
  board: Scoreboard;
  draw: Workload;
  /** Both draw new requests for one round, more than it can send, so that only chance repeats one. */
  singles: () => autocannon.Request[];
  batches: () => autocannon.Request[];
  rounds: number;
  seconds: number;
}
