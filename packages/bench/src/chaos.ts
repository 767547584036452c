// Kills every process of a stack in turn under mixed load, then accounts for every request, call and event.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { SERVICES } from '@assay/stack';
import { mixedLoad, testStack, webhookReceiver } from '@assay/testing';

const { short } = parseArgs({ options: { short: { type: 'boolean' } } }).values;
const receiver = await webhookReceiver();
// The short form has one replica of each service, so that every kill is an outage.
const stack = await testStack({ replicas: short ? 1 : 2, env: { ...receiver.env, WEBHOOK_CYCLE_SECONDS: '2' } });

async function freeze(name: string, ms: number): Promise<void> {
  stack.signal(name, 'SIGSTOP');
  await sleep(ms);
  stack.signal(name, 'SIGCONT');
}

const services = short ? SERVICES : SERVICES.flatMap((name) => [name, `${name}-2`]);
const faults = [...services, 'nats', 'postgres'].map((name): [string, () => Promise<void>] => [
  `kill ${name}`,
  () => stack.restart(name),
]);
// In the long form a gateway sleeps for longer than its reservations last.
const frozen = short ? { metering: 6 } : { metering: 12, 'risk-query': 12, 'webhook-dispatcher': 18, gateway: 23 };
for (const [name, seconds] of Object.entries(frozen))
  faults.push([`freeze ${name} for ${seconds} s`, () => freeze(name, seconds * 1000)]);

let failed;
try {
  const load = await mixedLoad(stack, receiver);
  await load.flowing();
  for (const [what, cause] of faults) {
    const startedMs = Date.now();
    await cause();
    await load.flowing(short ? 60 : 400);
    console.log(`${what}: flowing again after ${((Date.now() - startedMs) / 1000).toFixed(1)} s`);
  }
  const { problems, faults: errors, ...counts } = await load.finish();
  console.log({ counts, errors, problems });
  failed = Object.values(problems).some(Boolean);
} finally {
  receiver.close();
  await stack.stop();
}
console.log(failed ? 'The stack did not keep its promises.' : 'Every request, call and event is accounted for.');
process.exit(failed ? 1 : 0);
