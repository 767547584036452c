import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { ENDPOINTS } from '@assay/api';
import { metering, portal } from '@assay/contracts';
import { cycloneDx, eventually, testStack } from '@assay/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

let stack;
beforeAll(async () => (stack = await testStack({ replicas: 2, env: { OVERAGE_USD_PER_CALL: '0.01' } })));
afterAll(() => stack?.stop());

const CHECK = '/v1/check?product=log4j&version=2.14.1';
const spend = (client, calls) =>
  calls === 1
    ? client.get(CHECK)
    : client.post('/v1/check/batch', { items: Array(calls).fill({ product: 'lodash', version: '4.17.20' }) });
const billed = async (client) => (await client.usage()).account_calls_this_month;
const remaining = async (client) =>
  Number((await client.get('/v1/cve/CVE-2021-44228')).headers.get('x-ratelimit-remaining'));
const times = (count, work) => Promise.all(Array.from({ length: count }, (_, n) => work(n)));

describe.concurrent('limits', () => {
  test("Free's 61st request in a minute is refused at either gateway, and Retry-After is long enough", async () => {
    const free = await stack.account('free');
    const answers = await times(60, (n) => spend(free.at(stack.urls[n % 2]), n === 0 ? 100 : 1));
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
    const refusals = await times(2, (n) => spend(free.at(stack.urls[n]), 1));
    expect(refusals).toMatchObject(Array(2).fill({ status: 429, body: { detail: expect.stringContaining('minute') } }));
    expect(await billed(free)).toBe(159);

    await sleep(Number(refusals[0].headers.get('retry-after')) * 1000);
    expect((await spend(free, 1)).status).toBe(200);
  });

  test('64 clients on two keys race past the cap, and exactly 10,000 calls are served', async () => {
    const first = await stack.account('solo');
    const keys = [first, await first.another()];
    const served = [0, 0];
    await times(64, async (n) => {
      const client = keys[n % 2].at(stack.urls[(n >> 1) % 2]);
      for (let round = 0; round < 10_000; round++) {
        const calls = [1, 7, 1, 100, 1, 33][(n + round) % 6];
        const { status } = await spend(client, calls);
        expect([200, 429]).toContain(status);
        if (status === 200) served[n % 2] += calls;
        else if (calls === 1) return;
      }
    });
    expect(served[0] + served[1]).toBe(10_000);
    expect(await times(2, (n) => keys[n].usage())).toMatchObject(
      served.map((calls) => ({ key_calls_this_month: calls, account_calls_this_month: 10_000 })),
    );
  });

  test('with 30 left, 31 are refused whole and 30 are served; a tier change moves the cap', async () => {
    const free = await stack.account('free');
    await times(10, () => spend(free, 97));
    const refusal = await spend(free, 31);
    const usage = await free.usage();
    const end = Date.parse(usage.billing_period_end) / 1000;
    expect(refusal).toMatchObject({
      status: 429,
      body: { detail: expect.stringContaining('30 of the monthly quota of 1000') },
    });
    expect(['limit', 'remaining', 'reset'].map((name) => Number(refusal.headers.get(`x-ratelimit-${name}`)))).toEqual([
      1000,
      30,
      end,
    ]);
    expect(
      Math.abs(Date.parse(refusal.headers.get('date')) / 1000 + Number(refusal.headers.get('retry-after')) - end),
    ).toBeLessThan(20);
    expect(usage).toMatchObject({
      tier: 'free',
      account_calls_this_month: 970,
      included_calls: 1000,
      overage_calls: 0,
      estimated_overage_usd: 0,
    });

    expect([(await spend(free, 30)).status, (await spend(free, 1)).status]).toEqual([200, 429]);
    expect((await stack.cli('account', 'set-tier', free.account_id, 'platform_starter')).tier).toBe('platform_starter');
    expect((await spend(free, 1)).headers.get('x-ratelimit-remaining')).toBe('98999');
  });

  test('only checks are billed, supported or not', async () => {
    const solo = await stack.account('solo');
    for (const path of [
      '/v1/products',
      '/v1/coverage',
      '/v1/usage',
      '/v1/cve/CVE-2021-44228',
      '/v1/check?product=unheard-of&version=1',
    ])
      await solo.get(path);
    expect(await billed(solo)).toBe(1);
  });

  test('a revoked key is refused at every gateway as soon as the command returns', async () => {
    const { account_id } = await stack.account('solo');
    const { key_id, api_key } = await stack.cli('key', 'create', '--account', account_id);
    const statuses = () => times(2, async (n) => (await spend(stack.client(api_key).at(stack.urls[n]), 1)).status);
    expect(await statuses()).toEqual([200, 200]);
    await stack.cli('key', 'revoke', key_id);
    expect(await statuses()).toEqual([401, 401]);
    expect(await stack.cli('key', 'list', '--account', account_id)).toMatchObject([
      { status: 'active', last_used_at: null },
      { key_id, status: 'revoked' },
    ]);
  });

  test.each([
    ['check', /^\/v1\/(?!webhooks|projects|exposure)/],
    ['webhooks', /^\/v1\/(webhooks|incidents)/],
    ['projects', /^\/v1\/(projects|exposure)/],
  ])('the scope %s opens its routes, and the others are 403 however bad the request', async (scope, open) => {
    const key = await (await stack.account('platform_starter')).another({ scopes: [scope] });
    // All at once, so that requests with different needs wait together.
    const keyed = Object.values(ENDPOINTS).filter(({ access }) => access !== 'public');
    await times(keyed.length, async (n) => {
      const { method, path, needs } = keyed[n];
      const { status, body } = await key.send(method, path.replace(/{\w+}/g, 'x'), /^P/.test(method) ? '{' : undefined);
      expect([path, status === 401, status === 403]).toEqual([path, false, !open.test(path)]);
      if (status === 403) for (const name of needs) expect(body.detail).toContain(`"${name}"`);
    });
  });

  test("a 403 waits for no body, and takes nothing of Free's quota or minute", async () => {
    const free = await stack.account('free');
    const [hooks, checks] = await times(2, (n) => free.another({ scopes: [n === 0 ? 'webhooks' : 'check'] }));
    for (const path of ['/v1/check/batch', '/v1/sbom']) {
      const headers = { authorization: `Bearer ${hooks.key}`, 'content-type': 'application/json', 'content-length': 9 };
      const unfinished = request(stack.url + path, { method: 'POST', headers });
      unfinished.flushHeaders();
      expect((await once(unfinished, 'response'))[0].statusCode).toBe(403);
      unfinished.destroy();
    }
    for (const { status, headers } of await times(61, () => spend(hooks, 1)))
      expect([status, headers.get('x-ratelimit-remaining')]).toEqual([403, '1000']);
    expect([(await spend(checks, 1)).status, await billed(free), await remaining(free)]).toEqual([200, 1, 999]);
  });

  test('the command makes and lists limited keys, and an expired one is 401', async () => {
    const { account_id, another } = await stack.account('solo');
    const create = ['key', 'create', '--account', account_id];
    const made = await stack.cli(...create, '--scope', 'webhooks', '--scope', 'check', '--expires', '12h');
    expect((Date.parse(made.expires_at) - Date.now()) / 3_600_000).toBeCloseTo(12, 1);
    expect((await spend(stack.client(made.api_key), 2)).status).toBe(200);
    expect(await spend(await another({ expires_at: '2020-01-01T00:00:00Z' }), 1)).toMatchObject({
      status: 401,
      body: { detail: expect.stringContaining('has expired') },
    });

    const list = ['key', 'list', '--account', account_id];
    const [keys, table, past] = await Promise.all([
      stack.cli(...list),
      stack.run(list),
      stack.run([...create, '--expires', '2020-01-01']),
    ]);
    expect(keys).toMatchObject([
      { scopes: [], expires_at: null, expired: false },
      { scopes: ['check', 'webhooks'], expires_at: made.expires_at, expired: false },
      { status: 'active', expired: true },
    ]);
    expect(table.stdout).toMatch(/all +never\n.*check,webhooks +\S+Z\n.*all +2020-01-01T00:00:00.000Z \(expired\)/);
    expect(past).toMatchObject({ code: 2, stderr: expect.stringContaining('not in the future') });
  });

  test('Platform has no cap, counts overage above its figure, and exports', async () => {
    const { account_id, api_key, key_id } = await stack.cli(
      'account',
      'create',
      '--name',
      '=Acme, "Inc"',
      '--tier',
      'platform',
    );
    const platform = stack.client(api_key);
    expect((await spend(platform, 100)).headers.get('x-ratelimit-limit')).toBeNull();
    expect(await platform.usage()).toMatchObject({ included_calls: 0, unlimited: true, overage_calls: 0 });
    await stack.cli('account', 'set-included-calls', account_id, '70');
    expect(await platform.usage()).toMatchObject({ included_calls: 70, overage_calls: 30, estimated_overage_usd: 0.3 });

    expect(await stack.cli('usage', 'export', '--account', account_id)).toMatchObject([
      { calls: 100, keys: [{ key_id, calls: 100 }] },
    ]);
    expect(await stack.cli('usage', 'export', '--account', account_id, '--at', '2020-01-01')).toMatchObject([
      { calls: 0 },
    ]);
    const { stdout } = await stack.run(['usage', 'export', '--account', account_id]);
    expect(stdout.split('\n')[1]).toMatch(
      new RegExp(`^${account_id},"'=Acme, ""Inc""",platform,.*,${key_id},First key,100,100,70,30,0.3$`),
    );
    expect(await stack.cli('account', 'list')).toContainEqual(
      expect.objectContaining({ account_id, included_calls: 70 }),
    );
  });
});

