import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { connectDatabase, migrate } from '@assay/event-store';
import { createLog, Unavailable } from '@assay/runtime';
import {
  cpe,
  epssFile,
  kevFile,
  malware,
  mockServer,
  nvdCve,
  nvdFile,
  osvRecord,
  sharedPath,
  testDatabase,
  writeFeeds,
  zipOf,
} from '@assay/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { attemptCounter, GivenUp } from './attempts.ts';
import { importFeed } from './import-feed.ts';
import { MIGRATIONS } from './migrations.ts';
import { Settings } from './settings.ts';
import { popularNpm } from './sources/built-in.ts';
import { folderSources } from './sources/folder.ts';
import { liveSources } from './sources/live/index.ts';
import { expectFeed, feedDetails, feedStatuses, listFeeds } from './store/feeds.ts';
import { upkeep } from './upkeep.ts';

let server, db;
beforeAll(async () => {
  server = await testDatabase();
  db = connectDatabase(server.url, 'ingest');
  await migrate(db, 'ingest', MIGRATIONS);
});
afterAll(async () => {
  await db?.close();
  await server?.stop();
});
beforeEach(() =>
  db.query(['feeds', 'records', 'notes', 'side_copies', 'attempts'].map((table) => `DELETE FROM ${table}`).join(';')),
);

const log = createLog('ingest', 'silent');
const session = { query: (...args) => db.query(...args), transaction: (work) => db.transaction(work, 'patient') };
async function read(source, force = false) {
  await expectFeed(db, source);
  const state = (await listFeeds(db)).find(({ feed }) => feed === source.feed);
  const signal = new AbortController().signal;
  return importFeed(source, state, { session, log, signal, force, progress() {}, committed() {} });
}
/** Imports a folder, and returns the report of its last feed. */
async function load(files, force = false) {
  let report;
  for (const source of await folderSources(await writeFeeds(files))) report = await read(source, force);
  return report;
}
/** A mirror that serves `files`, and a function that syncs one feed from it. */
async function mirrorOf(files, settings = {}) {
  const mirror = await mockServer((url, response, request) => {
    const file = files[url.pathname];
    if (!file) response.writeHead(404).end();
    else if (request.headers['if-none-match'] === `"${file.length}"`) response.writeHead(304).end();
    else response.writeHead(200, { etag: `"${file.length}"` }).end(file);
  });
  onTestFinished(mirror.close);
  const off = { NVD_URL: 'off', EPSS_URL: 'off', POPULAR_PYPI_URL: 'off' };
  const urls = { KEV_URL: `${mirror.url}/kev`, OSV_URL: mirror.url, DATABASE_URL: server.url };
  const sources = liveSources(Settings.partial({ NATS_URL: true }).parse({ ...off, ...urls, ...settings }));
  return (feed, force) =>
    read(
      sources.find((source) => source.feed === feed),
      force,
    );
}

const statusOf = async (name) => (await feedDetails(db)).find(({ feed }) => feed === name);
const everything = () => db.query('SELECT * FROM records ORDER BY key');
/** The advisories and claims that stand, each with its packages. */
const standing = async () =>
  (await db.query('SELECT key, body FROM records WHERE body IS NOT NULL'))
    .flatMap(({ key, body }) => {
      const { affected, ecosystem, package: name } = JSON.parse(body);
      return affected?.map(({ subject }) => `${key.slice(4)} ${subject}`) ?? `claim ${ecosystem}:${name}`;
    })
    .sort();
const failure = (reason) => ({ changed: 0, errors: [expect.stringContaining(reason)] });

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const cves = (count) => times(count, (n) => `CVE-2024-${1000 + n}`);
const names = (count) => times(count, (n) => `name-${n}`);
const on = (day) => ({ modified: `2024-07-${day}T00:00:00Z` });
const flaw = (id, target, more) => osvRecord(`GHSA-${id}`, target, ['introduced 0'], more);

