import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import {
  cpe,
  epssFile,
  eventually,
  kevFile,
  malware,
  nvdCve,
  nvdFile,
  osvRecord,
  testStack,
  VECTORS,
  writeFeeds,
} from '@assay/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const at = (day) => ({ modified: `${day}T00:00:00Z` });
const widget = (bound, more = {}) =>
  osvRecord('GHSA-widget', 'npm/some-widget', [`introduced 0 fixed ${bound}`], { aliases: ['CVE-2024-1000'], ...more });
const tool = (id, more) => nvdCve(id, [cpe('acme:tool', { fixed: '2.0' })], more);

describe('one stack, import after import', () => {
  let stack;
  beforeAll(async () => (stack = await testStack()));
  afterAll(() => stack?.stop());
  const load = async (files) =>
    Object.fromEntries(
      (await stack.cli('feeds', 'import', await writeFeeds(files))).feeds.map((report) => [report.feed, report]),
    );
  const refused = async (files) => stack.run(['feeds', 'import', await writeFeeds(files)]);

  test('the starter set says that it is one, and never allows', async () => {
    expect(await stack.api.check('log4j', '2.14.1')).toMatchObject({
      dataset: 'starter',
      risk_state: 'critical',
      verdict: 'block',
    });
    expect(await stack.api.check('log4j', '2.24.0')).toMatchObject({
      dataset: 'starter',
      risk_state: 'none',
      verdict: 'unknown',
    });
    expect((await stack.api.check('chalk', '5.6.1')).supply_chain.compromised).toBe(true);
  });

  test('a first import with a bad file is refused whole, and the starter set stays', async () => {
    const { code, stderr } = await refused({
      'nvd/a.json': nvdFile([tool('CVE-2024-2000')]),
      'nvd/b.json': '{"vulnerabilities": [',
    });
    expect([code, stderr]).toEqual([2, expect.stringContaining('nvd/b.json: it is cut off')]);
    expect(await stack.api.check('acme:tool', '1.0')).toMatchObject({ dataset: 'starter', supported: false });
  });

  const statusOf = async (name) => (await stack.cli('feeds', 'status')).feeds.find(({ feed }) => feed === name);

  test("another ecosystem's archive is refused, the status says why, and the starter set still answers", async () => {
    const { code } = await refused({
      'osv/npm/all.zip': [osvRecord('RUSTSEC-1', 'crates.io/some-crate', ['introduced 0'])],
      'osv-other/own.jsonl': [osvRecord('OWN-1', 'npm/own-widget', ['introduced 0'])],
    });
    expect(code).toBe(2);
    expect(await statusOf('osv-npm')).toMatchObject({ complete: false, error: expect.stringContaining('crates.io') });
    expect(await stack.api.check('lodash', '4.17.20')).toMatchObject({
      dataset: 'starter',
      verdict: expect.not.stringMatching('allow'),
    });
  });

  test('the first real import replaces it, naming and skipping bad records', async () => {
    const reports = await load({
      'nvd/a.json.gz': nvdFile([
        tool('CVE-2024-2000'),
        tool('CVE-2024-2001', { lastModified: 'yesterday' }),
        7,
        tool('CVE-2024-2002'),
      ]),
      'osv/npm/all.zip': [widget('2.0.0'), '{"id": "GHSA-broken", '],
      'kev/kev.json': kevFile(['CVE-2024-2000']),
      'epss/scores.csv.gz': epssFile('2024-06-01', { 'CVE-2024-2000': 0.5 }),
    });
    expect(reports.nvd).toMatchObject({
      read: 4,
      changed: 2,
      skipped: 2,
      skipped_records: [expect.stringMatching(/CVE-2024-2001.*lastModified/), expect.stringContaining('record 3')],
    });
    expect(reports['osv-npm'].skipped_records).toEqual([expect.stringContaining('GHSA-broken')]);

    const result = await stack.api.check('acme:tool', '1.0');
    expect([result.dataset, result.cve_ids, result.risk_state]).toEqual([
      undefined,
      ['CVE-2024-2000', 'CVE-2024-2002'],
      'critical',
    ]);
    expect((await stack.api.check('log4j', '2.14.1')).supported).toBe(false);
    expect((await stack.api.check('chalk', '5.6.1')).supply_chain).toBeNull();
    expect((await stack.cli('feeds', 'status')).feeds.map(({ feed }) => feed)).not.toContain('starter');
    expect((await stack.run(['feeds', 'status'])).stdout).toContain('Skipped osv/npm/all.zip: GHSA-broken');
  });

  test('bad and empty files leave the data we had', async () => {
    const before = await stack.api.check('acme:tool', '1.0');
    const many = Array.from({ length: 3000 }, (_, n) => tool(`CVE-2025-${1000 + n}`));
    const { code, stderr } = await refused({
      'nvd/a.json.gz': gzipSync(nvdFile(many)).subarray(0, -100),
      'osv/npm/all.zip': 'not a zip',
      'osv-other/new.jsonl': '',
      'kev/kev.json': kevFile([], '2025-01-01T00:00:00Z'),
      'epss/scores.csv.gz': epssFile('2025-01-01', {}),
    });
    expect(code).toBe(2);
    for (const file of ['nvd/a.json.gz', 'all.zip', 'new.jsonl', 'kev.json', 'scores.csv.gz'])
      expect(stderr).toContain(file);
    expect(await stack.api.check('acme:tool', '1.0')).toEqual(before);
    expect((await stack.api.get('/v1/coverage')).body.feeds).toContainEqual(
      expect.objectContaining({ feed: 'kev', failing: true }),
    );
    expect((await refused({ 'readme.txt': 'x' })).stderr).toContain('holds no feed files');
  });

  test('older copies replace nothing', async () => {
    await load({
      'osv/npm/all.zip': [widget('1.0.0', at('2023-01-01'))],
      'kev/kev.json': kevFile(['CVE-2024-2002'], '2020-01-01T00:00:00Z'),
      'epss/scores.csv.gz': epssFile('2020-01-01', { 'CVE-2024-2000': 0.9, 'CVE-2024-1000': 0.9 }),
    });
    expect(await stack.api.check('some-widget', '1.5.0')).toMatchObject({ fixed_version: '2.0.0', max_epss: null });
    expect((await stack.api.get('/v1/cve/CVE-2024-2000')).body).toMatchObject({
      actively_exploited: true,
      epss_score: 0.5,
    });
  });

  test('changes, rejections and withdrawals take effect without a restart', async () => {
    const later = { lastModified: '2024-07-01T00:00:00.000' };
    await load({
      'osv/npm/all.zip': [widget('3.0.0', at('2024-07-01'))],
      'nvd/a.json': nvdFile([tool('CVE-2024-2000', { ...later, vulnStatus: 'Rejected' })]),
    });
    expect(await stack.api.check('some-widget', '2.5.0')).toMatchObject({
      fixed_version: '3.0.0',
      risk_state: 'elevated',
    });
    expect((await stack.api.check('acme:tool', '1.0')).cve_ids).toEqual(['CVE-2024-2002']);

    await load({ 'nvd/a.json': nvdFile([nvdCve('CVE-2024-1000', [])]) });
    expect((await stack.api.check('some-widget', '2.5.0')).risk_state).toBe('high');
    await load({ 'kev/kev.json': kevFile(['CVE-2024-1000'], '2024-08-01T00:00:00Z') });
    expect((await stack.api.check('some-widget', '2.5.0')).risk_state).toBe('critical');

    await load({
      'osv-other/late.jsonl.gz': [{ id: 'GHSA-widget', ...at('2024-08-01'), withdrawn: '2024-08-01T00:00:00Z' }],
    });
    expect((await stack.api.check('some-widget', '2.5.0')).supported).toBe(false);
  });

  test('a record larger than one message arrives', async () => {
    const matches = Array.from({ length: 20_000 }, (_, n) => cpe(`acme:appliance_with_a_long_name_${n}:1.0`));
    await load({ 'nvd/a.json.gz': nvdFile([nvdCve('CVE-2024-3000', matches)]) });
    expect((await stack.api.check('acme:appliance_with_a_long_name_19999', '1.0')).cve_ids).toEqual(['CVE-2024-3000']);
  });

  test('a catalogue that has shrunk needs --force, and malware that left its archive goes', async () => {
    const cves = Array.from({ length: 50 }, (_, n) => `CVE-2024-${3000 + n}`);
    const stays = (day) => osvRecord('GHSA-stays', 'npm/stays', ['introduced 0'], at(day));
    await load({
      'kev/kev.json': kevFile(cves, '2024-09-01T00:00:00Z'),
      'osv/npm/all.zip': [stays('2024-09-01'), malware('MAL-moved', 'npm/moved-away', ['1.0.0'])],
    });
    expect((await stack.api.check('moved-away', '1.0.0')).verdict).toBe('block');
    const cut = await writeFeeds({
      'kev/kev.json': kevFile(cves.slice(1, 3), '2024-09-02T00:00:00Z'),
      'osv/npm/all.zip': [stays('2024-09-02')],
    });
    const exploited = async () => (await stack.api.get('/v1/cve/CVE-2024-3000')).body.actively_exploited;
    expect([(await stack.run(['feeds', 'import', cut])).code, await exploited()]).toEqual([2, true]);
    expect([(await stack.run(['feeds', 'import', cut, '--force'])).code, await exploited()]).toEqual([0, false]);
    expect((await stack.api.check('moved-away', '1.0.0')).supply_chain).toBeNull();
  });

  test("a distribution's records lend their vectors, and an erratum's CVEs stay apart", async () => {
    const [OWN, EXPLOITED, UNSCORED] = ['CVE-2024-1000', 'CVE-2024-7001', 'CVE-2024-7002'];
    const fixed = ['introduced 0 fixed 2.0-1'];
    const local = { severity: [{ type: 'CVSS_V3', score: VECTORS.local }] };
    const cve = async () => (await stack.api.get(`/v1/cve/${OWN}`)).body;
    const before = await cve();
    await load({
      'kev/kev.json': kevFile([EXPLOITED], '2030-01-01T00:00:00Z'),
      'osv/Debian/all.zip': [OWN, UNSCORED].map((id) => osvRecord(id, 'Debian:12/tool', fixed, local)),
      'osv/AlmaLinux/all.zip': [osvRecord('ALSA-1:1', 'AlmaLinux:9/tool', fixed, { related: [EXPLOITED, UNSCORED] })],
      'osv/Go/all.zip': [osvRecord('GO-1', 'Go/example.com/tool', ['introduced 0'], { aliases: [UNSCORED] })],
    });
    const states = async (purl) =>
      (await stack.api.get(`/v1/check?include=cves&purl=${encodeURIComponent(purl)}`)).body.cves.map(
        ({ id, risk_state }) => `${id} ${risk_state}`,
      );
    expect(await states('pkg:rpm/almalinux/tool@1.0-1?distro=almalinux-9')).toEqual([
      `${EXPLOITED} critical`,
      `${UNSCORED} low`,
    ]);
    expect(await states('pkg:golang/example.com/tool@v1.0.0')).toEqual([`${UNSCORED} low`]);
    expect((await stack.api.get('/v1/advisories/GO-1')).body).toMatchObject({
      aliases: [UNSCORED],
      actively_exploited: false,
    });
    expect((await stack.api.get('/v1/advisories/ALSA-1:1')).body).toMatchObject({ actively_exploited: true });
    expect(await cve()).toMatchObject({ description: before.description, cvss_vector: before.cvss_vector });
  });

  test('a Go module with two paths follows a new advisory under either', async () => {
    const records = (...paths) =>
      paths.map((path, n) => osvRecord(`GO-2-${n}`, `Go/example.com/${path}`, ['introduced 0']));
    const found = async () =>
      (await stack.api.get('/v1/check?purl=pkg:golang/example.com/kit@v2.0.0')).body.advisory_ids.sort();
    await load({ 'osv-other/kit.zip': records('kit', 'kit/v2') });
    expect(await found()).toEqual(['GO-2-0', 'GO-2-1']);
    await load({ 'osv-other/kit.zip': records('kit', 'kit/v2', 'kit/v2') });
    expect(await found()).toEqual(['GO-2-0', 'GO-2-1', 'GO-2-2']);
  });

  describe('a new feed during which ingest dies', () => {
    const check = async () => (await stack.api.check('acme:tool', '2.0')).verdict;
    /** Reading a pipe that nobody writes to never ends, so ingest is sure to be at that feed when it is killed. */
    async function importStuck(name) {
      const dir = await writeFeeds({ 'osv-other/.keep': '' });
      const pipe = join(dir, 'osv-other', `${name}.jsonl`);
      execFileSync('mkfifo', [pipe]);
      return { pipe, importing: stack.run(['feeds', 'import', dir]) };
    }
    const attempt = (name, number) =>
      eventually(async () =>
        expect(await stack.sql('SELECT FROM ingest.attempts WHERE task LIKE $1', [`osv-${name} %`])).toHaveLength(
          number,
        ),
      );

    test('is given up after three tries, and versions are cleared again', async () => {
      const { importing } = await importStuck('deadly');
      for (const number of [1, 2, 3]) {
        await attempt('deadly', number);
        stack.signal('ingest', 'SIGKILL');
      }
      expect(await importing).toMatchObject({ code: 2, stderr: expect.stringContaining('died 3 times') });
      expect([await check(), (await statusOf('osv-deadly')).error]).toEqual([
        'allow',
        expect.stringContaining('given up'),
      ]);
    });

    test('is no longer waited for once its file is removed', async () => {
      const { pipe, importing } = await importStuck('removed');
      await attempt('removed', 1);
      await eventually(async () => expect(await check()).toBe('unknown'));
      rmSync(pipe);
      stack.signal('ingest', 'SIGKILL');
      expect((await importing).code).toBe(2);
      await eventually(async () => expect(await check()).toBe('allow'));
    });
  });
});

