import { cycloneDx, eventually, testStack, webhookReceiver } from '@assay/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';

let stack, receiver;
beforeAll(async () => {
  receiver = await webhookReceiver();
  stack = await testStack({
    env: { ...receiver.env, WEBHOOK_TIERS: 'platform', MAX_IN_FLIGHT: '4', SBOM_CYCLONEDX_1_7: 'false' },
  });
});
afterAll(async () => {
  await stack?.stop();
  receiver?.close();
});

test('WEBHOOK_TIERS adds Platform, and a failed delivery waits for the default cycle of 60 seconds', async () => {
  const account = await stack.account('platform');
  receiver.behaviours.set('/', (response) => response.writeHead(500).end());
  const { id } = (await account.post('/v1/webhooks', { url: receiver.url, secret: 'sixteen characters' })).body;
  await account.send('POST', `/v1/webhooks/${id}/test`);
  await eventually(async () => {
    const [{ status, attempts, next_attempt_at }] = (await account.get(`/v1/webhooks/${id}/deliveries`)).body
      .deliveries;
    expect([status, attempts.length]).toEqual(['pending', 1]);
    expect(Math.floor((Date.parse(next_attempt_at) - Date.parse(attempts[0].at)) / 20_000)).toBe(3);
  });
  expect((await stack.api.get('/v1/webhooks')).status).toBe(200);
});

test("with its superset off, the contract's range of versions holds", async () => {
  const status = async (specVersion) => (await stack.api.post('/v1/sbom', cycloneDx([], { specVersion }))).status;
  expect([await status('1.6'), await status('1.7')]).toEqual([200, 400]);
});

test('past MAX_IN_FLIGHT the gateway sheds requests with 503, and bills only those that it answers', async () => {
  const account = await stack.account('solo');
  const statuses = [];
  stack.signal('risk-query', 'SIGSTOP');
  const all = Array.from({ length: 10 }, async () =>
    statuses.push((await account.get('/v1/check?product=xz&version=5.6.1')).status),
  );
  await eventually(() => expect(statuses).toEqual(Array(6).fill(503))).finally(() =>
    stack.signal('risk-query', 'SIGCONT'),
  );
  await Promise.all(all);
  expect([statuses.slice(6), (await account.usage()).account_calls_this_month]).toEqual([Array(4).fill(200), 4]);
});
