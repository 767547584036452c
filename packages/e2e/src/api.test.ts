import { get } from 'node:http';
import { metering } from '@assay/contracts';
import { testStack } from '@assay/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { smallFeeds } from './support/small-feeds.ts';

let stack, api;
beforeAll(async () => {
  stack = await testStack({ feeds: await smallFeeds(), givenServers: true });
  api = stack.api;
});
afterAll(() => stack?.stop());

const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
const LOG4J = '/v1/check?product=log4j&version=2.14.1';
const items = (count) => Array.from({ length: count }, () => ({ product: 'log4j', version: '2.14.1' }));

describe('GET /v1/check', () => {
  test('takes a purl, alone or among the items of a batch, and bills it like a name', async () => {
    const account = await stack.account('solo');
    const purl = 'pkg:deb/debian/zlib1g@1.2-1+b1?distro=debian-12&epoch=1&upstream=zlib';
    const named = await account.check('lodash', '4.17.20', { ecosystem: 'npm' });
    expect((await account.get('/v1/check?purl=pkg:npm/lodash&version=4.17.20')).body).toEqual(named);
    const { body } = await account.post('/v1/check/batch', {
      items: [{ purl }, ...items(1), { product: 'time', version: '0.1.0', ecosystem: 'cargo' }],
    });
    const notLoaded = { verdict: 'unknown', note: expect.stringContaining('not loaded') };
    expect(body.results).toMatchObject([
      { product: 'zlib1g', version: '1:1.2-1+b1', purl, result: { ...notLoaded, distribution: { release: '12' } } },
      { product: 'log4j', result: { verdict: 'block' } },
      { product: 'time', result: { ...notLoaded, ecosystem: 'crates.io' } },
    ]);
    for (const written of [purl, encodeURIComponent(purl)])
      expect((await account.get(`/v1/check?purl=${written}`)).body).toEqual(body.results[0].result);
    expect((await account.usage()).account_calls_this_month).toBe(7);
  });

  test('gives every field, and echoes the input as it was sent', async () => {
    expect(await api.check(' Log4J', 'v2.14.1 ')).toEqual({
      supported: true,
      product: ' Log4J',
      version: 'v2.14.1 ',
      verdict: 'block',
      risk_state: 'critical',
      risk_factors: [
        'active_exploitation',
        'remote_code_execution',
        'no_authentication_required',
        'internet_exposed_service',
        'patch_available',
      ],
      actively_exploited: true,
      remote_exploitable: true,
      authentication_required: false,
      patch_available: true,
      fixed_version: '2.15.0',
      fix_inferred: false,
      safe_version: '2.15.0',
      confidence: 0.85,
      cve_ids: ['CVE-2021-44228'],
      advisory_ids: [],
      unconfirmed_cve_ids: [],
      max_epss: 0.97565,
      cves: null,
      last_updated: TIME,
      stale: true,
      ecosystem: null,
      also_in: [],
      supply_chain: null,
      supply_chain_monitored: false,
      typosquat: null,
    });
  });

  test('include=cves adds a record per CVE, with null where EPSS has no score', async () => {
    expect((await api.check('acme:local_tool', '2.0', { include: 'cves' })).cves).toEqual([
      {
        cve_id: 'CVE-2030-1000',
        id: 'CVE-2030-1000',
        aliases: [],
        summary: '<img src=x onerror=alert(1)> is text.',
        severity: 'critical',
        conditions: [],
        fixed_version: null,
        references: [],
        cvss_score: 9.8,
        actively_exploited: false,
        remote_exploitable: false,
        epss_score: null,
        epss_percentile: null,
        risk_state: 'low',
        matched: { source: 'nvd', record: 'CVE-2030-1000', range: '<=2.0' },
      },
    ]);
  });

  test.each([
    ['log4j', '2.14.1'],
    ['lodash', '4.17.20'],
  ])('%s %s is explained in full, also after a check that asked for no details', async (product, version) => {
    const plain = await api.check(product, version);
    const explained = await api.check(product, version, { include: 'cves' });
    expect(explained.cves[0].summary).toMatch(/\w/);
    expect({ ...explained, cves: null }).toMatchObject(plain);
  });

  test.each([
    [
      'acme:local_tool',
      '1.0',
      {
        verdict: 'warn',
        authentication_required: true,
        patch_available: false,
        fixed_version: null,
        max_epss: null,
        confidence: 0.5,
      },
    ],
    ['lodash', '4.17.20', { max_epss: 0.009, supply_chain_monitored: true, supply_chain: null, ecosystem: 'npm' }],
    [
      'lodash',
      '4.17.21',
      { verdict: 'allow', risk_state: 'none', risk_factors: [], cve_ids: [], authentication_required: false },
    ],
    ['sweetalert2', '11.6.13', { risk_state: 'low', authentication_required: null, cve_ids: [] }],
    ['requests', '2.32.0', { supported: true, verdict: 'allow', supply_chain_monitored: true, ecosystem: 'pypi' }],
    ['openssh', '1:9.2p1-2+deb12u3', { note: expect.stringContaining('9.2p1') }],
  ])('%s %s', async (product, version, expected) => {
    expect(await api.check(product, version)).toMatchObject(expected);
  });

  test.each([
    ['no-such-thing-anywhere', {}],
    ['tomcat', {}],
    ['log4j', { ecosystem: 'pypi' }],
    ['constructor:__proto__', {}],
    [`'; DROP TABLE records; -- a.*.>`, {}],
  ])('%s %j is unsupported, with no risk fields', async (product, more) => {
    const result = await api.check(product, '1.0.0', more);
    expect(result).toMatchObject({ supported: false, product, supply_chain_monitored: false, verdict: 'unknown' });
    expect(Object.keys(result).filter((field) => /risk|cve|fixed|exploit|epss|confidence|patch/.test(field))).toEqual(
      [],
    );
  });
});

