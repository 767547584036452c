import { CONSUMERS, envelope } from '@assay/contracts';
import { countUnblocked, publishAll, untidyEvents, type Receiver } from '@assay/testing';
import { timed } from '../lib/load.ts';
import { residentMb } from '../lib/processes.ts';
import type { Setting } from './setting.ts';
import { subscribe, until } from './webhooks.ts';

const FLOOD = 8000;
const POLL_MS = 20;
const LARGE = { versions: 400, subscriptions: 5, description: '毒'.repeat(20_000) };

async function settled({ stack }: Setting): Promise<void> {
  for (const consumer of [CONSUMERS.incidents, CONSUMERS.fanOut]) await stack.bus.caughtUp(consumer, 120_000);
}

/** Publishes the events, and scores the time until the last one blocks. */
async function timeFlood(
  { stack, account, board }: Setting,
  what: string,
  events: { package: string }[],
  atOnce: number,
): Promise<void> {
  const startedMs = performance.now();
  const publishMs = await timed(() => publishAll(stack, events, atOnce));
  await until(async () => (await countUnblocked(account, events.slice(-1))) === 0, POLL_MS);
  const label = `${FLOOD} ${what}, ${atOnce} published at once`;
  board.ratio(label, performance.now() - startedMs, publishMs, 'ms to publish', ['<=', 3]);
}

async function flood(setting: Setting, atOnce: number): Promise<void> {
  const events = untidyEvents(`flood-by-${atOnce}`, FLOOD);
  await timeFlood(setting, 'events answerable', events, atOnce);
  setting.board.figure('  not blocked', await countUnblocked(setting.account, events), 'events', ['<=', 0]);
  await settled(setting);
}

/** Every event adds a version to the same claim. */
async function floodOnePackage(setting: Setting): Promise<void> {
  const events = untidyEvents('', FLOOD, { package: 'flooded', osv_id: null }).map((event, n) => ({
    ...event,
    versions: [n === FLOOD - 1 ? '6.6.6' : `1.0.${n}`],
  }));
  await timeFlood(setting, 'about one package', events, 1);
  await settled(setting);
}

async function deadLetters(setting: Setting): Promise<void> {
  const { stack, board } = setting;
  await publishAll(stack, untidyEvents('misfiled', FLOOD, { ecosystem: 'nmp' }));
  await settled(setting);
  board.figure(`Dropping ${FLOOD} dead letters`, await timed(() => stack.cli('dead-letters', 'drop', '--all')), 'ms');

  // As a release left them that refused these events.
  const events = untidyEvents('refused', FLOOD);
  for (const [n, event] of events.entries()) {
    const letter = {
      subject: 'compromise.confirmed',
      reason: 'bench',
      payload: JSON.stringify(event),
      truncated: false,
    };
    await stack.bus.publish('dead-letters.event', { ...envelope('dead-letter', `1-${n}-0`), ...letter });
  }
  let retrying = true;
  const retry = timed(() => stack.cli('dead-letters', 'retry', '--all')).finally(() => (retrying = false));
  let slowestMs = 0;
  for (let n = 0; retrying && n < 1000; n++) {
    const news = untidyEvents(`during-retry-${n}`, 1);
    const servedMs = await timed(async () => {
      await publishAll(stack, news);
      await until(async () => (await countUnblocked(setting.account, news)) === 0, POLL_MS);
    });
    slowestMs = Math.max(slowestMs, servedMs);
  }
  board.figure(`Retrying ${FLOOD} dead letters`, await retry, 'ms');
  board.figure('  slowest new event meanwhile', slowestMs, 'ms', ['<=', 1000]);
  board.figure('  not blocked', await countUnblocked(setting.account, events), 'events', ['<=', 0]);
}

async function largeEvent({ stack, board }: Setting, receiver: Receiver): Promise<void> {
  const unsubscribe = await subscribe(stack, `${receiver.url}/large`, LARGE.subscriptions);
  const event = { ecosystem: 'npm', source: 'bench' };
  const versions = Array.from({ length: LARGE.versions }, (_, n) => `1.0.${n}`);
  const arrived = (name: string) => receiver.at('/large').filter(({ payload }) => payload.package === name);
  const startedMs = performance.now();
  await publishAll(stack, [{ ...event, package: 'large', versions, description: LARGE.description }]);
  await publishAll(stack, [{ ...event, package: 'behind', versions: ['1.0.0'] }]);
  await until(() => receiver.at('/large').length >= (LARGE.versions + 1) * LARGE.subscriptions, POLL_MS);
  const lastMs = (name: string) => (arrived(name).at(-1)?.atMs ?? NaN) - startedMs;
  board.figure(`A 63 KB event's ${arrived('large').length} deliveries`, lastMs('large'), 'ms');
  board.figure('  the event behind it', lastMs('behind'), 'ms', ['<=', 1000]);
  board.figure("  the dispatcher's peak", residentMb(stack.supervisor.pids['webhook-dispatcher'], 'VmHWM'), 'MB', [
    '<=',
    256,
  ]);
  receiver.received.length = 0;
  await unsubscribe();
}

/** Compromise events in numbers and in size. */
export async function events(setting: Setting, receiver: Receiver): Promise<void> {
  await flood(setting, 1);
  await flood(setting, 100);
  await floodOnePackage(setting);
  await deadLetters(setting);
  await largeEvent(setting, receiver);
}
