// Holds an ordinary account's errors, speed and bill against each trouble that another caller or the database can cause.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot, SERVICES } from '@assay/stack';
import { testStack, webhookReceiver } from '@assay/testing';
import { parse } from 'yaml';
import { quantile } from '../lib/load.ts';
import { residentMb } from '../lib/processes.ts';
import { scoreboard } from '../lib/scoreboard.ts';
import { bystand, KIND_NAMES, type Sample } from './bystander.ts';
import { chaosFeeds } from './feeds.ts';
import { TROUBLES } from './troubles.ts';

/** As many as the sample of the real feeds has. */
const KERNEL_FINDINGS = 1100;
const SECONDS = { warmUp: 5, idle: 8, trouble: 16 };
const MAX_SLOWDOWN = 5;

function memoryLimitMb(service: string): number {
  const values = readFileSync(join(projectRoot(), 'deploy/helm/assay/values.yaml'), 'utf8');
  const { resources } = parse(values) as { resources: Record<string, { limits: { memory: string } }> };
  const limit = resources[service]?.limits.memory ?? '';
  return parseInt(limit) * (limit.endsWith('Gi') ? 1024 : 1);
}

const p99 = (samples: Sample[], kind: string) =>
  quantile(
    samples.flatMap((sample) => (sample.kind === kind ? sample.ms : [])),
    0.99,
  );

/** Returns whether the stack kept its promises. Without `feeds`, it makes up a few. */
export async function neighbours(feeds: string | undefined): Promise<boolean> {
  const receiver = await webhookReceiver();
  const stack = await testStack({ feeds: feeds ?? (await chaosFeeds(KERNEL_FINDINGS)), env: receiver.env });
  const board = scoreboard();
  try {
    const pids = { ...stack.supervisor.pids };
    const account = await stack.account('platform');
    let answeredCalls = 0;
    async function watch(seconds: number): Promise<Sample[]> {
      const samples = await bystand({ url: stack.url, key: account.api_key }, seconds);
      for (const { calls } of samples) answeredCalls += calls;
      return samples;
    }

    await watch(SECONDS.warmUp);
    for (const { what, begin, graceSeconds = 0 } of TROUBLES) {
      console.log(what);
      const idle = await watch(SECONDS.idle);
      const end = await begin({ stack, receiver, board });
      const all = await watch(SECONDS.trouble);
      await end();

      const judged = all.filter(({ atMs }) => atMs >= graceSeconds * 1000);
      const lastTroubleMs = Math.max(
        0,
        ...all.map(({ atMs, ms, calls }) => (calls === 0 || ms > 1000 ? atMs + ms : 0)),
      );
      if (graceSeconds > 0)
        board.figure('  the bystander is served again after', lastTroubleMs / 1000, 's', ['<=', graceSeconds]);
      board.figure("  the bystander's errors", [...idle, ...judged].filter(({ calls }) => calls === 0).length, '', [
        '<=',
        0,
      ]);
      for (const kind of KIND_NAMES)
        board.ratio(`  its p99 for ${kind} against idle`, p99(judged, kind), p99(idle, kind), 'ms', [
          '<=',
          MAX_SLOWDOWN,
        ]);
    }

    const billed = (await account.usage()).account_calls_this_month;
    board.figure(
      `The bystander's ${answeredCalls} calls, against its bill`,
      Math.abs(billed - answeredCalls),
      'apart',
      ['<=', 0],
    );
    // A service that was restarted has no peak under its first id, which misses the target too.
    for (const service of SERVICES)
      board.figure(`Peak memory of ${service}`, residentMb(pids[service], 'VmHWM'), 'MB', [
        '<=',
        memoryLimitMb(service),
      ]);
    return board.missed.length === 0;
  } finally {
    receiver.close();
    await stack.stop();
  }
}
