import type autocannon from 'autocannon';
import { alternate, batchRequests, failuresIn, load, medianOf, singleRequests } from '../lib/load.ts';
import { residentMb } from '../lib/processes.ts';
import type { Scoreboard } from '../lib/scoreboard.ts';
import type { Workload } from '../lib/workload.ts';
import { CONNECTIONS } from '../speed/setting.ts';
import type { Sides } from './sides.ts';

/** Until each name has been asked about once, its advisories are still read from PostgreSQL. */
const WARM_UP_ROUNDS = 10;

export async function compareSpeed(
  { ours, theirs }: Sides,
  draw: Workload['checks'],
  { rounds, seconds }: { rounds: number; seconds: number },
  board: Scoreboard,
): Promise<void> {
  const singles = () => singleRequests(draw(12_000 * seconds));
  const batches = () => batchRequests(draw(100_000 * seconds));
  const inTurn = (times: number, requests: () => autocannon.Request[]) =>
    alternate(times, {
      ours: () => load(ours, requests(), CONNECTIONS, seconds),
      theirs: () => load(theirs, requests(), CONNECTIONS, seconds),
    });

  await inTurn(WARM_UP_ROUNDS, batches);
  await inTurn(2, singles);
  for (const [name, requests, size, goal] of [
    ['Single checks', singles, 1, 0.9],
    ['Checks in batches of 100', batches, 100, 0.8],
  ] as const) {
    const loads = await inTurn(rounds, requests);
    const rate = (side: keyof Sides) => medianOf(loads[side], 'perSecond') * size;
    board.ratio(name, rate('ours'), rate('theirs'), 'a second', ['>=', goal]);
    board.ratio('  p99', medianOf(loads.ours, 'p99'), medianOf(loads.theirs, 'p99'), 'ms');
    board.figure('  failed requests', failuresIn([...loads.ours, ...loads.theirs]), '', ['<=', 0]);
  }
  for (const service of ['gateway', 'risk-query']) {
    const peak = ({ pids }: typeof ours) => residentMb(pids[service], 'VmHWM');
    board.ratio(`Peak memory of ${service}`, peak(ours), peak(theirs), 'MB');
  }
}
