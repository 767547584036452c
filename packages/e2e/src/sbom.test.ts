import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { cycloneDx, osvRecord, scratchDir, testStack, VECTORS, writeFeeds } from '@assay/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { smallFeeds } from './support/small-feeds.ts';

const MIB = 1024 * 1024;
let stack;
beforeAll(async () => {
  const severity = [{ type: 'CVSS_V3', score: VECTORS.outage }];
  const debian = [osvRecord('CVE-2030-2000', 'Debian:12/glibc', ['introduced 0 fixed 2.36-9+deb12u3'], { severity })];
  stack = await testStack({ feeds: await writeFeeds({ 'osv/Debian/all.zip': debian }, await smallFeeds()) });
});
const LIBC = 'pkg:deb/debian/libc6@2.36-9?upstream=glibc&distro=debian-12';
afterAll(() => stack?.stop());

const post = (body, { client = stack.api, query = '', ...headers } = {}) =>
  client.post(`/v1/sbom${query}`, body, { 'content-type': 'application/vnd.cyclonedx+json', ...headers });
const many = (count, more) =>
  cycloneDx(
    Array.from({ length: count }, (_, n) => `pkg:npm/lodash@4.0.${n}`),
    more,
  );
const padded = (document, bytes) =>
  JSON.stringify({ ...document, padding: 'x'.repeat(bytes - JSON.stringify({ ...document, padding: '' }).length) });

describe('POST /v1/sbom', () => {
  const [lodash, debug, nginx, ...rest] = cycloneDx([
    ...[
      'pkg:npm/lodash@4.17.20',
      'pkg:npm/debug@4.4.2',
      'pkg:generic/nginx@1.20.0',
      'pkg:npm/lodash@4.17.20',
      'pkg:npm/lodahs@1.0.0',
    ],
    ...['pkg:deb/debian/nginx@1.20.0', 'pkg:npm/%40aws-sdk/client-lambda@3.600.0'],
  ]).components;
  Object.assign(rest.at(-1), { group: '@aws-sdk', name: 'client-lambda' });
  const document = cycloneDx([], {
    components: [{ ...debug, components: [nginx] }, ...rest],
    metadata: { component: { name: 'app', components: [lodash] } },
  });

  test('gives the summary first, then a billed row per component in document order', async () => {
    const account = await stack.account('solo');
    const { body } = await post(document, { client: account, query: '?include=cves' });
    expect(Object.keys(body)).toEqual(['summary', 'results']);
    expect(body.summary).toMatchObject({
      component_count: 8,
      mapped_count: 6,
      outside_coverage_count: 2,
      risk_state_counts: { critical: 0, high: 3, elevated: 0, low: 0, none: 2 },
      compromised_count: 1,
      billed_calls: 8,
      spec_version: '1.5',
    });
    expect(body.results).toMatchObject([
      {
        bom_ref: null,
        purl: null,
        name: 'app',
        version: '',
        ecosystem: null,
        outside_coverage: true,
        outside_coverage_reason: 'missing_purl',
        result: null,
        error: null,
      },
      {
        bom_ref: 'ref-0',
        purl: 'pkg:npm/lodash@4.17.20',
        ecosystem: 'npm',
        outside_coverage: false,
        outside_coverage_reason: null,
        result: { cves: [{}, {}] },
      },
      { name: 'debug', result: { verdict: 'block' } },
      { name: 'nginx', result: { cve_ids: ['CVE-2021-23017'] } },
      { bom_ref: 'ref-3' },
      { outside_coverage: false, result: { supported: false, typosquat: { resembles: 'lodash' } } },
      { outside_coverage_reason: 'os_package', result: null },
      { name: '@aws-sdk/client-lambda', result: { supply_chain: null } },
    ]);
    expect((await account.usage()).account_calls_this_month).toBe(8);
  });

  test('reads an attestation and judges a distribution only with coverage=all, at a call a row', async () => {
    const client = await stack.account('solo');
    const bare = cycloneDx([LIBC, 'pkg:hex/plug@1.0.0']);
    const { body } = await post({ predicate: bare }, { client, query: '?coverage=all&include=cves' });
    expect(body.results).toMatchObject([
      { purl: LIBC, ecosystem: 'debian', result: { verdict: 'block', cves: [{ cve_id: 'CVE-2030-2000' }] } },
      { outside_coverage_reason: 'unsupported_purl_type' },
    ]);
    expect((await client.usage()).account_calls_this_month).toBe(2);
    expect((await post({ predicate: bare })).status).toBe(400);
    expect((await post(bare)).body.results[0].outside_coverage_reason).toBe('os_package');
  });

  test.each([
    ['plain JSON with a parameter', (text) => text, { 'content-type': 'application/json; charset=utf-8' }],
    ['a byte order mark', (text) => `\uFEFF${text}`],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
    ['gzip', (text) => gzipSync(text), { 'content-encoding': 'gzip' }],
    ...['1.3', '1.4', '1.6', '1.7'].map((version) => [
      `version ${version}`,
      (text) => text.replace('"1.5"', `"${version}"`),
    ]),
  ])('takes %s', async (_, encode, headers) => {
    expect((await post(encode(JSON.stringify(document)), headers)).body.results).toEqual(
      (await post(document)).body.results,
    );
  });

  test('takes 2,000 components and the top-level one in exactly 4 MiB, and an empty document for nothing', async () => {
    const { status, body } = await post(padded(many(2000, { metadata: { component: { name: 'app' } } }), 4 * MIB), {
      query: '?include=cves',
    });
    expect([status, body.results.length, body.results[2000].result.cves.length]).toEqual([200, 2001, 2]);
    expect((await post(many(0))).body).toMatchObject({ summary: { billed_calls: 0 }, results: [] });
  });

  const bomb = () => Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MIB, ' '))));
  test.each([
    [413, '2,000 components', () => many(2001)],
    [413, '4 MiB', () => padded(many(1), 4 * MIB + 1)],
    [
      413,
      'nested deeper',
      () => `{"bomFormat":"CycloneDX","specVersion":"1.5",${'"components":[{'.repeat(10_000)}${'}]'.repeat(10_000)}}`,
    ],
    [413, '4 MiB', bomb, { 'content-encoding': 'gzip' }],
    [400, '"1.2"', () => many(1, { specVersion: '1.2' })],
    [400, 'XML', () => '<bom/>'],
    [400, 'not valid JSON', () => '{'],
    [400, 'not an SBOM', () => ({ name: 'app' })],
    [415, 'XML', () => '<bom/>', { 'content-type': 'application/vnd.cyclonedx+xml' }],
  ])('refuses with %d, naming %s, and bills nothing', async (status, cause, body, headers) => {
    const client = await stack.account('solo');
    expect(await post(body(), { client, ...headers })).toMatchObject({
      status,
      body: { detail: expect.stringContaining(cause) },
    });
    expect((await client.usage()).account_calls_this_month).toBe(0);
    expect((await post(body(), { client: stack.client('assay_wrong'), ...headers })).status).toBe(401);
  });

  test('gigabytes of gzip leave memory flat', async () => {
    for (let round = 0; round < 20; round++) await post(bomb());
    expect(Number(/^process_resident_memory_bytes\S* (\d+)/m.exec(await stack.metrics('sbom'))[1])).toBeLessThan(
      300 * MIB,
    );
  });

  test('refuses more rows than the quota has left, and bills nothing', async () => {
    const client = await stack.account('free');
    expect([(await post(many(1001), { client })).status, (await client.usage()).account_calls_this_month]).toEqual([
      429, 0,
    ]);
    expect((await post(many(1000), { client })).status).toBe(200);
  });
});

