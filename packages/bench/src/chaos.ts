// Kills, freezes, floods and stalls a stack under mixed load, then accounts for every request, call and event.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { SERVICES } from '@assay/stack';
import {
  countUnblocked,
  cpe,
  eventually,
  malware,
  mixedLoad,
  nvdCve,
  nvdFile,
  osvRecord,
  publishAll,
  testStack,
  untidyEvents,
  webhookReceiver,
  writeFeeds,
} from '@assay/testing';
import { allowWatch } from './lib/allow-watch.ts';

const { short } = parseArgs({ options: { short: { type: 'boolean' } } }).values;
const receiver = await webhookReceiver();
// The starter set allows nothing, so these feeds take its place.
const feeds = await writeFeeds({
  'nvd/2021.json': nvdFile([nvdCve('CVE-2021-44228', [cpe('apache:log4j', { fixed: '2.15.0' })])]),
  'osv/npm/all.zip': [
    osvRecord('GHSA-mini', 'npm/minimist', ['introduced 0 fixed 1.2.6']),
    malware('MAL-debug', 'npm/debug', ['4.4.2']),
  ],
});
// The short form has one replica of each service, so that every kill is an outage.
const stack = await testStack({ feeds, replicas: short ? 1 : 2, env: { ...receiver.env, WEBHOOK_CYCLE_SECONDS: '2' } });

async function freeze(name: string, ms: number): Promise<void> {
  stack.signal(name, 'SIGSTOP');
  await sleep(ms);
  stack.signal(name, 'SIGCONT');
}

const flooded: { package: string }[] = [];
async function flood(count: number): Promise<void> {
  const events = untidyEvents(`flood-${flooded.length}`, count, { backfill: true });
  await publishAll(stack, events);
  flooded.push(...events);
}

/** Both consumers of compromise events wait for a lock, while checks can still read. */
const stall = (seconds: number) =>
  stack.sql(`LOCK risk_query.events, webhook_dispatcher.events IN SHARE MODE; SELECT pg_sleep(${seconds})`);

const services = short ? SERVICES : SERVICES.flatMap((name) => [name, `${name}-2`]);
const faults = [...services, 'nats', 'postgres'].map((name): [string, () => Promise<void>] => [
  `kill ${name}`,
  () => stack.restart(name),
]);
// In the long form a gateway sleeps for longer than its reservations last.
const frozen = short ? { metering: 6 } : { metering: 12, 'risk-query': 12, 'webhook-dispatcher': 18, gateway: 23 };
for (const [name, seconds] of Object.entries(frozen))
  faults.push([`freeze ${name} for ${seconds} s`, () => freeze(name, seconds * 1000)]);
const [events, stalledSeconds] = short ? [3000, 8] : [20_000, 15];
if (!short) faults.push([`flood with ${events} events`, () => flood(events)]);
faults.push([
  `stall the consumers for ${stalledSeconds} s, in a flood of ${events} events`,
  async () => void (await Promise.all([stall(stalledSeconds), flood(events)])),
]);

let failed;
try {
  const load = await mixedLoad(stack, receiver);
  const stopWatching = await allowWatch(stack);
  await load.flowing();
  for (const [what, cause] of faults) {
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
  failed = Object.values(problems).some(Boolean);
} finally {
  receiver.close();
  await stack.stop();
}
console.log(failed ? 'The stack did not keep its promises.' : 'Every request, call and event is accounted for.');
process.exit(failed ? 1 : 0);
