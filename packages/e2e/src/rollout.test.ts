// A rollout replaces services in any order, so for a while each gateway talks to services of the other version.
import { MAX_ACTIVE_KEYS } from '@assay/contracts';
import { createContext, freePort, projectRoot } from '@assay/stack';
import { apiClient, cycloneDx, hasRelease, releasedCheckout, scratchDir, startCheckout } from '@assay/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { extraGateway } from './support/extra-gateway.ts';
import { visitor } from './support/visitor.ts';

describe.skipIf(!hasRelease()).each([
  ["today's gateway on the released services", projectRoot, releasedCheckout],
  ["the released gateway on today's services", releasedCheckout, projectRoot],
])('%s', (_, gatewayRoot, servicesRoot) => {
  let stack, context, url, account;

  beforeAll(async () => {
    stack = await startCheckout(await servicesRoot());
    context = createContext(scratchDir(), process.env, () => {});
    const broker = { nats_url: stack.nats_url, supervisor: context.supervisor };
    url = await extraGateway(broker, await freePort(), {}, await gatewayRoot());
    account = await stack.cli('account', 'create', '--name', 'Team', '--tier', 'platform_starter');
  }, 600_000);
  afterAll(async () => {
    await context?.close();
    await stack?.stop();
  });

  test('answers as the stack does by itself', async () => {
    const items = [
      { product: 'log4j', version: '2.14.1' },
      { product: 'reqeusts', version: '1.0.0', ecosystem: 'pypi' },
    ];
    const answers = async (api) => [
      await api.check('log4j', '2.14.1', { include: 'cves' }),
      (await api.post('/v1/check/batch', { items })).body,
      (await api.post('/v1/sbom', cycloneDx(['pkg:npm/debug@4.4.2']))).body,
      (await api.get('/v1/webhooks')).body,
    ];
    const withoutTimes = (value) => JSON.stringify(value).replace(/\d{4}-\d\d-\d\dT[^"]+/g, '');
    const mixed = await answers(apiClient(url, account.api_key));
    expect(mixed).toMatchObject([{ verdict: 'block' }, { count: 2 }, { results: [{}] }, []]);
    expect(withoutTimes(mixed)).toEqual(withoutTimes(await answers(stack.client(account.api_key))));
  });

  test('never takes coverage=all to a service that does not know it', async () => {
    const document = cycloneDx(['pkg:deb/debian/curl@8?distro=debian-12']);
    expect(await apiClient(url, account.api_key).post('/v1/sbom?coverage=all', document)).toMatchObject(
      gatewayRoot === projectRoot
        ? { status: 503 }
        : { body: { results: [{ outside_coverage_reason: 'os_package' }] } },
    );
  });

  test.runIf(gatewayRoot === projectRoot)(
    'refuses what the released services would answer for npm and PyPI alone',
    async () => {
      const api = apiClient(url, account.api_key);
      const request = { url: 'https://localhost/', secret: 'sixteen characters', ecosystems: ['maven'] };
      expect((await api.post('/v1/webhooks', request)).status).toBe(503);
      expect((await api.get('/v1/products?coverage=all')).status).toBe(503);
      expect((await api.get('/v1/coverage')).status).toBe(200);
    },
  );

  test('holds the cap on keys', async () => {
    const browser = visitor(url);
    await browser.openLink((await stack.cli('account', 'login-link', account.account_id)).url);
    const create = async () => (await browser.api('POST', '/keys', { name: 'Another' })).status;
    for (let active = 1; active < MAX_ACTIVE_KEYS; active++) expect(await create()).toBe(201);
    expect(await create()).toBe(409);
  });
});
