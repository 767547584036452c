// What slow, greedy and absent clients get, and what a stuck database does. `npm run chaos` measures the neighbours' speed.
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { assertReady } from '@assay/stack';
import { cycloneDx, eventually, kernelCves, kernels, nvdFile, rawPost, testStack, writeFeeds } from '@assay/testing';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';

const MIB = 1024 * 1024;
const SMALL_SBOM = cycloneDx(['pkg:npm/minimist@1.2.5']);
const KERNEL_BATCH = JSON.stringify({ items: kernels(100) });

let stack, other;
beforeAll(async () => {
  const feeds = await writeFeeds({ 'nvd/2023.json': nvdFile(kernelCves(400)) });
  const env = {
    MAX_IN_FLIGHT: '40',
    MAX_MB_IN_FLIGHT: '32',
    CLIENT_STALL_SECONDS: '3',
    DATABASE_LOCK_TIMEOUT_SECONDS: '0.3',
    LOOP_STALL_SECONDS: '1.5',
  };
  stack = await testStack({ feeds, env });
  other = await stack.account('platform');
});
afterAll(() => stack?.stop());

const times = (count, work) => Promise.all(Array.from({ length: count }, (_, at) => work(at)));
const billed = async (account) => (await account.usage()).account_calls_this_month;
const countOf = (items) => items.reduce((counts, item) => ({ ...counts, [item]: (counts[item] ?? 0) + 1 }), {});

async function post(path, key, body, options) {
  const raw = await rawPost(stack.url + path, key, body, options);
  onTestFinished(() => raw.socket.destroy());
  return raw;
}

async function metric(service, name, label) {
  const lines = (await stack.metrics(service))
    .split('\n')
    .filter((line) => line.startsWith(`${name}{`) && line.includes(label));
  return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}
const sbomsParsed = () => metric('sbom', 'assay_bus_request_seconds_count', 'assay.sbom.read');

async function expectOtherServed() {
  const answers = [
    await other.get('/v1/check?product=linux_kernel&version=5.10.1'),
    await other.post('/v1/check/batch', { items: kernels(2) }),
    await other.post('/v1/sbom', SMALL_SBOM),
  ];
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);
}

async function whileLocked(statement, work) {
  const client = new pg.Client(stack.database_url);
  await client.connect();
  await client.query(`BEGIN; ${statement}`);
  return work().finally(() => client.end());
}

test('a bad key and a spent quota are refused before the body is sent, and no SBOM is parsed for them', async () => {
  const free = await stack.account('free');
  await times(10, () => free.post('/v1/check/batch', { items: Array(100).fill({ product: 'x', version: '1' }) }));
  const before = await sbomsParsed();
  for (const path of ['/v1/check/batch', '/v1/sbom']) {
    const headOf = async (key, headers) => (await post(path, key, '', { length: 5000, headers })).head();
    expect(await headOf('assay_wrong')).toEqual({ status: 401, retryAfter: false });
    expect(await headOf(free.key)).toEqual({ status: 429, retryAfter: true });
    expect((await headOf(free.key, ['Expect: 100-continue'])).status).toBe(429);
    expect((await headOf(other.key, ['Expect: 100-continue'])).status).toBe(100);
  }
  expect((await free.post('/v1/sbom', gzipSync(JSON.stringify(SMALL_SBOM)))).body.detail).toMatch('at least 1 call');
  expect([await sbomsParsed(), await billed(free)]).toEqual([before, 1000]);
});

test("stalled bodies fill only their own caller's share, and are ended", async () => {
  const [uploader, batcher] = [await stack.account('free'), await stack.account('platform')];
  // One after the other, so that each has its share before the next comes.
  async function stall(count, refused, ...request) {
    const heads = [];
    const posts = await times(count, () => post(...request));
    const ended = Promise.all(posts.map(async ({ head }) => heads.push(await head())));
    await eventually(() => expect(heads.length).toBeGreaterThanOrEqual(refused));
    return async () => countOf((await ended, heads).map(({ status, retryAfter }) => `${status} ${retryAfter}`));
  }
  const outcomes = [
    await stall(10, 2, '/v1/sbom', uploader.key, '{', { length: 4 * MIB }),
    await stall(36, 4, '/v1/check/batch', batcher.key, '{', { length: 100 }),
    await stall(30, 1, '/portal/api/session', other.key, '{', { length: 100 }),
  ];
  await expectOtherServed();
  const [uploads, ...rest] = await Promise.all(outcomes.map((outcome) => outcome()));
  expect(uploads).toEqual({ '408 false': 8, '503 true': 2 });
  for (const counts of rest) expect(Object.keys(counts).sort()).toEqual(['408 false', '503 true']);
  expect([await billed(uploader), await billed(batcher)]).toEqual([0, 0]);
});

test('gzipped SBOMs count as inflated, and those whose callers have gone are not parsed', async () => {
  const account = await stack.account('platform');
  const body = gzipSync(JSON.stringify({ ...SMALL_SBOM, padding: ' '.repeat(3.9 * MIB) }));
  await expectOtherServed();
  const before = await sbomsParsed();
  stack.signal('sbom', 'SIGSTOP');
  try {
    const posts = await times(10, () => post('/v1/sbom', account.key, body));
    const heads = [];
    for (const { head } of posts) void head().then((answer) => heads.push(answer));
    await eventually(() => expect(heads).toEqual(Array(2).fill({ status: 503, retryAfter: true })));
    await Promise.all(posts.map(({ socket, closed }) => (socket.end().resume(), closed)));
  } finally {
    stack.signal('sbom', 'SIGCONT');
  }
  await eventually(async () => expect((await account.post('/v1/sbom', SMALL_SBOM)).status).toBe(200));
  // The one that had its turn, and the last.
  expect([(await sbomsParsed()) - before, await billed(account)]).toEqual([2, 1]);
});