test('delivering every call event again changes no total, and neither does a rebuild', async () => {
  const solo = await stack.account('solo');
  await times(5, () => spend(solo, 7));
  const before = await stack.cli('usage', 'export');
  for (const { subject, text } of await stack.nats.stored('CALLS')) await stack.nats.publish(subject, text);
  expect(await stack.cli('usage', 'export')).toEqual(before);

  await stack.sql('DROP TABLE metering.accounts, metering.keys, metering.meters, metering.usage_days');
  await stack.cli('rebuild', 'metering');
  expect(await stack.cli('usage', 'export')).toEqual(before);
  expect(await remaining(solo)).toBe(9965);
});

test.each(['metering', 'risk-query'])('without %s the gateway answers 503, and bills nothing', async (service) => {
  const solo = await stack.account('solo');
  const names = [service, `${service}-2`];
  const launches = await times(2, (n) => stack.supervisor.stop(names[n]));
  const { status, headers } = await spend(solo, 5);
  expect([status, headers.get('retry-after')]).toEqual([503, '2']);

  names.forEach((name, n) => stack.supervisor.start(name, launches[n]));
  await times(2, (n) => stack.ready(names[n]));
  expect([await billed(solo), await remaining(solo)]).toEqual([0, 10_000]);
});

test('kills under load bill every answer once, and abandoned reservations come back', async () => {
  const outcomes = [];
  for (const victim of ['gateway', 'metering', 'nats']) {
    const account = await stack.account('platform_starter');
    const count = { answered: 0, unknown: 0 };
    let stopped = false;
    const load = times(16, async (n) => {
      for (let round = 0; !stopped && round < 3000; round++) {
        const calls = n % 4 === 0 ? 3 : 1;
        // Only a request whose connection broke may be billed without an answer. A refused connection carried none.
        const { status, cause } = await spend(account.at(stack.urls[n % 2]), calls).catch((error) => error);
        if (status === 200) count.answered += calls;
        else if (!status && cause?.code !== 'ECONNREFUSED') count.unknown += calls;
        if (status !== 200) await sleep(50);
      }
    });
    await eventually(() => expect(count.answered).toBeGreaterThan(200));
    await stack.restart(victim);
    const soFar = count.answered;
    await eventually(() => expect(count.answered).toBeGreaterThan(soFar + 200));
    stopped = true;
    await load;
    outcomes.push({ account, count });
  }

  for (const { account, count } of outcomes) {
    await eventually(async () => {
      const total = await billed(account);
      expect(total).toBeGreaterThanOrEqual(count.answered);
      expect(total).toBeLessThanOrEqual(count.answered + count.unknown);
      expect(await remaining(account)).toBe(100_000 - total);
    });
  }
}, 180_000);

