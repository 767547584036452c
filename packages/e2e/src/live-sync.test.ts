import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import {
  cpe,
  epssFile,
  eventually,
  kevFile,
  mockServer,
  nvdCve,
  nvdFile,
  osvRecord,
  runCli,
  scratchDir,
  testStack,
  zipOf,
} from '@assay/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { mockProxy } from './support/proxy.ts';

const PAUSE_MS = 40;
const SECRETS = /hunter2|sesame|mirror-key|proxy(\/|%2F)password/;
const addressOf = (path) => `https://reader:hunter2@mirror.invalid/${path}?token=sesame`;
const tool = (n) => nvdCve(`CVE-2024-${1000 + n}`, [cpe('acme:tool', { fixed: '2.0' })]);
const widget = (id, more) => osvRecord(id, 'npm/some-widget', ['introduced 0 fixed 2.0.0'], more);

/** What the mirror serves. Its NVD pages hold four records, and `faults` are played once each, in order. */
const mirror = { nvd: [0, 1, 2, 3, 4, 5, 6, 7].map(tool), changed: [], faults: [], files: {} };
const routes = { 'mirror.invalid': '', 'assay.invalid': '' };
let server, proxy, env, stack;

function nvd(url, response) {
  const start = Number(url.searchParams.get('startIndex'));
  const all = url.searchParams.has('lastModStartDate') ? mirror.changed : mirror.nvd;
  const page = (records) => JSON.stringify({ ...JSON.parse(nvdFile(records)), totalResults: all.length });
  const fault = mirror.faults[0]?.at === start ? mirror.faults.shift().kind : undefined;
  if (fault === 'throttle') response.writeHead(403).end();
  else if (fault === 'cut') response.end(page(all.slice(start, start + 4)).slice(0, 200));
  else if (fault !== 'hang') response.end(page(fault === 'empty' ? [] : all.slice(start, start + 4)));
}

function serve(url, response, request) {
  const path = decodeURIComponent(url.pathname);
  const file = mirror.files[path];
  const admitted =
    url.searchParams.get('token') === 'sesame' && request.headers.authorization === `Basic ${btoa('reader:hunter2')}`;
  if (!admitted) response.writeHead(401).end();
  else if (path === '/nvd') nvd(url, response);
  else if (path === '/epss-current') response.writeHead(302, { location: `/epss.csv.gz${url.search}` }).end();
  else if (!file) response.writeHead(404).end();
  else if (mirror.faults[0]?.at === path) {
    mirror.faults.shift();
    response.writeHead(200, { 'content-length': file.length }).write(file.slice(0, 20), () => response.destroy());
  } else if (request.headers['if-none-match'] === `"${hash('sha1', file)}"`) response.writeHead(304).end();
  else response.writeHead(200, { etag: `"${hash('sha1', file)}"` }).end(file);
}

const asked = (path, from = 0) =>
  server.requests.slice(from).filter(({ url }) => decodeURIComponent(url.pathname) === path);
const starts = (from) => asked('/nvd', from).map(({ url }) => Number(url.searchParams.get('startIndex')));

beforeAll(async () => {
  mirror.files = {
    '/kev.json': kevFile(['CVE-2024-1000']),
    '/epss.csv.gz': gzipSync(epssFile('2024-06-01', { 'CVE-2024-1000': 0.25 })),
    '/osv/npm/all.zip': await zipOf([widget('GHSA-old')]),
    '/osv/PyPI/all.zip': await zipOf([osvRecord('PYSEC-1', 'PyPI/some-lib', ['introduced 0'])]),
    '/osv/Bitnami/all.zip': await zipOf([
      osvRecord('BIT-1', 'Bitnami/redis', ['introduced 0 fixed 7.0.1'], { aliases: ['CVE-2024-9000'] }),
    ]),
  };
  mirror.faults = [{ at: '/osv/npm/all.zip' }, ...['throttle', 'cut', 'empty'].map((kind) => ({ at: 2, kind }))];
  server = await mockServer(serve);
  routes['mirror.invalid'] = server.url;
  proxy = await mockProxy(routes);
  env = {
    ...proxy.env,
    NVD_URL: addressOf('nvd'),
    OSV_URL: addressOf('osv'),
    KEV_URL: addressOf('kev.json'),
    EPSS_URL: addressOf('epss-current'),
    NVD_API_KEY: 'mirror-key',
    NVD_PAUSE_MS: String(PAUSE_MS),
    FEEDS_RETRY_MS: '10',
    FEEDS_SYNC_MINUTES: '0.05',
  };
  stack = await testStack({ live: true, replicas: 2, env });
  routes['assay.invalid'] = stack.url;
});
afterAll(async () => {
  await stack?.stop();
  proxy?.close();
  server?.close();
});

