// What is done beside the bystander. Each trouble begins, and returns the function that ends it and scores what is its own.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Tier } from '@assay/api';
import { eventually, freezeBackends, freezeHolding, kernels, type Receiver, type TestStack } from '@assay/testing';
import type { Scoreboard } from '../lib/scoreboard.ts';
import type { Tally } from '../neighbour.ts';
import type { CONDUCT } from './conduct.ts';

/** A frozen backend may cause errors and delays for this long. */
const RECOVERY_SECONDS = 10;

interface Scene {
  stack: TestStack;
  receiver: Receiver;
  board: Scoreboard;
}
type Account = Awaited<ReturnType<TestStack['account']>>;
type Begin = (scene: Scene) => Promise<() => Promise<void> | void>;

interface Trouble {
  what: string;
  begin: Begin;
  graceSeconds?: number;
}

async function misbehave({ stack, board }: Scene, conduct: keyof typeof CONDUCT, account: Account) {
  const billedBefore = (await account.usage()).account_calls_this_month;
  const child = fork(join(import.meta.dirname, 'neighbour.js'), [conduct, stack.url, account.api_key]);
  await once(child, 'message');
  return async () => {
    child.send('stop');
    const [{ statuses, answeredCalls, withoutRetryAfter }] = (await once(child, 'message')) as [Tally];
    board.list(
      '  the neighbour got',
      Object.entries(statuses).map(([status, count]) => [`${status}:`, count]),
      '',
    );
    board.figure('  refusals without Retry-After', withoutRetryAfter, '', ['<=', 0]);
    const billed = (await eventually(account.usage)).account_calls_this_month - billedBefore;
    board.figure(`  its ${answeredCalls} answered calls, against its bill`, Math.abs(billed - answeredCalls), 'apart', [
      '<=',
      0,
    ]);
  };
}

const neighbour =
  (conduct: keyof typeof CONDUCT, tier: Tier): Begin =>
  async (scene) =>
    misbehave(scene, conduct, await scene.stack.account(tier));

const outOfQuota: Begin = async (scene) => {
  const account = await scene.stack.account('free');
  for (let batch = 0; batch < 10; batch++) await account.post('/v1/check/batch', { items: kernels(100) });
  return misbehave(scene, 'postBloated', account);
};

const frozenDispatcher: Begin = async ({ stack, receiver, board }) => {
  const subscriber = await stack.account('platform_starter');
  await subscriber.post('/v1/webhooks', { url: `${receiver.url}/frozen`, secret: 'a secret for the neighbours' });
  const thaw = await freezeBackends(stack.database_url, 'webhook_dispatcher');
  const frozenAtMs = performance.now();
  await stack.nats.publish('compromise.confirmed', {
    ecosystem: 'npm',
    package: 'frozen',
    versions: ['1.0.0'],
    source: 'chaos',
  });
  return () => {
    const seconds = ((receiver.at('/frozen')[0]?.atMs ?? Infinity) - frozenAtMs) / 1000;
    board.figure('  a webhook arrives after', seconds, 's', ['<=', RECOVERY_SECONDS]);
    thaw();
  };
};

const frozenMeter: Begin = async (scene) => {
  const { stack } = scene;
  const account = await stack.account('platform');
  const lock = 'SELECT FROM metering.meters WHERE account_id = $1 FOR UPDATE';
  const thaw = await freezeHolding(stack.database_url, lock, [account.account_id]);
  const stop = await misbehave(scene, 'check', account);
  return () => stop().finally(thaw);
};

export const TROUBLES: Trouble[] = [
  { what: '1,100 connections without a valid key stall in a batch', begin: neighbour('stallBatches', 'free') },
  { what: 'A Free key stalls in 24 SBOMs', begin: neighbour('stallSboms', 'free') },
  { what: 'A Free key without quota posts 300 SBOMs that inflate to 3.9 MB', begin: outOfQuota },
  { what: 'An account posts 2,000-row SBOMs on 22 connections', begin: neighbour('postSboms', 'platform') },
  { what: '40 batches of 100 kernels with their CVEs are never read', begin: neighbour('neverRead', 'platform') },
  { what: 'An account posts SBOMs of 2,000 kernels on 8 connections', begin: neighbour('postKernels', 'platform') },
  {
    what: "risk-query's backends are frozen",
    begin: ({ stack }) => freezeBackends(stack.database_url, 'risk_query'),
    graceSeconds: RECOVERY_SECONDS,
  },
  { what: "The dispatcher's backends are frozen", begin: frozenDispatcher },
  { what: 'A frozen backend holds the meter of an account that checks on 64 connections', begin: frozenMeter },
];
