import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { feedFiles, FeedSettings } from '@assay/feeds';
import {
  epssFile,
  eventually,
  kevFile,
  mockServer,
  nvdCve,
  osvRecord,
  runCli,
  scratchDir,
  zipOf,
} from '@assay/testing';
import { messageOf } from '@assay/text';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';

const CVES = [0, 1, 2, 3].map((n) => nvdCve(`CVE-2024-100${n}`, []));
const ARCHIVE = await zipOf([osvRecord('GHSA-a', 'npm/some-widget', ['introduced 0'])]);
const EPSS = gzipSync(epssFile('2024-06-01', { 'CVE-2024-1000': 0.25 }));
const GOOD = {
  '/kev': kevFile(['CVE-2024-1000']),
  '/epss': EPSS,
  '/popular': '["requests"]',
  '/names': 'requests\n',
  ...Object.fromEntries(
    ['npm', 'PyPI', 'Bitnami', 'Rocky%20Linux', 'Ubuntu'].map((folder) => [`/osv/${folder}/all.zip`, ARCHIVE]),
  ),
};
const SIGNAL = new AbortController().signal;

/** What the mirror serves in the place of the good answer, by path, or for NVD by `startIndex`. */
let faults;
let server, env;

beforeAll(async () => {
  server = await mockServer(({ pathname, searchParams }, response) => {
    const start = Number(searchParams.get('startIndex'));
    const page = JSON.stringify({ totalResults: CVES.length, vulnerabilities: CVES.slice(start, start + 2) });
    const answer = pathname === '/nvd' ? (faults[start] ?? page) : (faults[pathname] ?? GOOD[pathname]);
    if (typeof answer === 'function') answer(response);
    else response.writeHead(answer === undefined ? 404 : 200).end(answer);
  });
  const at = (path) => `${server.url.replace('//', '//reader:hunter2@')}/${path}?token=sesame`;
  env = {
    NVD_URL: at('nvd'),
    OSV_URL: at('osv'),
    KEV_URL: at('kev'),
    EPSS_URL: at('epss'),
    POPULAR_PYPI_URL: at('popular'),
    ALL_NAMES_PYPI_URL: at('names'),
    ALL_NAMES_NPM_URL: 'off',
    NVD_PAUSE_MS: '0',
    FEEDS_RETRY_MS: '1',
  };
});
beforeEach(() => void (faults = {}));
afterAll(() => server?.close());

const contentsOf = (dir) =>
  Object.fromEntries(
    readdirSync(dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => [relative(dir, join(parentPath, name)), readFileSync(join(parentPath, name))]),
  );
const download = (feed, dir) =>
  feedFiles(FeedSettings.parse(env))
    .find((file) => file.feed === feed)
    .downloadInto(dir, { signal: SIGNAL, progress: () => {} });
const dropped = (response) => response.writeHead(200, { 'content-length': 999 }).write('{', () => response.destroy());

test.each([
  ['osv-npm', 'is dropped', { '/osv/npm/all.zip': dropped }, 'terminated'],
  ['osv-npm', 'ends early', { '/osv/npm/all.zip': ARCHIVE.subarray(0, -30) }, 'not a whole zip'],
  ['kev', 'ends early', { '/kev': GOOD['/kev'].slice(0, -2) }, 'not valid JSON'],
  ['kev', 'is another document', { '/kev': '{"error":"no"}' }, 'not the whole KEV'],
  ['kev', 'is short of its count', { '/kev': '{"count":2,"vulnerabilities":[{}]}' }, 'not the whole KEV'],
  ['epss', 'ends early', { '/epss': EPSS.subarray(0, -9) }, 'unexpected end'],
  ['epss', 'is a web page', { '/epss': '<html>Sign in</html>' }, 'not a table'],
  ['popular-pypi', 'is empty', { '/popular': '[]' }, 'not a list'],
  ['registry-pypi', 'is a web page', { '/names': '\n<!doctype html>' }, 'not a list'],
  ['nvd', 'fails at its last page', { 2: (response) => response.writeHead(524).end() }, 'HTTP 524'],
])('when %s %s, no file is made and an earlier one stays', async (feed, _, fault, reason) => {
  const [fresh, used] = [scratchDir(), scratchDir()];
  await download(feed, used);
  const before = contentsOf(used);
  faults = fault;
  for (const dir of [fresh, used]) expect(await download(feed, dir).catch(messageOf)).toContain(reason);
  expect([contentsOf(fresh), contentsOf(used)]).toEqual([{}, before]);
});

test('the command names a feed that fails, exits 2, and fills the gap when it is run again', async () => {
  const dir = join(scratchDir(), 'new');
  const run = () => runCli(['feeds', 'download', dir, '--json'], { ...env, ASSAY_DATA: scratchDir() });
  faults = { '/kev': (response) => response.writeHead(401).end() };
  const failed = await run();
  expect(failed).toMatchObject({ code: 2, stderr: expect.stringMatching(/kev: GET \S+ failed: HTTP 401\n$/) });
  expect(JSON.parse(failed.stdout).feeds.filter(({ error }) => error)).toMatchObject([{ feed: 'kev', bytes: null }]);
  expect(failed.stdout + failed.stderr).not.toMatch(/hunter2|sesame/);

  faults = {};
  const { code, stdout } = await run();
  const files = contentsOf(dir);
  expect(code).toBe(0);
  expect(Object.fromEntries(JSON.parse(stdout).feeds.map(({ file, bytes }) => [file, bytes]))).toEqual(
    Object.fromEntries(Object.entries(files).map(([file, { length }]) => [file, length])),
  );
  expect(Object.keys(files)).toHaveLength(9);
  expect(['Rocky Linux', 'Ubuntu'].map((folder) => `osv/${folder}/all.zip` in files)).toEqual([true, false]);
  expect(JSON.parse(gunzipSync(files['nvd/all.json.gz'])).vulnerabilities).toEqual(expect.arrayContaining(CVES));
});

test.each([
  ['SIGINT', []],
  ['SIGKILL', [expect.stringMatching(/^kev\/\./)]],
])('%s leaves nothing that an import reads, and the next run leaves only whole files', async (signal, left) => {
  const dir = scratchDir();
  faults = { '/kev': (response) => response.write('{') };
  const args = ['packages/assay/dist/main.js', 'feeds', 'download', dir];
  const child = spawn(process.execPath, args, { env, stdio: 'ignore' });
  onTestFinished(() => child.kill('SIGKILL'));
  await eventually(() => expect(Object.keys(contentsOf(dir))).toHaveLength(1));
  child.kill(signal);
  expect((await once(child, 'exit'))[0]).toBe(signal === 'SIGINT' ? 2 : null);
  expect(Object.keys(contentsOf(dir))).toEqual(left);

  faults = {};
  await download('kev', dir);
  expect(Object.keys(contentsOf(dir))).toEqual(['kev/known_exploited_vulnerabilities.json']);
});
