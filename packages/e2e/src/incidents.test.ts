import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CompromiseEvent } from '@assay/contracts';
import { eventually, malware, scratchDir, testStack, writeFeeds } from '@assay/testing';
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

test('events apply in order across replicas, and a repeated id is ignored', async () => {
  for (let round = 0; round < 20; round++) {
    for (const verb of ['confirmed', 'retracted'])
      await stack.nats.publish(`compromise.${verb}`, event('flapping', ['1.0.0'], { id: `${round}` }));
  }
  await stack.nats.publish('compromise.confirmed', event('flapping', ['1.0.0'], { id: '0' }));
  await stack.cli('compromise', 'publish', fileOf(event('flapping', ['2.0.0'])));
  expect([(await chain('flapping', '1.0.0')).compromised, (await chain('flapping', '2.0.0')).compromised]).toEqual([
    false,
    true,
  ]);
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