test('Platform Starter stops at 100,000 calls, and has them again on its anniversary', async () => {
  const account = await stack.account('platform_starter');
  const image = cycloneDx(Array(2000).fill('pkg:apk/alpine/musl@1.2'));
  for (let n = 0; n < 50; n++)
    expect((await account.post('/v1/sbom', image)).body.summary).toMatchObject({ billed_calls: 2000, mapped_count: 0 });
  expect([(await spend(account, 1)).status, await billed(account)]).toEqual([429, 100_000]);

  // No test can wait a month, so the calls are moved back by one.
  await stack.sql(`UPDATE metering.ledger SET at = at - interval '35 days' WHERE account_id = $1`, [
    account.account_id,
  ]);
  await stack.cli('rebuild', 'metering');
  expect([(await spend(account, 1)).status, await billed(account)]).toEqual([200, 1]);
});

test('accounts made in the same millisecond are exported in the order of their ids', async () => {
  await times(8, () => stack.account('solo'));
  await stack.sql('UPDATE metering.accounts SET created_at = (SELECT min(created_at) FROM metering.accounts)');
  const ids = (await stack.cli('usage', 'export')).map(({ account_id }) => account_id);
  expect(ids.length).toBeGreaterThan(8);
  expect(ids).toEqual(ids.toSorted());
});

