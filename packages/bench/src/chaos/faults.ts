// Kills, freezes, floods and stalls a stack under mixed load.
import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICES } from '@assay/stack';
import {
  countUnblocked,
  eventually,
  mixedLoad,
  publishAll,
  testStack,
  untidyEvents,
  webhookReceiver,
  type TestStack,
} from '@assay/testing';
import { allowWatch } from '../lib/allow-watch.ts';
import { chaosFeeds } from './feeds.ts';

type Fault = [what: string, cause: () => Promise<void>];

/** The floods add their events to `flooded`. */
function faultsOf(stack: TestStack, short: boolean, flooded: { package: string }[]): Fault[] {
  async function freeze(name: string, ms: number): Promise<void> {
    stack.signal(name, 'SIGSTOP');
    await sleep(ms);
    stack.signal(name, 'SIGCONT');
  }

  async function flood(count: number): Promise<void> {
    const events = untidyEvents(`flood-${flooded.length}`, count, { backfill: true });
    await publishAll(stack, events);
    flooded.push(...events);
  }

  /** Both consumers of compromise events wait for a lock, while checks can still read. */
  const stall = (seconds: number) =>
    stack.sql(`LOCK risk_query.events, webhook_dispatcher.events IN SHARE MODE; SELECT pg_sleep(${seconds})`);

  const services = short ? SERVICES : SERVICES.flatMap((name) => [name, `${name}-2`]);
  const all = [...services, 'nats', 'postgres'].map((name): Fault => [`kill ${name}`, () => stack.restart(name)]);
  // In the long form a gateway sleeps for longer than its reservations last.
  const frozen = short ? { metering: 6 } : { metering: 12, 'risk-query': 12, 'webhook-dispatcher': 18, gateway: 23 };
  for (const [name, seconds] of Object.entries(frozen))
    all.push([`freeze ${name} for ${seconds} s`, () => freeze(name, seconds * 1000)]);
  const [events, stalledSeconds] = short ? [3000, 8] : [20_000, 15];
  if (!short) all.push([`flood with ${events} events`, () => flood(events)]);
  all.push([
    `stall the consumers for ${stalledSeconds} s, in a flood of ${events} events`,
    async () => void (await Promise.all([stall(stalledSeconds), flood(events)])),
  ]);
  return all;
}

/** Returns whether the stack kept its promises. */
export async function faults(short: boolean): Promise<boolean> {
  const receiver = await webhookReceiver();
  const env = { ...receiver.env, WEBHOOK_CYCLE_SECONDS: '2' };
  // The short form has one replica of each service, so that every kill is an outage.
  const stack = await testStack({ feeds: await chaosFeeds(0), replicas: short ? 1 : 2, env });
  const flooded: { package: string }[] = [];
  try {
    const load = await mixedLoad(stack, receiver);
    const stopWatching = await allowWatch(stack);
    await load.flowing();
    for (const [what, cause] of faultsOf(stack, short, flooded)) {
      const startedMs = Date.now();
      await cause();
      await load.flowing(short ? 60 : 400);
      console.log(`${what}: flowing again after ${((Date.now() - startedMs) / 1000).toFixed(1)} s`);
    }
    const { problems: underLoad, faults: errors, ...counts } = await load.finish();
    const { allowedLate, ...watched } = await stopWatching();
    const floodNotBlocked = await countUnblocked(await eventually(() => stack.account('platform')), flooded);
    // A stall that withheld no answer did not test what happens while a replica is behind.
    const problems = { ...underLoad, allowedLate, floodNotBlocked, neverBehind: watched.withheld === 0 };
    console.log({ counts, watched, errors, problems });
    return !Object.values(problems).some(Boolean);
  } finally {
    receiver.close();
    await stack.stop();
  }
}