describe('the gate', () => {
  function scan(name, content, ...args) {
    const file = join(scratchDir(), name);
    writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
    return stack.run(['scan', file, ...args]);
  }

  test.each([
    [1, 'log4j 2.14.1'],
    [0, 'lodash 4.17.21 --ecosystem npm --fail-on unknown'],
    [0, 'acme:local_tool 1.0'],
    [1, 'acme:local_tool 1.0 --fail-on low'],
    [1, 'debug 4.4.2 --fail-on critical'],
    [1, 'lodash latest --fail-on unknown'],
    [2, 'lodash'],
    [2, 'lodash 1.0.0 --fail-on whenever'],
  ])('exits %d on `assay check %s`', async (code, line) => {
    const outcome = await stack.run(['check', ...line.split(' ')]);
    expect(outcome).toMatchObject({
      code,
      stdout: expect.stringMatching(code === 2 ? /^$/ : /\d could not be judged/),
    });
  });

  test('`assay check` takes what a program prints, and gives the reason and the way out', async () => {
    const { stdout } = await stack.run([
      'check',
      'nginx',
      'nginx version: \u001b[1mnginx/1.18.0\u001b[0m (Ubuntu)\r\nbuilt with OpenSSL 3.0.2\n',
    ]);
    expect(stdout).toMatch(
      /Why block:\n +CVE-2021-23017[^]*upstream version 1\.18\.0[^]*Way out:\n +Move to 1\.20\.1\./,
    );
  });

  test('`assay check` takes a purl, and `assay scan` an image', async () => {
    const components = [
      { type: 'operating-system', name: 'debian', version: '12.4' },
      { name: 'libc6', purl: 'pkg:deb/debian/libc6@2.36-9?upstream=glibc' },
    ];
    expect(
      await Promise.all([stack.run(['check', LIBC]), scan('image.json', cycloneDx([], { components }))]),
    ).toMatchObject([
      { code: 1, stdout: expect.stringMatching(/Release: Debian 12\n +Source package: glibc 2\.36-9/) },
      {
        code: 1,
        stdout: expect.stringMatching(
          /glibc 2\.36-9 \(Debian\): move to 2\.36-9\+deb12u3.*\n +libc6 .*\n.*CVE-2030-2000/,
        ),
      },
    ]);
  });

  test('talks to the server that the environment names, and never sends it the local key', async () => {
    const remote = { ASSAY_DATA: scratchDir(), ASSAY_URL: `${stack.url}/` };
    expect(
      JSON.parse(
        (await stack.run(['check', 'xz', '5.6.1', '--json'], { ...remote, ASSAY_API_KEY: stack.api_key })).stdout,
      ).verdict,
    ).toBe('block');
    expect(await stack.run(['check', 'xz', '1'], { ...remote, ASSAY_API_KEY: 'wrong' })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('401'),
    });
    expect(await stack.run(['check', 'xz', '1'], { ASSAY_URL: 'http://127.0.0.1:1' })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('ASSAY_API_KEY'),
    });
  });

  test('splits a document over the caps by itself', async () => {
    const { code, stdout } = await scan('big.cdx.json', padded(many(4500), 5 * MIB), '--json', '--fail-on', 'never');
    expect([code, JSON.parse(stdout).summary]).toMatchObject([0, { components: 4500, block: 4500 }]);
  });
});