describe('a first import that is interrupted', () => {
  const COUNT = 12_000;
  let feeds;
  beforeAll(async () => {
    const numbers = Array.from({ length: COUNT }, (_, n) => n);
    feeds = await writeFeeds({
      'nvd/a.json.gz': nvdFile(
        numbers.map((n) => nvdCve(`CVE-2024-${10_000 + n}`, [cpe(`acme:tool_${n % 100}`, { fixed: '2.0' })])),
      ),
      'osv-other/m.jsonl.gz': numbers.slice(0, 3000).map((n) => malware(`MAL-${n}`, `npm/made-up-${n}`, [])),
      'kev/kev.json': kevFile(['CVE-2024-10000']),
    });
  });

  const published = async (stack) => (await stack.nats.manager.streams.info('ADVISORIES')).state.last_seq;
  test.each([
    ['ingest is killed', (stack) => stack.signal('ingest', 'SIGKILL')],
    ['the broker is killed', (stack) => stack.signal('nats', 'SIGKILL')],
    [
      'the streams are deleted with events in them',
      async (stack) => {
        await eventually(async () =>
          expect((await stack.nats.manager.streams.info('COMPROMISE')).state.last_seq).toBeGreaterThan(3),
        );
        for (const stream of ['ADVISORIES', 'COMPROMISE']) await stack.nats.manager.streams.delete(stream);
      },
    ],
  ])('ends complete when %s, and is never answered from in part', async (_, interrupt) => {
    const stack = await testStack();
    try {
      const start = await published(stack);
      let done = false;
      const importing = stack.run(['feeds', 'import', feeds]).finally(() => (done = true));
      const seen = new Set();
      const watching = (async () => {
        while (!done) {
          const { status, body } = await stack.api.get('/v1/check?product=acme:tool_0&version=1.0');
          seen.add(status === 200 ? (body.dataset ?? `${body.risk_state} ${body.cve_ids?.length}`) : status);
          await new Promise((resolve) => setTimeout(resolve, 20));
        }
      })();

      // Frozen, risk-query cannot get to the end before the fault.
      await eventually(async () => expect((await stack.api.get('/v1/coverage')).body.ready).toBe(false));
      stack.signal('risk-query', 'SIGSTOP');
      await eventually(async () => expect(await published(stack)).toBeGreaterThan(start + 1));
      await interrupt(stack);
      stack.signal('risk-query', 'SIGCONT');

      expect(await importing).toMatchObject({ code: 0 });
      await watching;
      expect([...seen].filter((answer) => !['starter', 503, `critical ${COUNT / 100}`].includes(answer))).toEqual([]);
      expect((await stack.api.get('/v1/coverage')).body).toMatchObject({
        ready: true,
        distinct_cves: COUNT,
        supply_chain_npm: 3000,
        cve_products: 100,
      });
      expect((await stack.api.check('acme:tool_0', '1.0')).risk_state).toBe('critical');
    } finally {
      await stack.stop();
    }
  });
});
