import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CompromiseEvent, CONSUMERS, envelope } from '@assay/contracts';
import {
  countUnblocked,
  eventually,
  malware,
  publishAll,
  scratchDir,
  testStack,
  untidyEvents,
  writeFeeds,
} from '@assay/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { snippets } from './support/docs.ts';
import { smallFeeds } from './support/small-feeds.ts';

let stack;
beforeAll(async () => (stack = await testStack({ feeds: await smallFeeds(), replicas: 2 })));
afterAll(() => stack?.stop());

const event = (name, versions, more) => ({ ecosystem: 'npm', package: name, versions, source: 'pipeline', ...more });
const chain = async (name, version) => (await stack.api.check(name, version, { ecosystem: 'npm' })).supply_chain;
function fileOf(content) {
  const file = join(scratchDir(), 'event.json');
  writeFileSync(file, JSON.stringify(content));
  return file;
}

test("a bare client's event is served whole, merged with other sources, and taken back by its own source only", async () => {
  const times = {
    compromised_at: '2025-01-01T00:00:00.000Z',
    removed_at: '2025-01-02T00:00:00.000Z',
    observed_at: '2025-01-01T01:00:00.000Z',
  };
  const details = {
    ...times,
    malware_type: 'stealer',
    description: 'It steals.',
    advisory_url: 'https://reports.example/1',
    provenance: false,
  };
  expect((await stack.api.check('lodash', '4.17.21')).verdict).toBe('allow');
  await stack.nats.publish(
    'compromise.confirmed',
    event('lodash', ['4.17.21'], { ...details, source_published_at: '2025-01-01T03:00:00+01:00' }),
  );
  await stack.cli('compromise', 'publish', fileOf(event('lodash', ['4.17.21'], { source: 'second' })));

  const stored = expect.stringMatching(/Z$/);
  expect(await stack.api.check('lodash', '4.17.21')).toMatchObject({
    verdict: 'block',
    risk_state: 'none',
    supply_chain: {
      ...details,
      compromised: true,
      sources: ['pipeline', 'second'],
      source_published_at: '2025-01-01T02:00:00.000Z',
      ingested_at: stored,
      first_served_at: stored,
    },
  });
  const other = await stack.api.check('lodash', '4.17.20');
  expect([other.fixed_version, Object.values(other.supply_chain)]).toEqual([
    null,
    [false, [], ...Array(10).fill(null)],
  ]);

  await stack.cli('compromise', 'retract', fileOf(event('lodash', ['4.17.21'])));
  expect(await chain('lodash', '4.17.21')).toMatchObject({ sources: ['second'], description: null });
  await stack.cli('compromise', 'retract', fileOf(event('lodash', ['*'], { source: 'second' })));
  expect(await chain('lodash', '4.17.21')).toBeNull();
});

test('events apply in order across replicas, and a confirmation counts again after a retraction', async () => {
  const publish = (verb, version, id) => stack.nats.publish(`compromise.${verb}`, event('flapping', [version], { id }));
  const rounds = Array.from({ length: 200 }, (_, round) => [
    ...['confirmed', 'retracted'].map((verb) => publish(verb, '1.0.0', `${round}`)),
    ...['retracted', 'confirmed'].map((verb) => publish(verb, '1.0.1')),
  ]);
  await Promise.all(rounds.flat());
  for (const verb of ['confirmed', 'retracted', 'confirmed', 'confirmed']) await publish(verb, '1.0.2', 'one id');
  await stack.cli('compromise', 'publish', fileOf(event('flapping', ['2.0.0'])));
  await eventually(async () => expect((await chain('flapping', '2.0.0')).compromised).toBe(true));
  const chains = await Promise.all(['1.0.0', '1.0.1', '1.0.2'].map((version) => chain('flapping', version)));
  expect(chains.map(({ compromised }) => compromised)).toEqual([false, true, true]);
  const logged = await stack.sql(`SELECT count(*)::int FROM risk_query.events WHERE stream LIKE '%flapping%'`);
  expect(logged).toEqual([{ count: 804 }]);
});