describe('a feed that is replaced whole', () => {
  test.each([
    ['kev/kev.json', (count) => kevFile(cves(count))],
    ['epss/scores.csv', (count) => epssFile('2024-06-01', Object.fromEntries(cves(count).map((cve) => [cve, 0.5])))],
    ['names/top-pypi.json', (count) => JSON.stringify(names(count))],
    ['names/all-npm.txt', (count) => names(count).join('\n')],
  ])('%s may lose a little, and much only by force', async (name, file) => {
    await load({ [name]: file(200) });
    const { feed, errors } = await load({ [name]: file(185) });
    expect(errors).toEqual([]);

    const before = await everything();
    for (let round = 0; round < 2; round++)
      expect(await load({ [name]: file(40) })).toMatchObject(failure('40 entries where we have 185'));
    expect(await everything()).toEqual(before);
    expect((await statusOf(feed)).error).toContain('--force');

    await load({ [name]: file(40) }, true);
    expect(await statusOf(feed)).toMatchObject({ records: 40, error: null });
  });

  test.each([
    [
      'epss/scores.csv',
      (ids) => ['#score_date:2024-06-01', 'cve,epss,percentile', ...ids.map((id) => `${id},0.5,0.5`)].join('\n'),
    ],
    ['names/top-pypi.json', JSON.stringify],
    ['names/all-npm.txt', (ids) => ids.join('\n')],
  ])('repeats in %s do not make up for what it lost', async (name, file) => {
    await load({ [name]: file(cves(200)) });
    expect(await load({ [name]: file(times(6, () => cves(40)).flat()) })).toMatchObject(failure('40 entries where'));
  });

  test('live too, and its ETag is not remembered', async () => {
    const files = { '/kev': kevFile(cves(200)) };
    const sync = await mirrorOf(files);
    await sync('kev');
    files['/kev'] = kevFile(cves(40));
    for (let round = 0; round < 2; round++) expect(await sync('kev')).toMatchObject(failure('40 entries'));
    await sync('kev', true);
    expect(await statusOf('kev')).toMatchObject({ records: 40, error: null });
  });

  test('a catalogue that is short of its count is refused, even at first and by force', async () => {
    const cut = JSON.stringify({ ...JSON.parse(kevFile(cves(40))), count: 1674 });
    expect(await load({ 'kev/kev.json': cut }, true)).toMatchObject(failure('"count" is 1674'));
  });

  test('a short list replaces the one that ships with Assay', async () => {
    await read(popularNpm);
    await load({ 'names/top-npm.json': JSON.stringify(names(3)) });
    expect(await statusOf('popular-npm')).toMatchObject({ records: 3, error: null });
  });
});

describe('a file in the wrong place', () => {
  const about = (ecosystem) => [...times(3, (n) => flaw(n, `${ecosystem}/a`)), flaw('both', 'npm/a')];
  const nvd = nvdFile([nvdCve('CVE-2024-1000', [cpe('acme:tool')])]);
  const withdrawn = { id: 'GHSA-gone', ...on('01'), withdrawn: '2024-07-01T00:00:00Z' };

  test.each([
    ['osv/npm/all.zip', 'One is about crates.io', about('crates.io')],
    ['osv/npm/all.zip', 'One is about PyPI', about('PyPI')],
    ['osv/PyPI/some.jsonl', 'not about PyPI', about('npm')],
    ['osv-other/bitnami.jsonl', 'not about Bitnami', about('Go')],
    ['osv/npm/all.zip', 'no record about npm', [withdrawn]],
    ['osv/npm/some.jsonl', 'no record about npm', [withdrawn]],
    ['osv/npm/all.zip', 'no usable record', [nvd]],
    ['nvd/2024.json', 'no usable record', kevFile(cves(3))],
    ['nvd/nvdcve-2.0-modified.json', 'no usable record', kevFile(cves(3))],
    ['kev/kev.json', 'no usable record', nvd],
    ['epss/scores.csv', 'no header line', nvd],
  ])('%s is refused, even by force: %s', async (name, reason, content) => {
    const report = await load({ [name]: content }, true);
    expect(report).toMatchObject(failure(reason));
    expect([await everything(), (await statusOf(report.feed)).complete]).toEqual([[], false]);
  });

  test('it changes nothing in a loaded feed, from a folder or live', async () => {
    await load({ 'osv/npm/all.zip': [flaw('ours', 'npm/a')] });
    const before = await everything();
    expect(await load({ 'osv/npm/all.zip': about('PyPI') })).toMatchObject(failure('not about npm'));
    const sync = await mirrorOf({ '/npm/all.zip': await zipOf(about('PyPI')) });
    expect(await sync('osv-npm')).toMatchObject(failure('not about npm'));
    expect(await everything()).toEqual(before);
  });

  test.skipIf(!sharedPath('feeds'))("crates.io's real archive is not npm's", async () => {
    const archive = readFileSync(sharedPath('feeds/osv/crates.io/all.zip'));
    expect(await load({ 'osv/npm/all.zip': archive })).toMatchObject(failure('One is about crates.io'));
  });

  test('some records of other ecosystems, and withdrawn ones, are no fault', async () => {
    const records = [
      ...about('npm'),
      flaw('rust', 'crates.io/a'),
      ...times(9, (n) => ({ ...withdrawn, id: `X-${n}` })),
    ];
    expect(await load({ 'osv/npm/all.zip': records })).toMatchObject({ read: 14, errors: [] });
  });
});

