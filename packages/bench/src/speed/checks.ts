import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { alternate, failuresIn, load, medianOf, type Load } from '../lib/load.ts';
import { cpuMs, residentMb } from '../lib/processes.ts';
import { CONNECTIONS, type Setting } from './setting.ts';

const WARM_UP_ROUNDS = 6;

export async function checks({ stack, target, board, singles, batches, rounds, seconds }: Setting): Promise<void> {
  const bare = fork(join(import.meta.dirname, 'bare-http.js'));
  const [{ port }] = (await once(bare, 'message')) as [AddressInfo];

  const cpu = { single: new Map<string, number>(), batch: new Map<string, number>() };
  async function accounted(kind: keyof typeof cpu, run: () => Promise<Load>): Promise<Load> {
    const before = Object.entries(stack.supervisor.pids).map(([name, pid]) => ({ name, pid, ms: cpuMs(pid) }));
    const result = await run();
    for (const { name, pid, ms } of before) cpu[kind].set(name, (cpu[kind].get(name) ?? 0) + cpuMs(pid) - ms);
    return result;
  }
  const contenders = {
    bare: () => load({ ...target, url: `http://127.0.0.1:${port}` }, singles(), CONNECTIONS, seconds),
    single: () => accounted('single', () => load(target, singles(), CONNECTIONS, seconds)),
    batch: () => accounted('batch', () => load(target, batches(), CONNECTIONS, seconds)),
  };
  // Until each name has been asked about once, its advisories are still read from PostgreSQL.
  for (let round = 0; round < WARM_UP_ROUNDS; round++) await contenders.batch();
  await alternate(2, contenders);
  for (const spent of Object.values(cpu)) spent.clear();
  const results = await alternate(rounds, contenders);
  bare.kill();

  const baseline = medianOf(results.bare, 'perSecond');
  const [single, batch] = [medianOf(results.single, 'perSecond'), medianOf(results.batch, 'perSecond') * 100];
  board.ratio('Single checks against bare node:http', single, baseline, 'a second', ['>=', 0.3]);
  board.ratio('  p99', medianOf(results.single, 'p99'), medianOf(results.bare, 'p99'), 'ms');
  board.ratio('Checks in batches of 100 against its requests', batch, baseline, 'a second', ['>=', 2]);
  board.figure('  failed requests', failuresIn([...results.single, ...results.batch]), '', ['<=', 0]);
  for (const [kind, size] of [
    ['single', 1],
    ['batch', 100],
  ] as const) {
    const calls = results[kind].reduce((sum, { answered }) => sum + answered * size, 0);
    board.list(
      `CPU per check, ${kind}`,
      [...cpu[kind]].map(([name, ms]) => [name, (ms * 1000) / calls]),
      'µs',
    );
  }

  const alone = await load(target, singles(), 1, seconds);
  board.list(
    'One connection',
    [
      ['p50', alone.p50],
      ['p99', alone.p99],
    ],
    'ms',
  );
}

/** Four times as many connections as the gateway takes requests at once. */
export async function overload({ stack, target, board, singles, seconds }: Setting): Promise<void> {
  const { perSecond, shed, failed, p99 } = await load(target, singles(), 4096, seconds * 2);
  board.list(
    '4,096 connections',
    [
      ['answered a second', perSecond],
      ['shed with 503', shed],
      ['p99 ms', p99],
    ],
    '',
  );
  board.figure('  other failures', failed - shed, '', ['<=', 0]);
  board.figure("  the gateway's peak", residentMb(stack.supervisor.pids.gateway, 'VmHWM'), 'MB', ['<=', 256]);
}
