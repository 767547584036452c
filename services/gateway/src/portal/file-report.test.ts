import { cycloneDx } from '@assay/testing';
import { expect, test } from 'vitest';
import { filterNamed, outcomeOf, reasonsIn, search } from '../../web/lib/report.ts';
import { askRest, openIn, scanOf } from '../../web/scan/asking.ts';
import { entriesOf } from '../../web/scan/entries.ts';
import { WRITERS } from '../../web/scan/exports.ts';
import { readDropped } from '../../web/scan/read-dropped.ts';

const flaw = (cve_id, severity, cvss_score, actively_exploited = false) => ({
  verdict: 'block',
  cve_ids: [cve_id],
  cves: [{ cve_id, severity, cvss_score, actively_exploited, risk_state: 'high', matched: { record: 'r', range: '' } }],
});

const ANSWERS = {
  medium: flaw('CVE-2030-1', 'medium', 5.3),
  high: flaw('CVE-2030-2', 'high', 7.5),
  unscored: flaw('CVE-2030-3', 'critical', null),
  exploited: flaw('CVE-2030-4', 'medium', 4, true),
  malware: { verdict: 'block', supply_chain: { compromised: true, sources: ['osv'], advisory_url: null } },
  odd: { verdict: 'unknown', reason: 'unrecognized_version' },
  libc6: { distribution: { source_package: 'glibc' } },
  stale: { stale: true },
  sample: { dataset: 'starter' },
};

const rowOf = ({ purl, name, version }) => ({
  ...{ purl, name, version, ecosystem: 'npm', error: null },
  result: { product: name, version, supported: true, verdict: 'allow', ...ANSWERS[name] },
});
const server = { checkComponents: async (components) => components.map(rowOf) };

function jobOf(names, more = {}) {
  const files = { 'bom.json': JSON.stringify(cycloneDx(names.map((name) => `pkg:npm/${name}@1.0.0`))), ...more };
  return readDropped(
    Object.entries(files).map(([path, text]) => ({ path, size: text.length, bytes: () => Buffer.from(text) })),
  );
}

function reportOf(job, pieces) {
  const scan = scanOf(job, pieces, new Date('2030-01-01'));
  const entries = entriesOf(scan).map(({ entry }) => entry);
  return { scan, entries, summary: scan.report.summary, open: openIn(job.plan, pieces).length };
}

async function reported(names, more) {
  const [job, pieces] = [await jobOf(names, more), []];
  for await (const piece of askRest(job.plan, pieces, server)) pieces.push(piece);
  return reportOf(job, pieces);
}

const namesOf = (entries) => entries.map(({ name }) => name);

test('malware comes first, then what is exploited, then by severity, and a repeat is one entry and one call', async () => {
  const { entries, summary } = await reported(
    ['fine', 'odd', 'medium', 'high', 'high', 'unscored', 'exploited', 'malware'],
    { 'other.cdx.json': JSON.stringify(cycloneDx(['pkg:npm/high@1.0.0'])) },
  );
  expect(namesOf(entries)).toEqual(['malware', 'exploited', 'unscored', 'high', 'medium', 'odd', 'fine']);
  expect(entries[3].places).toEqual(['bom.json:1', 'bom.json:1', 'other.cdx.json:1']);
  expect(summary.billed_calls).toBe(7);

  expect(namesOf(entries.filter(filterNamed('exploited').holds))).toEqual(['exploited']);
  expect(entries.filter(filterNamed('no such filter').holds)).toEqual(entries);
  expect(namesOf(search(entries, ' cve-2030-1 '))).toEqual(['medium']);
  expect(namesOf(search(entries, 'OTHER.cdx high@1.0'))).toEqual(['high']);
  expect(reasonsIn(entries)).toEqual([['its version is not recognised', 1]]);
});

const POLICY = 'preset: severity\nexceptions:\n  - { id: CVE-2030-2, reason: Unused, expires: 2030-02-01 }';

test.each([
  [['fine'], {}, 'allow', 'No known vulnerability or malware affects these packages.'],
  [['fine', 'malware', 'high'], {}, 'block', 'Malware in 1 package. 2 packages to block.'],
  [['fine', 'odd'], {}, 'unknown', 'This is no pass. 1 could not be judged.'],
  [['fine'], { 'mix.lock': '%{}' }, 'unknown', 'This is no pass. 1 could not be judged.'],
  [['fine', 'stale'], {}, 'unknown', 'This is no pass. Some of the data is stale.'],
  [['sample'], {}, 'unknown', 'This is no pass. The data is only a sample.'],
  [[], {}, 'unknown', 'There is no package in it to judge.'],
  [['high'], { 'assay.yaml': POLICY }, 'allow', expect.stringContaining('but for what the policy accepts')],
])('%j with %j comes to %s', async (names, more, verdict, text) => {
  expect(outcomeOf(await reported(names, more))).toEqual({ verdict, text });
});

test('a failure halfway is no pass, keeps what was answered, and only the rest is asked again', async () => {
  const job = await jobOf(Array.from({ length: 2079 }, (_, n) => `p${n}`));
  const [pieces, sizes] = [[], []];
  const failingOnce = {
    checkComponents: (some) =>
      sizes.push(some.length) === 2 ? Promise.reject(new Error('gone')) : server.checkComponents(some),
  };
  async function ask() {
    for await (const piece of askRest(job.plan, pieces, failingOnce)) pieces.push(piece);
  }

  await expect(ask()).rejects.toThrow('gone');
  const half = reportOf(job, pieces);
  expect(outcomeOf(half).verdict).toBe('unknown');
  expect(half.summary).toMatchObject({ allow: 2000, not_judged: 79, billed_calls: 2000 });
  expect(WRITERS.md(half.scan)).toMatch(/no verdict.*79 of 2079 packages have not been checked/s);

  await ask();
  expect(sizes).toEqual([2000, 79, 79]);
  expect(outcomeOf(reportOf(job, pieces)).verdict).toBe('allow');
});

test('a row on which the server failed is still open', async () => {
  const { plan } = await jobOf(['fine']);
  expect(openIn(plan, [{ rows: [[0, { result: null, error: 'internal error' }]] }])).toHaveLength(1);
});

test.each([
  ['=1+1', "'=1+1"],
  ['%40scope/a', "'@scope/a"],
  ['a;=1', '"a;=1"'],
  ['a,"b', '"a,""b"'],
])('the name %s is safe in CSV', async (name, cell) => {
  const [, line] = WRITERS.csv((await reported([name])).scan).split('\r\n');
  expect(line.startsWith(`${cell},1.0.0,npm,`)).toBe(true);
});

test("a distribution's package is found by its source, on the page and in CSV", async () => {
  const { entries, scan } = await reported(['fine', 'libc6']);
  expect(namesOf(search(entries, 'glibc'))).toEqual(['libc6']);
  expect(WRITERS.csv(scan)).toMatch(/^libc6,.*,glibc\r$/m);
});

test.each([
  ['a\nb', 'a\\u000ab'],
  ['a\\b', 'a\\b'],
  ['a`b', "a'b"],
  ['a|b', 'a\\|b'],
  ['a\\\\|b', "a'\\|b"],
])('the name %j stays in its cell in Markdown', async (name, cell) => {
  const { scan } = await reported(['odd']);
  scan.report.results[0].name = name;
  expect(WRITERS.md(scan)).toContain(`\n| \`${cell}\` | `);
});
