import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CONSUMERS } from '@assay/contracts';
import { createContext, findProgram, freePort, NATS, POSTGRES } from '@assay/stack';
import {
  bareNats,
  cycloneDx,
  eventually,
  mixedLoad,
  scratchDir,
  testDatabase,
  testStack,
  webhookReceiver,
} from '@assay/testing';
import { expect, onTestFinished, test } from 'vitest';
import { smallFeeds } from './support/small-feeds.ts';

const run = promisify(execFile);
const LONG_MS = 240_000;
const [nats] = findProgram(NATS);
const [postgres] = findProgram({ ...POSTGRES, needs: [...POSTGRES.needs, 'pg_dump', 'pg_restore'] });

async function start({ env, ...options } = {}, receiver) {
  receiver ??= await webhookReceiver();
  const stack = await testStack({ ...options, env: { ...receiver.env, WEBHOOK_CYCLE_SECONDS: '1', ...env } });
  onTestFinished(() => stack.stop().finally(receiver.close), 60_000);
  return { stack, receiver };
}
const unmet = ({ problems }) => Object.entries(problems).filter(([, count]) => count > 0);

test.skipIf(!nats || !postgres)(
  'the short chaos run accounts for everything',
  async () => {
    const { stdout } = await run(process.execPath, ['packages/bench/dist/chaos.js', '--short']).catch(
      (failure) => failure,
    );
    expect(stdout).toContain('Every request, call and event is accounted for');
  },
  LONG_MS,
);

test(
  'restarting each of two replicas of every service fails no request',
  async () => {
    const { stack, receiver } = await start({ replicas: 2, env: { SHUTDOWN_DELAY_MS: '1500' } });
    const load = await mixedLoad(stack, receiver);
    for (const name of Object.keys(stack.metrics_ports))
      await load.flowing(20).then(() => stack.restart(name, 'SIGTERM'));
    const result = await load.finish();
    expect([result.faults, unmet(result), result.billed]).toEqual([[], [], result.answeredCalls]);
  },
  LONG_MS,
);

test.skipIf(!nats)(
  "a cluster of three loses no acknowledged event with its stream's leader",
  async () => {
    const cluster = createContext(scratchDir(), process.env, () => {});
    onTestFinished(() => cluster.close(), 60_000);
    const nodes = await Promise.all(
      [1, 2, 3].map(async (n) => ({
        name: `node-${n}`,
        port: await freePort(),
        route: `nats://127.0.0.1:${await freePort()}`,
      })),
    );
    for (const { name, port, route } of nodes) {
      const clustering = [
        '--cluster_name',
        'test',
        '--cluster',
        route,
        '--routes',
        nodes.map((node) => node.route).join(','),
      ];
      const args = [
        '--jetstream',
        '--store_dir',
        join(cluster.dataDir, name),
        '--name',
        name,
        '--addr',
        '127.0.0.1',
        '--port',
        `${port}`,
        ...clustering,
      ];
      cluster.supervisor.start(name, { command: join(nats.dir, 'nats-server'), args, env: nats.env });
    }
    const NATS_URL = nodes.map(({ port }) => `nats://127.0.0.1:${port}`).join(',');
    await eventually(() => bareNats(NATS_URL).then((client) => client.assayStreams().finally(client.close)));

    const { stack, receiver } = await start({ env: { NATS_URL, NATS_STREAM_REPLICAS: '3' } });
    const load = await mixedLoad(stack, receiver);
    await load.flowing();
    // With the consumers frozen, acknowledged events exist only in the stream when its leader dies.
    const consumers = ['risk-query', 'webhook-dispatcher'];
    for (const name of consumers) stack.signal(name, 'SIGSTOP');
    const info = () => stack.nats.manager.streams.info('COMPROMISE');
    const before = await info();
    await eventually(async () => expect((await info()).state.messages).toBeGreaterThan(before.state.messages + 5));
    process.kill(cluster.supervisor.pids[before.cluster.leader], 'SIGKILL');
    await cluster.supervisor.stop(before.cluster.leader);
    for (const name of consumers) stack.signal(name, 'SIGCONT');

    await load.flowing();
    expect([before.config.num_replicas, unmet(await load.finish())]).toEqual([3, []]);
  },
  LONG_MS,
);

test.skipIf(!postgres)(
  'a dump restored beside an empty broker is whole, goes on working, and delivers nothing again',
  async () => {
    const env = { WEBHOOK_ENCRYPTION_KEY: 'a key that is kept apart from the dump' };
    const { stack: old, receiver } = await start({ feeds: await smallFeeds(), env });
    const confirm = (stack, version) =>
      stack.nats.publish('compromise.confirmed', {
        ecosystem: 'npm',
        package: 'kept',
        versions: [version],
        source: 'pipeline',
      });
    const account = await old.account('platform_starter');
    const { id } = (await account.post('/v1/webhooks', { url: receiver.url, secret: 'sixteen characters' })).body;
    await account.send('PUT', '/v1/projects/shop', cycloneDx(['pkg:npm/kept@2.0.0']));
    await confirm(old, '1.0.0');
    await eventually(async () =>
      expect((await account.get(`/v1/webhooks/${id}/deliveries`)).body.deliveries[0].status).toBe('delivered'),
    );
    await eventually(async () => expect((await old.api.check('kept', '1.0.0')).verdict).toBe('block'));

    const answers = async (api) => [
      await api.check('kept', '1.0.0'),
      await api.check('debug', '4.4.2'),
      await api.check('log4j', '2.14.1'),
    ];
    const state = async (api) => [
      await api.usage(),
      (await api.get('/v1/webhooks')).body,
      (await api.get('/v1/projects/shop/history')).body,
      (await api.get(`/v1/webhooks/${id}/deliveries`)).body,
    ];
    const before = { answers: await answers(account), state: await state(account) };

    const dump = join(scratchDir(), 'assay.dump');
    const database = await testDatabase();
    onTestFinished(database.stop);
    const tool = (name, ...args) => run(join(postgres.dir, name), args, { env: postgres.env });
    await tool('pg_dump', '--format=custom', `--file=${dump}`, old.database_url);
    await old.stop();
    await tool('pg_restore', '--no-owner', '--exit-on-error', `--dbname=${database.url}`, dump);

    const { stack: restored } = await start({ env: { ...env, DATABASE_URL: database.url } }, receiver);
    const same = restored.client(account.api_key);
    expect({ state: await state(same), answers: await answers(same) }).toEqual(before);
    for (const version of ['1.0.0', '2.0.0']) await confirm(restored, version);
    await restored.bus.caughtUp(CONSUMERS.fanOut, 30_000);
    await eventually(async () => {
      expect(receiver.received.map(({ payload }) => payload.version)).toEqual(['1.0.0', '2.0.0']);
      expect((await restored.api.check('kept', '2.0.0')).verdict).toBe('block');
      expect((await same.get('/v1/projects/shop')).body.verdict).toBe('block');
    });
    expect((await same.usage()).account_calls_this_month).toBe(7);
  },
  LONG_MS,
);