test('a flood of untidy events is blocked whole, in shared transactions, with counted warnings', async () => {
  const events = untidyEvents('untidy', 1000);
  await publishAll(stack, events);
  const api = await stack.account('platform');
  await eventually(async () => expect(await countUnblocked(api, events)).toBe(0));
  expect(await chain('untidy-2', '6.6.6')).toMatchObject({ observed_at: '2025-09-08T13:00:00.000Z' });
  expect(await stack.cli('dead-letters', 'list')).toEqual([]);

  const [{ commits }] = await stack.sql(
    `SELECT count(DISTINCT xmin::text)::int AS commits FROM risk_query.events WHERE stream LIKE '%untidy-%'`,
  );
  expect(commits).toBeLessThan(500);
  const metrics = (await Promise.all(['risk-query', 'risk-query-2'].map(stack.metrics))).join('');
  const counts = [...metrics.matchAll(/^assay_event_warnings_total{field="advisory_url".*} (\d+)/gm)];
  expect(counts.reduce((sum, [, count]) => sum + Number(count), 0)).toBeGreaterThanOrEqual(600);
});

test("a replacement leaves a warning, an addition leaves a block, and neither narrows a feed's claim", async () => {
  const report = (name, versions, more) => event(name, versions, { osv_id: 'PIPE-1', ...more });
  await stack.nats.publish('compromise.confirmed', [
    report('minimist', ['1.2.6']),
    report('minimist', ['1.2.7']),
    report('Minimist', ['1.2.8'], { additive: true }),
    report('debug', ['4.4.3'], { source: 'osv', osv_id: 'MAL-debug' }),
  ]);
  const verdicts = (name, ...versions) =>
    Promise.all(versions.map(async (version) => (await stack.api.check(name, version)).verdict));
  await eventually(async () => expect(await verdicts('debug', '4.4.2', '4.4.3')).toEqual(['block', 'block']));
  await eventually(async () =>
    expect(await verdicts('minimist', '1.2.6', '1.2.7', '1.2.8')).toEqual(['warn', 'block', 'block']),
  );
  expect((await stack.api.check('minimist', '1.2.6')).note).toContain('pipeline reported this version as malware');

  await stack.cli(
    'compromise',
    'retract',
    fileOf(report('minimist', ['1.2.6'], { source: 'Pipeline', osv_id: 'pipe-1' })),
  );
  expect(await verdicts('minimist', '1.2.6', '1.2.7')).toEqual(['allow', 'block']);
});

test('incidents are listed newest first, filtered and paged, and are not billed', async () => {
  const api = await stack.account('free');
  const page = async (query) => (await api.get(`/v1/incidents?${new URLSearchParams(query)}`)).body;
  const listed = { ecosystem: 'pypi', ranges: ['>=2 <3'], description: 'NUL \0 stays text' };
  await stack.cli('compromise', 'publish', fileOf(event('Listed_Name', ['1.0'], listed)));
  await stack.cli('compromise', 'retract', fileOf(event('listed.name', ['1.0'], { ecosystem: 'pypi' })));

  const both = await page({ package: 'LISTED-name' });
  expect(both).toMatchObject({
    incidents: [
      { event: 'supply_chain.retracted', package: 'listed-name', source: 'pipeline', versions: ['1.0'], ranges: [] },
      { event: 'supply_chain.compromise', ...listed, versions: ['1.0'], backfill: false },
    ],
    next_cursor: null,
  });
  expect(await page({ since: both.incidents[1].recorded_at })).toEqual(both);
  expect((await page({ package: 'listed-name', ecosystem: 'npm' })).incidents).toEqual([]);
  expect((await page({ package: 'debug', since: '0' })).incidents.at(-1)).toMatchObject({
    source: 'osv',
    osv_id: 'MAL-debug',
  });

  const seen = [];
  for (let pages = 0, cursor = {}; cursor && pages < 50; pages++) {
    const { incidents, next_cursor } = await page({ ecosystem: 'npm', ...cursor });
    if (next_cursor) expect(incidents).toHaveLength(100);
    seen.push(...incidents);
    cursor = next_cursor && { cursor: next_cursor };
  }
  expect(seen.filter(({ source }) => source === 'ledger').map((incident) => incident.package)).toEqual(
    Array.from({ length: 1000 }, (_, n) => `untidy-${999 - n}`),
  );
  expect([...new Set(seen.map(({ ecosystem }) => ecosystem))]).toEqual(['npm']);

  for (const query of ['since=01/02/2024', 'cursor=x', 'ecosystem=nmp', 'package='])
    expect((await api.get(`/v1/incidents?${query}`)).status).toBe(422);
  expect((await stack.client().get('/v1/incidents')).status).toBe(401);
  expect((await api.usage()).account_calls_this_month).toBe(0);
});

