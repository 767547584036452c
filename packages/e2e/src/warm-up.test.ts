import { eventually, freezeHolding, testStack } from '@assay/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';

let stack;
beforeAll(async () => (stack = await testStack()));
afterAll(() => stack?.stop());

const check = async (query) => (await stack.api.get(`/v1/check?${new URLSearchParams(query)}`)).body;
const remembered = async () =>
  (await stack.sql('SELECT tuple FROM risk_query.remembered_checks')).map(({ tuple }) => JSON.parse(tuple)[0]).sort();

test('a check is remembered only when its name has data, and never with an address', async () => {
  await check({ product: 'our-secret-project', version: '1.0.0' });
  const withAddress = await check({ purl: 'pkg:npm/chalk@5.6.1?vcs_url=https://me:password@git.example/chalk' });
  expect(withAddress.verdict).toBe('block');
  await check({ product: 'log4j', version: '2.14.1' });
  await check({ purl: 'pkg:npm/lodash@4.17.20', include: 'cves' });
  await eventually(async () => expect(await remembered()).toEqual(['log4j', 'pkg:npm/lodash@4.17.20']));
});

test('a restarted replica is ready with those in memory, and has billed and counted nothing for them', async () => {
  const usage = async () => (await stack.api.get('/v1/usage')).body;
  const before = await usage();
  await stack.restart('risk-query');
  expect(await usage()).toEqual(before);
  expect(await stack.metrics('risk-query')).not.toMatch(/^assay_checks_total/m);

  const thaw = await freezeHolding(stack.database_url, 'LOCK risk_query.affected');
  try {
    expect((await check({ product: 'log4j', version: '2.15.0' })).verdict).toBe('block');
    expect((await check({ purl: 'pkg:npm/lodash@4.17.20' })).cve_ids).toContain('CVE-2021-23337');
  } finally {
    await thaw();
  }
});

test('a replica starts although what was remembered cannot be read', async () => {
  await stack.sql(`UPDATE risk_query.remembered_checks SET tuple = '{'`);
  await stack.restart('risk-query');
  expect((await check({ product: 'log4j', version: '2.14.1' })).verdict).toBe('block');
});
