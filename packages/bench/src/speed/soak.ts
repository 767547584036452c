import { SERVICES } from '@assay/stack';
import { batchRequests, failuresIn, load, median, singleRequests, type Load } from '../lib/load.ts';
import { residentMb } from '../lib/processes.ts';
import { CONNECTIONS, type Setting } from './setting.ts';

const SLICE_S = 20;
const SLICES = 30;

/** Ten minutes of checks and batches, newly drawn every 20 seconds. Compares the last third's memory with the middle's. */
export async function soak({ stack, target, board, draw }: Setting): Promise<void> {
  const loads: Load[] = [];
  const samples: number[][] = [];
  let calls = 0;
  for (let slice = 0; slice < SLICES; slice++) {
    const [singles, batches] = await Promise.all([
      load(target, singleRequests(draw.checks(16_000)), CONNECTIONS, SLICE_S),
      load(target, batchRequests(draw.checks(16_000)), 1, SLICE_S),
    ]);
    loads.push(singles, batches);
    calls += singles.answered + batches.answered * 100;
    samples.push(SERVICES.map((name) => residentMb(stack.supervisor.pids[name], 'VmRSS')));
  }
  board.figure('Soak', calls, 'checks');
  board.figure('  failed requests', failuresIn(loads), '', ['<=', 0]);
  SERVICES.forEach((name, at) => {
    const third = (n: number) =>
      median(samples.slice((n * SLICES) / 3, ((n + 1) * SLICES) / 3).map((sample) => sample[at] ?? NaN));
    board.ratio(`  ${name}, last third against middle`, third(2), third(1), 'MB', ['<=', 1.1]);
  });
}