// These change tables behind the log's back, so they follow the tests that compare totals across a rebuild.
describe('across midnight', () => {
  const DAY_MS = 86_400_000;
  const midnight = (days) => new Date(new Date().setUTCHours(0, 0, 0, 0) + days * DAY_MS);
  const day = (days) => midnight(days).toISOString().slice(0, 10);
  const periodOf = async ({ account_id }, at) =>
    (await stack.bus.request(metering.report, { account_id, at: at.toISOString() }, 30_000))[0];

  // The real midnight must not fall inside these tests.
  beforeAll(async () => {
    const leftMs = midnight(1) - Date.now();
    if (leftMs < 90_000) await sleep(leftMs + 1000);
  });

  /** A Solo account whose periods begin `beganDays` from today, and which made `calls` in yesterday's last millisecond. */
  async function afterMidnight(beganDays, calls) {
    const account = await stack.account('solo');
    for (let left = calls; left > 0; left -= 2000)
      await account.post('/v1/sbom', cycloneDx(Array(Math.min(left, 2000)).fill('pkg:apk/alpine/musl@1.2')));
    expect(await billed(account)).toBe(calls);

    const set = (table, change, value) =>
      stack.sql(`UPDATE metering.${table} SET ${change} WHERE account_id = $1`, [account.account_id, value]);
    const lastMoment = new Date(midnight(0) - 1);
    await set('accounts', 'created_at = $2', midnight(beganDays - 4 * 365.25));
    await set('ledger', 'at = $2', lastMoment);
    await set('usage_days', 'day = day - 1, last_at = $2', lastMoment);
    await set('meters', 'period_start_ms = $2', Date.parse((await periodOf(account, lastMoment)).billing_period_start));
    return account;
  }

  async function daily({ account_id }) {
    const rows = await stack.bus.request(portal.dailyCalls, { account_id, from: day(-1) });
    return Object.fromEntries(rows.map((row) => [row.day, row.calls]));
  }

  test("inside a period, each day has its own calls and the quota counts both days'", async () => {
    const account = await afterMidnight(-1, 9998);
    expect([(await spend(account, 3)).status, (await spend(account, 2)).status]).toEqual([429, 200]);
    expect([await billed(account), await remaining(account)]).toEqual([10_000, 0]);
    expect(await daily(account)).toEqual({ [day(-1)]: 9998, [day(0)]: 2 });
  });

  test("at a period's end, a spent quota starts afresh and the old period keeps its bill", async () => {
    const account = await afterMidnight(0, 10_000);
    const start = midnight(0).toISOString();
    expect(await account.usage()).toMatchObject({ account_calls_this_month: 0, billing_period_start: start });
    expect((await spend(account, 3)).status).toBe(200);
    expect([await billed(account), await remaining(account)]).toEqual([3, 9997]);
    expect(await periodOf(account, midnight(-1))).toMatchObject({ calls: 10_000, billing_period_end: start });
    expect(await daily(account)).toEqual({ [day(-1)]: 10_000, [day(0)]: 3 });
  });
});