test('a batch answers in order, honours each ecosystem, and applies include to all', async () => {
  const asked = [
    { product: 'redis', version: '3.1.0', ecosystem: 'npm' },
    { product: 'nothing-known', version: '1' },
    { product: 'redis', version: '3.1.0' },
  ];
  const { body } = await api.post('/v1/check/batch?include=cves', { items: asked });
  expect(body).toMatchObject({
    count: 3,
    results: asked.map(({ product, version }) => ({ product, version, error: null })),
  });
  expect(body.results.map(({ result }) => result.cves?.[0].cve_id)).toEqual([
    'CVE-2021-29469',
    undefined,
    'CVE-2018-11218',
  ]);
});

test('an item that fails inside fails alone: in a batch with the fixed text, and singly with an unbilled 500', async () => {
  await stack.sql(`UPDATE risk_query.affected SET spans = '[{"fixed": 7}]' WHERE subject = 'npm:next'`);
  const account = await stack.account('solo');
  const { status, body } = await account.post('/v1/check/batch', {
    items: [{ product: 'next', version: '14.0.0' }, ...items(1)],
  });
  expect(status).toBe(200);
  expect(body.results).toMatchObject([
    { result: null, error: 'internal error processing this item' },
    { result: { supported: true }, error: null },
  ]);

  const [broken, sound] = await Promise.all([account.get('/v1/check?product=next&version=14.0.0'), account.get(LOG4J)]);
  expect([broken.status, sound.status, (await account.usage()).account_calls_this_month]).toEqual([500, 200, 3]);
});

