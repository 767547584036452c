import { SERVICES } from '@assay/stack';
import { scratchDir } from '@assay/testing';
import { alternate, failuresIn, load, median, medianOf, timed } from '../lib/load.ts';
import { residentMb } from '../lib/processes.ts';
import { unpackAndParse } from '../lib/raw-feeds.ts';
import { writeRenamed } from '../lib/renamed-feeds.ts';
import { CONNECTIONS, importInto, loadedStack, type Setting } from './setting.ts';

const MEMORY_MB: Record<string, number> = { ingest: 512, 'risk-query': 1024 };

export async function firstImport({ feeds, env, board, rounds }: Setting): Promise<void> {
  const { ours, baseline } = await alternate(rounds, {
    baseline: () => timed(() => unpackAndParse(feeds)),
    ours: () => loadedStack(feeds, env).then(({ stack, importMs }) => stack.stop().then(() => importMs)),
  });
  board.ratio('Import against unpacking and JSON.parse', median(ours) / 1000, median(baseline) / 1000, 's', ['<=', 5]);
}

/** Imports as much again as the stack already holds, so it comes after everything that needs the original size. */
export async function duringImport({ stack, feeds, target, board, singles, seconds }: Setting): Promise<void> {
  const more = await writeRenamed(feeds, [10], scratchDir());
  const idle = () => load(target, singles(), CONNECTIONS, seconds);
  await idle();
  const before = await idle();
  const importing = importInto(stack, more);
  const busy = await load(target, singles(), CONNECTIONS, 600, importing);
  await importing;
  board.ratio('p99 during an import against idle', busy.p99, Math.min(before.p99, (await idle()).p99), 'ms', ['<=', 5]);
  board.figure('  failed requests', busy.failed, '', ['<=', 0]);
}

/** Its baseline is a new stack too, so that both are imported side by side in time and have the same warm-up. */
export async function tenTimes({ feeds, env, board, batches, singles, rounds, seconds }: Setting): Promise<void> {
  const tenfold = await writeRenamed(feeds, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], scratchDir());
  const { stack, target, importMs } = await loadedStack(feeds, env);
  const large = await loadedStack(tenfold, env).catch((error: unknown) =>
    stack.stop().then(() => Promise.reject(error as Error)),
  );
  try {
    const { body } = await large.account.get<{
      distinct_cves: number;
      cve_products: number;
      monitored_packages: number;
    }>('/v1/coverage');
    board.list(
      'Ten times the data',
      [
        ['CVEs', body.distinct_cves],
        ['products', body.cve_products],
        ['packages', body.monitored_packages],
      ],
      '',
    );
    board.ratio('  import against one times', large.importMs / 1000, importMs / 1000, 's', ['<=', 10]);

    const contenders = {
      one: () => load(target, singles(), CONNECTIONS, seconds),
      ten: () => load(large.target, singles(), CONNECTIONS, seconds),
    };
    for (const warming of [target, large.target]) await load(warming, batches(), CONNECTIONS, seconds * 3);
    await alternate(3, contenders);
    const { one, ten } = await alternate(rounds, contenders);
    board.ratio(
      '  single checks against one times',
      medianOf(ten, 'perSecond'),
      medianOf(one, 'perSecond'),
      'a second',
      ['>=', 0.8],
    );
    const inBatches = await load(large.target, batches(), CONNECTIONS, seconds);
    board.figure('  failed requests', failuresIn([...ten, inBatches]), '', ['<=', 0]);

    await large.account.get('/v1/products');
    for (const name of SERVICES)
      board.figure(`  peak of ${name}`, residentMb(large.stack.supervisor.pids[name], 'VmHWM'), 'MB', [
        '<=',
        MEMORY_MB[name] ?? 256,
      ]);
    board.figure(
      '  risk-query ready after a kill',
      (await timed(() => large.stack.restart('risk-query'))) / 1000,
      's',
      ['<=', 20],
    );
  } finally {
    await Promise.all([stack.stop(), large.stack.stop()]);
  }
}
