import { setTimeout as sleep } from 'node:timers/promises';
import { batchRequests, load, median, timed } from '../lib/load.ts';
import type { Workload } from '../lib/workload.ts';
import { CONNECTIONS, type Setting } from './setting.ts';

const NAMES = 20_000;
const WINDOW_S = 2;
const WARM_UP_S = 15;
/** Requests that were under way when the load stopped would wait out their deadline on the killed process. */
const DRAIN_MS = 1000;

/** Makes the function that draws new batches, always over the same names. */
function batchesOverNames(draw: Workload) {
  const names = new Set<string>();
  for (const { product } of draw.checks(NAMES * 10)) if (names.size < NAMES) names.add(product);
  return () =>
    batchRequests(
      draw
        .checks(600_000)
        .filter(({ product }) => names.has(product))
        .slice(0, 200_000),
    );
}

/** Batches right after a killed risk-query is ready again, against the same just before the kill. */
export async function restart({ stack, target, board, draw, rounds }: Setting): Promise<void> {
  const batches = batchesOverNames(draw);
  let failed = 0;

  /** The wait for the first answer counts too. */
  async function checksPerSecond(requests: ReturnType<typeof batches>): Promise<number> {
    const untilMs = performance.now() + WINDOW_S * 1000;
    let answered = 0;
    const count = (status: number) => void (status === 200 && performance.now() < untilMs && answered++);
    failed += (await load(target, requests, CONNECTIONS, WINDOW_S, undefined, count)).failed;
    return (answered * 100) / WINDOW_S;
  }

  const [warm, cold, readyMs]: [number[], number[], number[]] = [[], [], []];
  for (let round = 0; round < rounds; round++) {
    const [before, after] = [batches(), batches()];
    await load(target, batches(), CONNECTIONS, WARM_UP_S);
    warm.push(await checksPerSecond(before));
    await sleep(DRAIN_MS);
    readyMs.push(await timed(() => stack.restart('risk-query')));
    cold.push(await checksPerSecond(after));
  }
  board.ratio('Batches in the first 2 s after a restart', median(cold), median(warm), 'a second', ['>=', 0.5]);
  board.figure('  from the kill until ready', median(readyMs) / 1000, 's');
  board.figure('  failed requests', failed, '', ['<=', 0]);
}
