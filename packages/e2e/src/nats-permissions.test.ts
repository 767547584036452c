import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { findProgram, freePort, NATS, projectRoot } from '@assay/stack';
import { bareNats, eventually, scratchDir, testStack } from '@assay/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';

// Unquoted, the server would read the start of each as a number.
const PASSWORDS = { assay: '1e5f00d2', pipeline: '20481024' };
const [program] = findProgram(NATS);

function startBroker(port, passwords) {
  const config = join(projectRoot(), 'deploy/nats/accounts.conf');
  return spawn(
    join(program.dir, 'nats-server'),
    ['--config', config, '--jetstream', '--store_dir', scratchDir(), '--addr', '127.0.0.1', '--port', String(port)],
    { env: { ...program.env, ...passwords }, stdio: ['ignore', 'ignore', 'pipe'] },
  );
}

// Without a nats-server program, the other tests get their broker from Docker.
describe.skipIf(!program)('deploy/nats/accounts.conf', () => {
  let broker, url, stack;

  beforeAll(async () => {
    const port = await freePort();
    url = `nats://127.0.0.1:${port}`;
    broker = startBroker(port, {
      ASSAY_NATS_PASSWORD: `'${PASSWORDS.assay}'`,
      PIPELINE_NATS_PASSWORD: `'${PASSWORDS.pipeline}'`,
    });
    broker.stderr.resume();
    stack = await testStack({ env: { NATS_URL: url, NATS_USER: 'assay', NATS_PASSWORD: PASSWORDS.assay } });
  });
  afterAll(async () => {
    await stack?.stop();
    if (broker?.kill()) await once(broker, 'exit');
  });

  async function pipeline() {
    const client = await bareNats(url, { user: 'pipeline', pass: PASSWORDS.pipeline });
    onTestFinished(client.close);
    return client;
  }

  async function refusalOf(act) {
    const { connection } = await pipeline();
    const statuses = connection.status();
    act(connection);
    for await (const { permissionContext } of statuses) if (permissionContext) return permissionContext;
  }

  const claimOn = (name) => ({ ecosystem: 'npm', package: name, versions: ['1.2.3'], source: 'test-pipeline' });
  const verdictOn = async (name) => (await stack.api.check(name, '1.2.3', { ecosystem: 'npm' })).verdict;

  test('a pipeline confirms and retracts, is acknowledged, and checks follow', async () => {
    const { publish } = await pipeline();
    const name = 'assay-test-package';
    expect(await verdictOn(name)).not.toBe('block');

    expect(await publish('compromise.confirmed', claimOn(name))).toMatchObject({ stream: 'COMPROMISE' });
    await eventually(async () => expect(await verdictOn(name)).toBe('block'), 5000);

    expect(await publish('compromise.retracted', claimOn(name))).toMatchObject({ stream: 'COMPROMISE' });
    await eventually(async () => expect(await verdictOn(name)).not.toBe('block'), 5000);
  });

  test.each([
    'compromise.other',
    'advisories.changed',
    'calls.recorded',
    'accounts.created',
    'dead-letters.compromise',
    'assay.metering.anything',
    '_INBOX.another',
    '$JS.API.INFO',
    '$JS.API.STREAM.PURGE.COMPROMISE',
    '$JS.API.CONSUMER.CREATE.COMPROMISE',
    '$SYS.REQ.SERVER.PING',
  ])('a pipeline cannot publish to %s', { timeout: 5000 }, async (subject) => {
    expect(await refusalOf((nats) => nats.publish(subject, '{}'))).toMatchObject({ operation: 'publish', subject });
  });

  test.each(['>', 'assay.>', 'assay.inbox.>', 'compromise.confirmed', 'calls.>', '$JS.>', '$SYS.>'])(
    'a pipeline cannot subscribe to %s',
    { timeout: 5000 },
    async (subject) => {
      const refusal = await refusalOf((nats) => nats.subscribe(subject, { callback() {} }));
      expect(refusal).toMatchObject({ operation: 'subscription', subject });
    },
  );

  test("a pipeline's reply subject does not reach Assay's subjects", async () => {
    const { connection, publish } = await pipeline();
    const watcher = stack.nats.connection.subscribe('assay.watched');
    await stack.nats.connection.flush();

    connection.publish('compromise.confirmed', JSON.stringify(claimOn('assay-test-reply')), { reply: 'assay.watched' });
    // Acknowledgements leave in order, so the first has been sent when the second arrives.
    await publish('compromise.confirmed', claimOn('assay-test-later'));
    await watcher.drain();
    expect(watcher.getReceived()).toBe(0);
  });

  test.each([{}, { user: 'pipeline' }, { user: 'assay', pass: PASSWORDS.pipeline }])(
    'connecting with %o is refused',
    (login) => expect(bareNats(url, login)).rejects.toThrow(/authorization/i),
  );

  test('the server does not start without a password, and names it', async () => {
    const failing = startBroker(await freePort(), { ASSAY_NATS_PASSWORD: `'${PASSWORDS.assay}'` });
    onTestFinished(() => void failing.kill());
    const [output, [code]] = await Promise.all([failing.stderr.toArray(), once(failing, 'exit')]);
    expect([code, output.join('')]).toEqual([1, expect.stringContaining('PIPELINE_NATS_PASSWORD')]);
  });
});