test('GET /v1/cve gives the record, from OSV when NVD lacks it', async () => {
  expect((await api.get('/v1/cve/CVE-2021-44228')).body).toEqual({
    cve_id: 'CVE-2021-44228',
    description: expect.stringContaining('crafted string'),
    cvss_score: 9.8,
    cvss_vector: expect.stringMatching(/^CVSS:3\.1\//),
    actively_exploited: true,
    remote_exploitable: true,
    authentication_required: false,
    affected_products: ['log4j'],
    epss_score: 0.97565,
    epss_percentile: 0.5,
    source_published_at: '2024-01-02T03:04:05.000Z',
    last_checked_at: TIME,
  });
  expect((await api.get('/v1/cve/CVE-2020-28500')).body).toMatchObject({
    cvss_score: 7.5,
    affected_products: ['lodash'],
  });
});

describe('GET /v1/advisories', () => {
  const advisory = async (id, client = api) => (await client.get(`/v1/advisories/${id}`)).body;

  test.each([
    ['CVE-2020-1747', 'CVE-2020-1747', ['GHSA-yaml', 'PYSEC-yaml']],
    ['cve-2020-1747', 'CVE-2020-1747', ['GHSA-yaml', 'PYSEC-yaml']],
    ['ghsa-YAML', 'GHSA-yaml', ['CVE-2020-1747', 'PYSEC-yaml']],
    ['PYSEC-yaml', 'PYSEC-yaml', ['CVE-2020-1747', 'GHSA-yaml']],
  ])('%s gives the whole flaw', async (typed, id, aliases) => {
    const found = await advisory(typed);
    expect(found).toMatchObject({ id, aliases, severity: 'high', malware: false });
    expect(found.affected.map(({ record, ranges }) => `${record} ${ranges[0].range}`).sort()).toEqual([
      'GHSA-yaml >=5.1 <5.3.1',
      'PYSEC-yaml <5.3.1',
    ]);
  });

  test('serves products, advisories without a CVE, and malware, and bills nothing', async () => {
    const account = await stack.account('solo');
    expect(await advisory('CVE-2014-0160', account)).toMatchObject({
      actively_exploited: true,
      affected: [{ product: 'openssl', ecosystem: null, ranges: [{ fixed_version: '1.0.1g', problem: null }] }],
    });
    expect(await advisory('GHSA-swee', account)).toMatchObject({ aliases: [], severity: 'low', risk_state: 'low' });
    expect(await advisory('MAL-debug', account)).toMatchObject({
      malware: true,
      affected: [{ product: 'debug', ecosystem: 'npm', ranges: [{ range: '=4.4.2' }] }],
    });
    expect((await account.usage()).account_calls_this_month).toBe(0);
  });
});

test('the catalogue is compressed, has an ETag, and agrees with the public coverage totals', async () => {
  const { headers, body } = await api.get('/v1/products');
  expect(headers.get('content-encoding')).toBe('gzip');
  expect(body.cve_products).toEqual(
    expect.arrayContaining([
      { slug: 'log4j', display_name: 'Apache Log4j' },
      { slug: 'ibm:db2', display_name: 'Ibm Db2' },
    ]),
  );
  expect(body.supply_chain_packages).toContainEqual({ package: 'pyyaml', ecosystem: 'pypi' });
  expect(body.total).toBe(body.cve_products.length + body.supply_chain_packages.length);
  expect((await api.get('/v1/products', { 'if-none-match': headers.get('etag') })).status).toBe(304);
  expect((await api.get('/v1/products', { 'accept-encoding': 'identity' })).body.total).toBe(body.total);

  const count = (ecosystem) => body.supply_chain_packages.filter((entry) => entry.ecosystem === ecosystem).length;
  expect((await stack.client().get('/v1/coverage')).body).toMatchObject({
    cve_products: body.cve_products.length,
    distinct_cves: 321,
    supply_chain_npm: count('npm'),
    supply_chain_pypi: count('pypi'),
    monitored_packages: body.supply_chain_packages.length,
    generated_at: TIME,
    stale: true,
    feeds: expect.arrayContaining([expect.objectContaining({ feed: 'kev', records: 3, loaded: true, stale: true })]),
  });
});

describe('errors', () => {
  const BAD_REQUESTS = [
    [400, 'include', 'GET', `${LOG4J}&include=all`],
    [400, 'include', 'POST', '/v1/check/batch?include=', { items: items(1) }],
    [400, 'CVE id', 'GET', '/v1/cve/2021-44228'],
    [400, 'not valid JSON', 'POST', '/v1/check/batch', '{"items": ['],
    [404, 'CVE-1999-9999', 'GET', '/v1/cve/CVE-1999-9999'],
    [400, 'advisory id', 'GET', "/v1/advisories/'%20OR%201=1"],
    [404, 'withdrawn', 'GET', '/v1/advisories/MAL-react'],
    [404, 'rejected', 'GET', '/v1/advisories/CVE-2018-0143'],
    [413, '1 MiB', 'POST', '/v1/check/batch', ' '.repeat(1024 * 1024 + 1)],
    [415, 'JSON', 'POST', '/v1/check/batch', 'a=b', { 'content-type': 'text/plain' }],
    [422, 'product is required', 'GET', '/v1/check?version=1'],
    [422, 'version must not be empty', 'GET', '/v1/check?product=a&version='],
    [422, 'ecosystem', 'GET', `${LOG4J}&ecosystem=cpan`],
    [422, 'product is given 2 times', 'GET', `${LOG4J}&product=b`],
    [422, '256', 'GET', `/v1/check?version=1&product=${'a'.repeat(257)}`],
    [422, 'control', 'GET', '/v1/check?version=1&product=a%00b'],
    [422, 'purl must be a package URL', 'GET', '/v1/check?purl=lodash@4.17.20'],
    [422, 'purl must be a package URL', 'GET', '/v1/check?purl=pkg:npm/a%2500b@1.0.0'],
    [422, 'purl must name a version', 'GET', '/v1/check?purl=pkg:npm/lodash'],
    [422, 'beside product', 'GET', `${LOG4J}&purl=pkg:npm/lodash@4.17.20`],
    [
      422,
      'items[0].version must not differ',
      'POST',
      '/v1/check/batch',
      { items: [{ purl: 'pkg:npm/a@1', version: '2' }] },
    ],
    [422, '1 to 100', 'POST', '/v1/check/batch', { items: [] }],
    [422, '1 to 100', 'POST', '/v1/check/batch', { items: items(101) }],
    [422, 'items[1].version', 'POST', '/v1/check/batch', { items: [...items(1), { product: 'a', version: 1 }] }],
  ];

  test.each(BAD_REQUESTS)('%d names "%s", bills nothing, and yields to a 401', async (status, cause, ...request) => {
    const account = await stack.account('solo');
    expect(await account.send(...request)).toMatchObject({ status, body: { detail: expect.stringContaining(cause) } });
    expect((await account.usage()).account_calls_this_month).toBe(0);
    expect((await stack.client('assay_wrong').send(...request)).status).toBe(401);
  });

  test('an unknown path, a wrong method, a broken escape and an endless URL get JSON too', async () => {
    const answers = [
      await api.get('/v2/check'),
      await api.post('/v1/check', {}),
      await api.get('/v1/cve/%E0%A4'),
      await api.get(`/v1/check?${'a'.repeat(70_000)}`),
    ];
    expect(answers).toMatchObject(
      [404, 405, 400, 431].map((status) => ({ status, body: { detail: expect.any(String) } })),
    );
    expect(answers[1].headers.get('allow')).toBe('GET');
  });

  test.each([
    `GET ${LOG4J}`,
    'POST /v1/check/batch',
    'GET /v1/products',
    'GET /v1/cve/CVE-2021-44228',
    'GET /v1/advisories/CVE-2021-44228',
    'GET /v1/usage',
  ])('%s needs a live key', async (line) => {
    const [revoked, retired] = [await stack.account('platform_starter'), await stack.account('platform_starter')];
    await stack.bus.request(metering.changeKey, { key_id: revoked.key_id, change: { status: 'revoked' } });
    await stack.bus.request(metering.changeKey, { key_id: retired.key_id, change: { status: 'retired' } });
    const [method, path] = line.split(' ');
    for (const client of [stack.client(), stack.client('assay_wrong'), revoked])
      expect((await client.send(method, path)).status).toBe(401);
    expect(await retired.send(method, path)).toMatchObject({
      status: 410,
      body: { detail: { error: 'demo_key_retired' } },
    });
  });

  test('a key in another scheme than Bearer is refused', async () => {
    const response = await new Promise((resolve) =>
      get(stack.url + LOG4J, { headers: { authorization: `Basic ${stack.api_key}` } }, resolve),
    );
    expect([response.resume().statusCode, response.headers['www-authenticate']]).toEqual([401, 'Bearer']);
  });
});

test('no log, event or table holds a key', async () => {
  const events = [...(await stack.nats.stored('CALLS')), ...(await stack.nats.stored('ACCOUNTS'))];
  expect(events.map(({ subject }) => subject)).toEqual(expect.arrayContaining(['calls.recorded', 'accounts.created']));
  const rows = await stack.sql('SELECT data FROM metering.events');
  expect(stack.api_key).toMatch(/^assay_[0-9a-f]{48}$/);
  expect(stack.logs() + JSON.stringify([events, rows])).not.toContain(stack.api_key);
});