test('the first sync gets everything from a guarded mirror behind a proxy, through throttling, cut-off bodies and an empty page, by one replica', async () => {
  expect(await stack.api.check('acme:tool', '1.0')).toMatchObject({
    risk_state: 'critical',
    max_epss: 0.25,
    cve_ids: mirror.nvd.map(({ cve }) => cve.id),
  });
  expect((await stack.api.check('redis', '7.0.0')).cve_ids).toEqual(['CVE-2024-9000']);
  expect((await stack.api.check('some-widget', '1.0.0')).advisory_ids).toEqual(['GHSA-old']);
  expect(starts()).toEqual([0, 2, 2, 2, 2, 4]);

  const pages = asked('/nvd');
  expect(pages[0].headers.apikey).toBe('mirror-key');
  expect(asked('/kev.json')[0].headers.apikey).toBeUndefined();
  for (const [at, page] of pages.slice(1).entries())
    expect(page.atMs - pages[at].atMs).toBeGreaterThanOrEqual(PAUSE_MS - 2);
});

test('the schedule fetches only the OSV records that changed, withdrawals included', async () => {
  const modified = new Date().toISOString();
  const from = server.requests.length;
  Object.assign(mirror.files, {
    '/osv/npm/modified_id.csv': `${modified},GHSA-new\n2024-06-01T00:00:00Z,GHSA-old\n`,
    '/osv/npm/GHSA-new.json': JSON.stringify(widget('GHSA-new', { modified })),
    '/osv/[EMPTY]/modified_id.csv': `${modified},GHSA-old\n${modified},GHSA-of-another-ecosystem\n`,
    '/osv/[EMPTY]/GHSA-old.json': JSON.stringify({ id: 'GHSA-old', modified, withdrawn: modified }),
  });
  await eventually(async () =>
    expect((await stack.api.check('some-widget', '1.0.0')).advisory_ids).toEqual(['GHSA-new']),
  );
  expect(asked('/osv/npm/GHSA-new.json', from)).toHaveLength(1);
  expect(asked('/osv/[EMPTY]/GHSA-of-another-ecosystem.json')).toEqual([]);
  // A round that was under way had already asked for KEV.
  await eventually(() => expect(asked('/kev.json', from)[0]?.headers['if-none-match']).toBeDefined());
  expect(starts(from)).toEqual([]);
});

test('a record that leaves for another ecosystem is dropped, although another joins at the same time', async () => {
  const advisories = async () => (await stack.api.check('some-widget', '1.0.0')).advisory_ids.toSorted();
  const kept = JSON.parse(mirror.files['/osv/npm/GHSA-new.json']);
  for (const id of ['GHSA-moving', 'GHSA-joining']) {
    const records = [widget(id, { modified: new Date().toISOString() }), kept];
    Object.assign(mirror.files, {
      '/osv/npm/all.zip': await zipOf(records),
      '/osv/npm/modified_id.csv': records.map((record) => `${record.modified},${record.id}`).join('\n'),
      [`/osv/npm/${id}.json`]: JSON.stringify(records[0]),
    });
    await stack.cli('feeds', 'sync');
    expect(await advisories()).toEqual([id, 'GHSA-new']);
  }
});

test('an NVD sync that is killed resumes at its page', async () => {
  const from = server.requests.length;
  mirror.changed = [8, 9, 10, 11, 12, 13].map(tool);
  mirror.faults = [{ at: 2, kind: 'hang' }];
  const syncing = stack.run(['feeds', 'sync']);
  await eventually(() => expect(starts(from)).toEqual([0, 2]));
  for (const name of ['ingest', 'ingest-2']) stack.signal(name, 'SIGKILL');

  expect((await syncing).code).toBe(0);
  expect(starts(from).slice(0, 3)).toEqual([0, 2, 2]);
  expect((await stack.api.check('acme:tool', '1.0')).cve_ids).toHaveLength(14);
});