describe('records that no longer name any software', () => {
  const malicious = times(300, (n) => malware(`MAL-${n}`, `npm/m${n}`, []));
  const osv = (more) => ({ 'osv/npm/all.zip': [...malicious, ...times(20, (n) => flaw(n, 'npm/a', more))] });
  const nvd = (matches, more) => ({ 'nvd/2024.json': nvdFile(cves(20).map((id) => nvdCve(id, matches, more))) });
  const [osvLater, nvdLater] = [{ ...on('03'), affected: [] }, { lastModified: '2024-07-03T00:00:00.000' }];

  describe.each([
    ['OSV', osv(), osv(osvLater), osv({ ...osvLater, withdrawn: '2024-07-03T00:00:00Z' })],
    ['NVD', nvd([cpe('acme:tool')]), nvd([], nvdLater), nvd([], { ...nvdLater, vulnStatus: 'Rejected' })],
  ])('in %s', (_, whole, blank, withdrawn) => {
    beforeEach(() => load(whole));

    test('fail their file when they are many, unless it is forced', async () => {
      const before = await everything();
      expect(await load(blank)).toMatchObject(failure('20 of its records no longer name'));
      expect(await everything()).toEqual(before);
      expect(await load(blank, true)).toMatchObject({ changed: 20, errors: [] });
    });

    test('are no fault when they say that they are withdrawn', async () =>
      expect(await load(withdrawn)).toMatchObject({ changed: 20, errors: [] }));
  });

  test('are no fault when they never named any', async () => {
    await load(nvd([]));
    expect(await load(nvd([], { ...nvdLater, text: 'Reworded.' }))).toMatchObject({ changed: 20, errors: [] });
  });
});

describe('skipped records', () => {
  const bad = (id) => flaw(id, 'npm/a', { modified: 'yesterday' });

  test('stay in the status while their file is unchanged, and go when a good copy comes', async () => {
    const files = { 'osv/npm/all.zip': [flaw('good', 'npm/a'), bad('bad'), '['] };
    for (let round = 0; round < 2; round++) await load(files);
    expect(await statusOf('osv-npm')).toMatchObject({
      error: null,
      skipped: 2,
      skipped_records: [expect.stringContaining('2.json'), expect.stringContaining('GHSA-bad')],
    });
    await load({ 'osv/npm/late.jsonl': [flaw('bad', 'npm/a')] });
    expect((await statusOf('osv-npm')).skipped).toBe(1);
    await load({ 'osv/npm/all.zip': [flaw('good', 'npm/a')] });
    expect((await statusOf('osv-npm')).skipped).toBe(0);
  });

  test('fail their file when they are many, unless it is forced', async () => {
    const files = { 'osv/npm/all.zip': [flaw('good', 'npm/a'), ...times(1200, bad)] };
    expect(await load(files)).toMatchObject(failure('1200 of its 1201 records cannot be read'));
    await load(files, true);
    expect(await statusOf('osv-npm')).toMatchObject({ complete: true, skipped: 1200 });
  });
});