test('a record that is narrowed or withdrawn takes its claim back', async () => {
  const load = async (versions, month, more) =>
    stack.cli(
      'feeds',
      'import',
      await writeFeeds({
        'osv/npm/all.zip': [
          malware('MAL-n', 'npm/narrowing', versions, { modified: `2024-${month}-01T00:00:00Z`, ...more }),
        ],
      }),
    );
  await load([], '07');
  expect(await stack.api.check('narrowing', 'latest')).toMatchObject({ supported: true, verdict: 'block' });
  expect((await chain('narrowing', '0.0.1-security')).compromised).toBe(false);
  await load(['2.0.0'], '08');
  expect([(await chain('narrowing', '1.0.0')).compromised, (await chain('narrowing', '2.0.0')).compromised]).toEqual([
    false,
    true,
  ]);
  await load(['2.0.0'], '09', { withdrawn: '2024-09-01T00:00:00Z' });
  expect(await chain('narrowing', '2.0.0')).toBeNull();
});

test('other registries block by name and by purl, and are listed only for those who ask', async () => {
  const get = async (path) => (await stack.api.get(path)).body;
  const verdictOf = async (purl) => (await get(`/v1/check?purl=${encodeURIComponent(purl)}`)).verdict;
  const maven = { ecosystem: 'maven', package: 'org.acme/widget', versions: '[1.0,2.0)', source: 'pipeline' };
  await stack.cli('compromise', 'publish', fileOf(maven));
  expect((await stack.api.check('org.acme:widget', '1.5', { ecosystem: 'maven' })).verdict).toBe('block');
  await stack.nats.publish('compromise.retracted', { ...maven, versions: ['1.5'] });
  await eventually(async () => expect(await verdictOf('pkg:maven/org.acme/widget@1.5')).not.toBe('block'));
  expect(await verdictOf('pkg:maven/org.acme/widget@1.6')).toBe('block');

  const gems = await writeFeeds({ 'osv/RubyGems/all.zip': [malware('MAL-gem', 'RubyGems/Evil_Gem', ['1.0.0'])] });
  await stack.cli('feeds', 'import', gems);
  expect(await verdictOf('pkg:gem/evil_gem@1.0.0')).toBe('block');
  const carriers = (await stack.nats.stored('COMPROMISE')).filter(({ text }) => text.includes('MAL-gem'));
  expect(carriers.map(({ subject }) => subject)).toEqual(['compromise.registries.confirmed']);

  const others = (rows) => rows.map(({ ecosystem }) => ecosystem).filter((id) => !['npm', 'pypi'].includes(id));
  expect(others((await get('/v1/incidents')).incidents)).toEqual([]);
  expect((await get('/v1/incidents?package=evil_gem')).incidents).toEqual([]);
  expect(others((await get('/v1/incidents?coverage=all')).incidents)).toEqual(['rubygems', 'maven', 'maven']);
  expect((await get('/v1/incidents?ecosystem=maven')).incidents).toMatchObject([
    { versions: ['1.5'], ranges: [] },
    { package: 'org.acme:widget', versions: [], ranges: ['>=1.0 <2.0'] },
  ]);

  const [base, all] = [await stack.api.get('/v1/products'), await stack.api.get('/v1/products?coverage=all')];
  expect([base, all].map(({ body }) => others(body.supply_chain_packages))).toEqual([[], ['maven', 'rubygems']]);
  expect(all.body.total).toBe(base.body.total + 2);
  expect(all.headers.get('etag')).not.toBe(base.headers.get('etag'));
  const { monitored_packages, ecosystems } = await get('/v1/coverage');
  expect(monitored_packages).toBe(base.body.supply_chain_packages.length);
  expect(ecosystems).toEqual(
    expect.arrayContaining([
      { ecosystem: 'maven', loaded: false, packages: 1 },
      { ecosystem: 'rubygems', loaded: true, packages: 1 },
      { ecosystem: 'debian', loaded: false, packages: 0, releases: [] },
    ]),
  );
});

test('bad events become dead letters, block nothing, and can be corrected or dropped', async () => {
  for (const bad of [
    'not json \x1b[2J',
    '['.repeat(9000) + ']'.repeat(9000),
    event('typo', ['1.0.0'], { ecosystem: 'nmp' }),
  ])
    await stack.nats.publish('compromise.confirmed', bad);
  await stack.nats.publish('compromise.confrimed', event('typo', ['1.0.0']));
  await stack.cli('compromise', 'publish', fileOf(event('after-the-bad', ['1.0.0'])));
  expect((await chain('after-the-bad', '1.0.0')).compromised).toBe(true);

  const letters = await stack.cli('dead-letters', 'list');
  expect(letters.map(({ reason }) => reason).sort()).toEqual(
    ['ecosystem', 'not JSON', 'the event', 'the subject'].map((cause) => expect.stringContaining(cause)),
  );
  expect((await stack.run(['dead-letters', 'list'])).stdout).not.toContain('\x1b');
  expect((await stack.run(['dead-letters', 'retry', '--all'])).code).toBe(2);

  await stack.cli(
    'dead-letters',
    'retry',
    letters.find(({ reason }) => reason.startsWith('ecosystem')).id,
    '--with',
    fileOf(event('typo', ['1.0.0'])),
  );
  expect((await chain('typo', '1.0.0')).compromised).toBe(true);
  expect((await stack.cli('dead-letters', 'drop', '--all')).dropped).toHaveLength(3);
  expect(await stack.run(['compromise', 'publish', fileOf({})])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('package is required'),
  });
});