test('a feed that an older reader has followed is read again from its start, once', async () => {
  const from = server.requests.length;
  await stack.sql(`UPDATE ingest.feeds SET cursor = cursor - 'reader' WHERE feed = 'nvd'`);
  await stack.cli('feeds', 'sync');
  await stack.cli('feeds', 'sync');
  const whole = asked('/nvd', from).filter(({ url }) => !url.searchParams.has('lastModStartDate'));
  expect(whole.map(({ url }) => url.searchParams.get('startIndex'))).toEqual(['0', '2', '4']);
  expect((await stack.api.check('acme:tool', '1.0')).cve_ids).toHaveLength(14);
});

test('a feed that stays down is reported without a secret, and its data stays', async () => {
  const kev = mirror.files['/kev.json'];
  delete mirror.files['/kev.json'];
  const { code, stdout, stderr } = await stack.run(['feeds', 'sync']);
  const stored = await stack.sql('SELECT f::text FROM ingest.feeds f UNION ALL SELECT j::text FROM ingest.jobs j');
  mirror.files['/kev.json'] = kev;
  expect([code, stderr]).toEqual([2, expect.stringMatching(/kev.*HTTP 404/)]);
  for (const written of [stdout, stderr, JSON.stringify(stored), stack.logs()]) {
    expect(written).toContain('GET https://mirror.invalid/kev.json failed');
    expect(written).not.toMatch(SECRETS);
  }
  expect((await stack.api.check('acme:tool', '1.0')).risk_state).toBe('critical');
});

test('the gate reaches a server through the proxy, and the local stack directly', async () => {
  const requirements = join(scratchDir(), 'requirements.txt');
  writeFileSync(requirements, 'some-lib==1.0\n');
  const remote = { ...proxy.env, ASSAY_URL: 'https://assay.invalid', ASSAY_API_KEY: stack.api_key };
  const runs = await Promise.all([
    runCli(['check', 'some-lib', '1.0', '--json'], remote),
    runCli(['scan', requirements, '--json'], remote),
    stack.run(['check', 'some-lib', '1.0', '--json'], proxy.env),
  ]);
  for (const { stdout } of runs) expect(stdout).toContain('PYSEC-1');
  expect(proxy.asked.filter((line) => !line.endsWith('mirror.invalid'))).toEqual(
    Array(2).fill('CONNECT assay.invalid'),
  );
});

test('what is downloaded through the proxy can be imported, and then answers', async () => {
  const modified = new Date().toISOString();
  mirror.nvd.push(nvdCve('CVE-2024-2000', [cpe('acme:gadget', { fixed: '2.0' })]));
  // The stack's own sync never asks for these.
  Object.assign(mirror.files, {
    '/carried/kev.json': kevFile(['CVE-2024-1000', 'CVE-2024-2000'], modified),
    '/carried/epss.csv': epssFile('2024-06-02', { 'CVE-2024-1000': 0.25, 'CVE-2024-2000': 0.75 }),
    '/carried/npm/all.zip': await zipOf([widget('GHSA-new', { modified }), widget('GHSA-carried', { modified })]),
    '/carried/PyPI/all.zip': mirror.files['/osv/PyPI/all.zip'],
    '/carried/Bitnami/all.zip': mirror.files['/osv/Bitnami/all.zip'],
  });
  const dir = scratchDir();
  const carried = {
    OSV_URL: addressOf('carried'),
    KEV_URL: addressOf('carried/kev.json'),
    EPSS_URL: addressOf('carried/epss.csv'),
  };
  expect(await runCli(['feeds', 'download', dir], { ...env, ...carried })).toMatchObject({ code: 0 });

  const { feeds } = await stack.cli('feeds', 'import', dir);
  expect(feeds.filter(({ read, skipped }) => read === 0 || skipped > 0)).toEqual([]);
  expect(await stack.api.check('acme:gadget', '1.0')).toMatchObject({
    cve_ids: ['CVE-2024-2000'],
    max_epss: 0.75,
    actively_exploited: true,
  });
  expect((await stack.api.check('some-widget', '1.0.0')).advisory_ids).toContain('GHSA-carried');
});
