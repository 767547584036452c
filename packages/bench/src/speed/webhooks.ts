import { setTimeout as sleep } from 'node:timers/promises';
import type { Receiver, TestStack } from '@assay/testing';
import { median, timed } from '../lib/load.ts';
import type { Setting } from './setting.ts';

const EVENTS = 20;
const SUBSCRIPTIONS = 1000;
const FAN_OUTS = 3;

export async function until(holds: () => boolean | Promise<boolean>, pauseMs = 1): Promise<void> {
  for (const deadline = Date.now() + 120_000; !(await holds()); await sleep(pauseMs))
    if (Date.now() > deadline) throw new Error('An event did not arrive');
}

/** Subscribes a new account `count` times. It returns the function that deletes the subscriptions. */
export async function subscribe(stack: TestStack, url: string, count: number) {
  const subscriber = await stack.account('platform_starter');
  const ids: string[] = [];
  for (let n = 0; n < count; n++)
    ids.push((await subscriber.post<{ id: string }>('/v1/webhooks', { url, secret: 'the benchmark secret' })).body.id);
  return () => Promise.all(ids.map((id) => subscriber.send('DELETE', `/v1/webhooks/${id}`)));
}

export async function webhooks({ stack, account, board }: Setting, receiver: Receiver): Promise<void> {
  const confirm = (version: string) =>
    stack.nats.publish('compromise.confirmed', {
      ecosystem: 'npm',
      package: 'bench-only',
      versions: [version],
      source: 'bench',
    });

  const unsubscribes = [await subscribe(stack, receiver.url, 1)];
  const [served, delivered]: [number[], number[]] = [[], []];
  for (let n = 0; n < EVENTS; n++) {
    await sleep(100 + n * 13);
    const startedMs = performance.now();
    await confirm(`1.0.${n}`);
    await until(async () => (await account.check('bench-only', `1.0.${n}`)).verdict === 'block');
    served.push(performance.now() - startedMs);
    await until(() => receiver.received.length > n);
    delivered.push((receiver.received[n]?.atMs ?? NaN) - startedMs);
  }
  for (const [what, times] of [
    ['a check', served],
    ['its webhook', delivered],
  ] as const) {
    board.figure(`From an event to ${what}, median of ${EVENTS}`, median(times), 'ms');
    board.figure('  slowest', Math.max(...times), 'ms', ['<=', 1000]);
  }

  for (let made = 1; made < SUBSCRIPTIONS; made += 5)
    unsubscribes.push(await subscribe(stack, `${receiver.url}/${made}`, Math.min(5, SUBSCRIPTIONS - made)));
  const ms = await timed(async () => {
    for (let n = 0; n < FAN_OUTS; n++) await confirm(`2.0.${n}`);
    await until(() => receiver.received.length >= EVENTS + FAN_OUTS * SUBSCRIPTIONS);
  });
  board.figure('Deliveries to 1,000 subscriptions', (FAN_OUTS * SUBSCRIPTIONS) / (ms / 1000), 'a second');
  for (const unsubscribe of unsubscribes) await unsubscribe();
}
