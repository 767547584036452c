// A neighbour runs in a process of its own, so that its work does not delay the clock of the account beside it.
import { once } from 'node:events';
import { CONDUCT } from './chaos/conduct.ts';

export interface Tally {
  /** How many answers had each status. */
  statuses: Record<number, number>;
  answeredCalls: number;
  withoutRetryAfter: number;
}

const [conduct, url = '', key = ''] = process.argv.slice(2);
const tally: Tally = { statuses: {}, answeredCalls: 0, withoutRetryAfter: 0 };
let running = true;
const stopped = once(process, 'message').then(() => (running = false));

const misbehaving = CONDUCT[conduct as keyof typeof CONDUCT]({
  url,
  key,
  stopped,
  running: () => running,
  note({ status, retryAfter }, calls) {
    tally.statuses[status] = (tally.statuses[status] ?? 0) + 1;
    if (status === 200) tally.answeredCalls += calls;
    if ([429, 503].includes(status) && !retryAfter) tally.withoutRetryAfter++;
  },
});
process.send?.('started');
await misbehaving;
process.send?.(tally, () => process.exit());