test('a streamed answer equals its checks one by one, and its summary counts them', async () => {
  const items = [
    ...kernels(6),
    { product: 'linux_kernel', version: '5.10.449' },
    { product: 'linux_kernel', version: 'new' },
  ];
  const alone = [];
  for (const { product, version } of items) alone.push(await other.check(product, version, { include: 'cves' }));
  expect(alone[0].cves.map(({ cve_id }) => cve_id)).toEqual(alone[0].cve_ids);
  expect(alone[0].cves).toHaveLength(400);

  const purls = items.map(({ version }) => `pkg:generic/linux_kernel@${version}`);
  const batch = await other.post('/v1/check/batch?include=cves', { items });
  const sbom = await other.post('/v1/sbom?include=cves', cycloneDx(purls));
  for (const { headers, body } of [batch, sbom]) {
    expect(headers.get('transfer-encoding')).toBe('chunked');
    expect(body.results.map(({ result }) => result)).toEqual(alone);
  }
  expect(sbom.body.summary.verdict_counts).toMatchObject(countOf(alone.map(({ verdict }) => verdict)));
});

test('an answer that is not read is cut off and billed, and one that Assay fails to finish is not billed', async () => {
  const [idler, unlucky] = [await stack.account('platform'), await stack.account('platform')];
  async function begin({ key }) {
    const raw = await post('/v1/check/batch?include=cves', key, KERNEL_BATCH);
    expect((await raw.head()).status).toBe(200);
    return raw.socket;
  }
  async function endsWhole(socket) {
    let tail = '';
    await once(socket.on('data', (data) => (tail = (tail + data).slice(-5))).resume(), 'close').catch(() => {});
    return tail === '0\r\n\r\n';
  }

  const idle = await begin(idler);
  await expectOtherServed();
  await eventually(async () => expect(await metric('gateway', 'assay_http_cut_off_total', 'client_too_slow')).toBe(1));
  expect([await endsWhole(idle), await billed(idler)]).toEqual([false, 100]);

  const reading = await begin(unlucky);
  const whole = await whileLocked('LOCK risk_query.generation', () => endsWhole(reading));
  expect([whole, await billed(unlucky)]).toEqual([false, 0]);
  await stack.ready('risk-query');
});

test('pipelined requests start one after the other, and a connection with too many waiting is closed', async () => {
  const account = await stack.account('platform');
  const check = (version) =>
    `GET /v1/check?product=xz&version=${version} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${account.key}\r\n`;
  const { socket, head } = await post('/v1/check/batch?include=cves', account.key, KERNEL_BATCH);
  socket.write(`${check('1.0.1')}\r\n${check('1.0.2')}Connection: close\r\n\r\n`);
  await head();
  expect(await billed(account)).toBe(100);
  expect((await text(socket)).slice(-3000)).toMatch(
    /\r\n0\r\n\r\nHTTP\/1.1 200 [^]*"1.0.1"[^]*HTTP\/1.1 200 [^]*"1.0.2"/,
  );

  const flood = await post('/v1/check/batch', account.key, JSON.stringify({ items: kernels(1) }));
  flood.socket.write(`${check('1.0.3')}\r\n`.repeat(200));
  await (flood.socket.resume(), flood.closed);
  await eventually(async () => expect(await billed(account)).toBeLessThanOrEqual(103));
});

test("one account's locked meter fails only that account", async () => {
  const stuck = await stack.account('solo');
  await whileLocked(`SELECT FROM metering.meters WHERE account_id = '${stuck.account_id}' FOR UPDATE`, async () => {
    const refused = times(20, () => stuck.get('/v1/check?product=xz&version=5.6.1'));
    await expectOtherServed();
    for (const { status, body } of await refused)
      expect([status, body.detail]).toEqual([503, expect.stringMatching('locked')]);
    expect(await billed(stuck)).toBe(0);
  });
  await stuck.check('xz', '5.6.1');
  expect(await billed(stuck)).toBe(1);
});

test('a dispatcher whose loops make no progress is not ready, and says which', async () => {
  const port = stack.metrics_ports['webhook-dispatcher'];
  await whileLocked('LOCK webhook_dispatcher.deliveries, webhook_dispatcher.events', async () => {
    await stack.nats.publish('compromise.confirmed', {
      ecosystem: 'npm',
      package: 'stalled',
      versions: ['1.0.0'],
      source: 'test',
    });
    await eventually(() =>
      expect(assertReady(port)).rejects.toThrow(/sending webhooks: no progress[^]*applying COMPROMISE events/),
    );
    expect(await metric('webhook-dispatcher', 'assay_loop_stalled', 'sending webhooks')).toBe(1);
    expect((await fetch(`http://127.0.0.1:${port}/healthz`)).status).toBe(200);
  });
  await stack.ready('webhook-dispatcher');
  expect(await metric('webhook-dispatcher', 'assay_loop_stalled', 'sending webhooks')).toBe(0);
});
