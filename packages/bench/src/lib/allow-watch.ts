import { setTimeout as sleep } from 'node:timers/promises';
import { checkBatch, type TestStack } from '@assay/testing';

/** A popular package, so that a version which is not known to be compromised is `allow`. */
const PACKAGE = 'typescript';
const MAX_ALLOWED_MS = 6000;
const MAX_ROUNDS = 20_000;

/** Keeps confirming versions, and keeps checking the newest of those that were confirmed over six seconds ago. */
export async function allowWatch(stack: TestStack) {
  const api = await stack.account('platform');
  const { verdict } = await api.check(PACKAGE, '5.99.0', { ecosystem: 'npm' });
  if (verdict !== 'allow') throw new Error(`A clean version is ${verdict}, so a late compromise would not show`);

  const confirmed: { version: string; atMs: number }[] = [];
  const count = { blocked: 0, withheld: 0, allowedLate: 0 };
  let running = true;
  async function repeat(work: (round: number) => Promise<unknown>) {
    for (let round = 0; running && round < MAX_ROUNDS; round++)
      await work(round).then(
        () => sleep(150),
        () => sleep(150),
      );
  }

  const loops = Promise.all([
    repeat(async (round) => {
      const version = `5.99.${round}`;
      const event = { ecosystem: 'npm', package: PACKAGE, versions: [version], source: 'watch', backfill: true };
      await stack.nats.publish('compromise.confirmed', event);
      confirmed.push({ version, atMs: performance.now() });
    }),
    ...stack.urls.map((url) =>
      repeat(async () => {
        const due = confirmed.filter(({ atMs }) => performance.now() - atMs > MAX_ALLOWED_MS).slice(-5);
        const items = due.map(({ version }) => ({ product: PACKAGE, version }));
        for (const result of (items.length > 0 && (await checkBatch(api.at(url), items))) || [])
          count[result?.verdict === 'block' ? 'blocked' : result?.verdict === 'unknown' ? 'withheld' : 'allowedLate']++;
      }),
    ),
  ]);

  return async () => {
    running = false;
    await loops;
    return count;
  };
}