describe('an OSV record that moves', () => {
  const stays = (day) => flaw('stays', 'npm/stays', on(day));
  const moving = (target, more) => [flaw('moves', target, more), malware('MAL-1', target, ['1.0.0'], more)];
  const ALL = ['GHSA-moves npm:a', 'GHSA-stays npm:stays', 'claim npm:a'];
  const REST = ['GHSA-stays npm:stays'];
  const archive = (...records) => ({ 'osv/npm/all.zip': records });
  beforeEach(() => load(archive(stays('02'), ...moving('npm/a'))));

  test.each([
    ['names an ecosystem that is not covered', { 'osv/npm/new.jsonl': moving('Hex/a', on('03')) }, REST],
    ['names none', { 'osv/npm/new.jsonl': moving('npm/a', { ...on('03'), affected: [] }) }, REST],
    [
      'is in another feed',
      { 'osv/PyPI/all.zip': moving('PyPI/a', on('03')) },
      ['GHSA-moves pypi:a', ...REST, 'claim pypi:a'],
    ],
    ['is absent from a newer archive', archive(stays('03')), REST],
    ['is absent from an older archive', archive(stays('01')), ALL],
    [
      'is absent from an archive of other records',
      archive(flaw('new', 'npm/b', on('03'))),
      [ALL[0], 'GHSA-new npm:b', ...ALL.slice(1)],
    ],
    ['is absent from a file that is not the whole', { 'osv/npm/some.zip': [stays('03')] }, ALL],
    ['cannot be read', archive(stays('03'), ...moving('npm/a', { modified: 'soon' })), ALL],
    ['may be an entry that shows no id', archive(stays('03'), '{'), ALL],
    ['is in a file beside the archive', { ...archive(stays('03')), 'osv/npm/own.jsonl': moving('npm/a') }, ALL],
  ])('when its newer copy %s', async (_, files, expected) => {
    expect((await load(files)).errors).toEqual([]);
    expect(await standing()).toEqual(expected);
  });

  test('leaves a live archive too, is published as removed, and may come back', async () => {
    const [{ last }] = await db.query('SELECT max(revision) AS last FROM records');
    await (
      await mirrorOf({ '/npm/all.zip': await zipOf([stays('03')]) })
    )('osv-npm');
    expect(await standing()).toEqual(REST);
    expect(await db.query('SELECT FROM records WHERE revision > $1 AND body IS NULL', [last])).toHaveLength(3);
    await load(archive(stays('04'), ...moving('npm/a')));
    expect(await standing()).toEqual(ALL);
  });

  test('leaves an archive that lags behind later records, which stay', async () => {
    await db.query('UPDATE records SET read_ms = $1', [Date.parse(on('03').modified)]);
    await load(archive(stays('02'), ...moving('npm/a'), flaw('late', 'npm/late', on('09'))));
    await load(archive(stays('05')));
    expect(await standing()).toEqual(['GHSA-late npm:late', ...REST]);
  });

  test('keeps what it says about another ecosystem', async () => {
    const affected = ['npm/a', 'PyPI/a'].flatMap((target) => flaw('x', target).affected);
    await load(archive(stays('03'), ...moving('npm/a', { ...on('03'), affected })));
    await load(archive(stays('04')));
    expect(await standing()).toEqual(['GHSA-moves pypi:a', ...REST, 'claim pypi:a']);
  });

  test('a cut archive is warned of, also when it looks older than our records', async () => {
    await load(archive(stays('02'), ...times(30, (n) => flaw(n, 'npm/b', on('09')))));
    expect(await load(archive(stays('02')))).toMatchObject({ changed: 0, warnings: [expect.stringContaining('cut')] });
  });

  test('an archive that lacks much of one database removes nothing until it is forced', async () => {
    const malicious = times(1500, (n) => malware(`MAL-x${n}`, `npm/m${n}`, []));
    await load(archive(stays('03'), ...malicious, ...times(12, (n) => flaw(n, 'npm/b'))));
    const cut = archive(stays('04'), ...malicious);
    const warnings = [expect.stringContaining('lacks 12 of')];
    for (let round = 0; round < 2; round++) expect(await load(cut)).toMatchObject({ changed: 0, warnings });
    expect(await statusOf('osv-npm')).toMatchObject({ records: 1513, warnings });
    await load(cut, true);
    expect(await statusOf('osv-npm')).toMatchObject({ records: 1501, warnings: [] });
  });
});