test('dead letters outlive their stream, go again by the thousand, and replace nothing that is newer', async () => {
  const events = untidyEvents('refused', 1200);
  const letterOf = (refused, n) => ({
    ...envelope('dead-letter', `1-${n}-0`),
    ...{ subject: 'compromise.confirmed', reason: 'refused once', payload: JSON.stringify(refused), truncated: false },
  });
  await Promise.all(events.map((refused, n) => stack.nats.publish('dead-letters.event', letterOf(refused, n))));
  await stack.nats.publish('compromise.confirmed', { ...events[0], versions: ['7.0.0', '^8.0.0\0'] });
  await stack.bus.caughtUp(CONSUMERS.incidents, 30_000);
  expect(await stack.cli('dead-letters', 'list')).toHaveLength(1201);
  await stack.nats.manager.streams.purge('DEAD_LETTERS');

  const { retried, kept } = JSON.parse((await stack.run(['dead-letters', 'retry', '--all', '--json'])).stdout);
  expect([retried.length, kept]).toMatchObject([1200, [{ reason: expect.stringContaining('not a version') }]]);
  expect(await countUnblocked(await stack.account('platform'), events)).toBe(0);
  expect((await chain('refused-0', '7.0.0')).compromised).toBe(true);
  expect((await stack.cli('dead-letters', 'drop', '--all')).dropped).toEqual([kept[0].id]);
});

test('a look-alike that is known malware gets both objects, and an unknown one is a warning', async () => {
  expect(await stack.api.check('reqeusts', '1.0.0')).toMatchObject({
    supported: false,
    verdict: 'warn',
    typosquat: {
      detected: true,
      kind: 'typosquat',
      resembles: 'requests',
      likely_intended: [],
      confidence: expect.any(Number),
      ecosystem: 'pypi',
    },
  });
  await stack.cli('compromise', 'publish', fileOf(event('lodahs', ['*'])));
  expect(await stack.api.check('lodahs', '1.0.0')).toMatchObject({
    supported: true,
    supply_chain: { compromised: true },
    typosquat: { resembles: 'lodash' },
  });
});

test('a name that exists in its registry is not called invented', async () => {
  const kind = async () => (await stack.api.check('react-codeshift', '1.0.0', { ecosystem: 'npm' })).typosquat?.kind;
  expect(await kind()).toBe('hallucination');
  await stack.cli('feeds', 'import', await writeFeeds({ 'names/all-npm.txt.gz': 'left-pad\nreact-codeshift\n' }));
  expect(await kind()).not.toBe('hallucination');
});

test("the manual's example runs, and its schema is the one that the services use", async () => {
  await promisify(execFile)(process.execPath, ['--input-type=module', '-e', snippets('docs/pipelines.md', 'js')[0]], {
    env: { NATS_URL: stack.nats_url },
  });
  await eventually(async () => expect((await chain('some-package', '1.2.3'))?.compromised).toBe(true));
  const schema = {
    ...z.toJSONSchema(CompromiseEvent, { io: 'input' }),
    title: 'compromise.confirmed and compromise.retracted',
  };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    '../../../docs/compromise-event.schema.json',
  );
});

test('a rebuild gives the same answers, from the log and from ingest', async () => {
  const answers = () =>
    Promise.all(
      [
        ['flapping', '2.0.0'],
        ['minimist', '1.2.8'],
        ['debug', '4.4.2'],
        ['log4j', '2.14.1'],
      ].map((item) => stack.api.check(...item)),
    );
  const timeless = (results) =>
    JSON.stringify(results, (key, value) => (key === 'first_served_at' ? undefined : value));
  const before = await answers();
  expect((await stack.cli('rebuild', 'risk-query')).events).toBeGreaterThan(40);
  expect(timeless(await eventually(answers))).toBe(timeless(before));
});
