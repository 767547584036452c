// Each check is given a product that answers wrongly for `bad`, and rightly for `good`.
import { expect, test } from 'vitest';
import { asker } from './asker.ts';
import * as checks from './checks.ts';

const CVE = 'CVE-2024-0001';
const CLEAR = { supported: true, verdict: 'allow', cve_ids: [] };
const AFFECTED = { ...CLEAR, verdict: 'block', cve_ids: [CVE] };
const NO_ADVISORIES = { malware: new Set(), aliases: new Map(), bounds: new Map() };

const product = (answer, advisories = {}) =>
  asker({
    post: async (_, { items }) => ({
      status: 200,
      body: { results: items.map((item) => ({ result: { ...item, ...answer(item) } })) },
    }),
    get: async (path) => {
      const body = advisories[path.split('/').at(-1)];
      return { status: body ? 200 : 404, body };
    },
  });
const record = (id, names, more) => ({
  id,
  aliases: [],
  source: 'nvd',
  subjects: names.map((name) => ({ product: name, ...more })),
  listings: names.map((name) => ({ record: id, product: name, version: '1.0', affected: true })),
});
const found = (faults) => faults.map(({ kind, key }) => `${kind} ${key}`).sort();

test('inverted and unreadable ranges, and a record that is not served', async () => {
  const served = (id, problem) => ({
    aliases: [],
    affected: [{ product: 'a:b', record: id, ranges: [{ range: '<1', problem }] }],
  });
  const ask = product(undefined, { A: served('A', 'inverted'), B: served('B', 'unreadable'), C: served('C', null) });
  const { faults } = await checks.readAdvisories(
    ['A', 'B', 'C', 'D'].map((id) => record(id, ['a:b'])),
    ask,
  );
  expect(found(faults)).toEqual(['inverted_range A', 'missing_advisory D', 'unreadable_range B']);
});

test('a listed version that is called clear', async () => {
  const ask = product((item) => (item.product === 'bad' ? CLEAR : AFFECTED));
  expect(found(await checks.listedButClear([record(CVE, ['good', 'bad'])], NO_ADVISORIES, ask))).toEqual([
    `listed_but_clear ${CVE} bad`,
  ]);
});

test('advice that leads to an affected version', async () => {
  const ask = product((item) => {
    if (item.version === '1.0') return { ...AFFECTED, fixed_version: '2.0', safe_version: '3.0' };
    return item.product === 'bad' ? AFFECTED : CLEAR;
  });
  await ask.ask(record(CVE, ['good', 'bad']).listings);
  expect(found(await checks.badAdvice(ask))).toEqual(['fix_still_affected bad 2.0', 'safe_not_clean bad 3.0']);
});

test('a KEV entry that nothing triggers', async () => {
  const ask = product((item) => (item.product === 'bad' ? CLEAR : { ...AFFECTED, actively_exploited: true }));
  const records = [record(CVE, ['good']), record('CVE-2024-0002', ['bad'])];
  const result = await checks.kevNotTriggered([CVE, 'CVE-2024-0002', 'CVE-2024-0003'], records, NO_ADVISORIES, ask);
  expect([found(result.faults), result.withoutProduct]).toEqual([['kev_not_triggered CVE-2024-0002'], 1]);
});

test('a newest release that a fixed flaw blocks', async () => {
  const ask = product((item) =>
    item.product === 'go' && item.version === '1.10.0'
      ? { ...AFFECTED, cves: [{ cve_id: CVE, risk_state: 'high', fixed_version: null }] }
      : CLEAR,
  );
  const bounds = ['go', 'curl'].flatMap((slug) => ['1.10.0', '1.9.0'].map((version) => ({ product: slug, version })));
  const advisories = { bounds: new Map([[CVE, bounds]]), namedFixes: new Set([`go ${CVE}`, `curl ${CVE}`]) };
  expect(found(await checks.newestBlocked(advisories, ask))).toEqual([`newest_blocked go ${CVE}`]);
});

test('a malware-only name that is allowed', async () => {
  const ask = product((item) => (item.product === 'good' ? { verdict: 'warn' } : CLEAR));
  const npm = { ecosystem: 'npm' };
  const records = [record('MAL-1', ['good', 'bad', 'popular', 'ordinary'], npm), record(CVE, ['ordinary'], npm)];
  const faults = await checks.malwareNamesAllowed(
    records,
    { malware: new Set(['MAL-1']) },
    new Set(['npm/popular']),
    ask,
  );
  expect(found(faults)).toEqual(['malware_name_allowed npm/bad']);
});