describe('the other ecosystems', () => {
  const naming = (id, targets, more) => ({
    ...flaw('x', '', more),
    id,
    affected: targets.flatMap((target) => flaw('x', target).affected),
  });
  const both = (more) => naming('GHSA-both', ['npm/a', 'Maven/org:a'], more);
  const BOTH = ['GHSA-both maven:org:a', 'GHSA-both npm:a'];
  const listed = async () => (await feedStatuses(db)).map(({ feed }) => feed);
  /** Format version 1 drops the entries of other ecosystems, and does not know the columns about them. */
  const storeAsReleased = (day) =>
    db.query(
      `UPDATE records SET hash = 1, modified_ms = $1, body = (body::jsonb #- ARRAY['affected', (
         SELECT (at - 1)::text FROM jsonb_array_elements(body::jsonb->'affected') WITH ORDINALITY AS e (entry, at)
         WHERE entry->>'subject' LIKE 'maven:%')])::text`,
      [Date.parse(on(day).modified)],
    );

  test.each([
    ['the same date', '02'],
    ['an older date', '01'],
  ])('a record that was stored without them gains them from a copy of %s, and keeps the rest', async (_, day) => {
    await load({ 'osv/npm/all.zip': [both(on('02'))] });
    await storeAsReleased('02');
    expect(await standing()).toEqual(['GHSA-both npm:a']);
    const older = naming('GHSA-both', [day === '02' ? 'npm/a' : 'npm/stale', 'Maven/org:a'], on(day));
    expect(await load({ 'osv/Maven/all.zip': [older] })).toMatchObject({ changed: 1 });
    expect(await standing()).toEqual(BOTH);
  });

  test('an older copy does not bring back what a newer one has dropped', async () => {
    await load({ 'osv/npm/all.zip': [naming('GHSA-both', ['npm/a'], on('02'))] });
    await load({ 'osv/Maven/all.zip': [both(on('01'))] });
    expect(await standing()).toEqual(['GHSA-both npm:a']);
  });

  test('what an old replica writes over is restored', async () => {
    await load({ 'osv/npm/all.zip': [both(on('02'))] });
    await storeAsReleased('03');
    expect([await upkeep(session), await standing(), await upkeep(session)]).toEqual([true, BOTH, false]);
  });

  test("Go's copy without a date replaces the one that its feed gave before", async () => {
    await load({ 'osv/Go/all.zip': [naming('GO-1', ['Go/example.com/a'])] });
    await load({ 'osv/Go/all.zip': [naming('GO-1', ['Go/example.com/b'], { modified: '0001-01-01T00:00:00Z' })] });
    expect(await standing()).toEqual(['GO-1 go:example.com/b']);
  });

  test("Debian's own ids replace its share of the records with bare ids", async () => {
    const shared = cves(20).map((id) => naming(id, ['Debian:12/zlib', 'Alpine:v3.18/zlib']));
    await load({ 'osv/Alpine/all.zip': shared, 'osv/Debian/all.zip': shared });
    const own = cves(20).map((id) => naming(`DEBIAN-${id}`, ['Debian:12/zlib'], on('03')));
    expect(await load({ 'osv/Debian/all.zip': own })).toMatchObject({ errors: [], warnings: [] });
    expect((await standing()).map((line) => line.replace(/-2024-\d+|:.*/g, ''))).toEqual([
      ...Array(20).fill('CVE alpine'),
      ...Array(20).fill('DEBIAN-CVE debian'),
    ]);
  });

  test('only the chosen ones are imported, and one that is dropped no longer counts as loaded', async () => {
    const files = { 'osv/Go/all.zip': [naming('GO-1', ['Go/example.com/a'])], 'osv/npm/all.zip': [both()] };
    const dir = await writeFeeds(files);
    expect(await folderSources(dir, ['go'])).toMatchObject([{ feed: 'osv-go', essential: false }]);
    await expect(folderSources(dir, ['maven'])).rejects.toThrow('FEEDS_ECOSYSTEMS');
    await load(files);
    await upkeep(session, ['npm']);
    expect([await listed(), await standing()]).toEqual([['osv-npm'], [...BOTH, 'GO-1 go:example.com/a']]);
  });

  test('they are synced live, and a mirror may lack one that nobody chose', async () => {
    const files = { '/Rocky%20Linux/all.zip': await zipOf([naming('RLSA-2024:1', ['Rocky Linux:9/zlib'])]) };
    const sync = await mirrorOf(files);
    expect(await sync('osv-rocky-linux')).toMatchObject({ changed: 1, errors: [] });
    expect(await sync('osv-go')).toMatchObject({ errors: [], warnings: [expect.stringContaining('no Go/all.zip')] });
    expect(await listed()).toEqual(['osv-rocky-linux']);
    const strict = await mirrorOf(files, { FEEDS_ECOSYSTEMS: 'maven' });
    expect(await strict('osv-maven')).toMatchObject(failure('404'));
  });
});

describe('attempts', () => {
  const task = { job: randomUUID(), name: 'a feed', maxDeaths: 2 };
  const succeed = (changes) => attemptCounter(db).run({ ...task, ...changes }, async () => 'done');
  /** Work that never ends leaves what a process that died would leave. */
  const die = () => new Promise((started) => attemptCounter(db).run(task, () => new Promise(() => started())));

  test('run out with deaths, for later jobs too, unless the task is another or is forced', async () => {
    await die();
    await die();
    await expect(succeed({ afresh: true })).rejects.toThrow(GivenUp);
    await expect(succeed({ job: randomUUID() })).rejects.toThrow('died 2 times');
    expect(await succeed({ name: 'other files' })).toBe('done');
    expect(await succeed({ job: randomUUID(), afresh: true })).toBe('done');
    expect(await succeed()).toBe('done');
  });

  test('are not used up by stops, nor by outages of the database', async () => {
    let away = false;
    const counter = attemptCounter({
      query: (...args) => (away ? Promise.reject(new Unavailable('away')) : db.query(...args)),
    });
    for (const outage of [false, false, true, true, true]) {
      const interrupted = counter.run(task, async () => {
        away = outage;
        throw new Error('interrupted');
      });
      await expect(interrupted).rejects.toThrow('interrupted');
      away = false;
    }
    expect(await counter.run(task, async () => 'done')).toBe('done');
  });
});
