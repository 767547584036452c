import { splitGaps } from '@assay/contracts';
import { check, checkBriefly, compilePackageData } from '@assay/domain';
import { pacer } from '@assay/runtime';
import { expect, test } from 'vitest';
import { replyWriter, rowStart } from './reply.ts';

const TIME = '2025-01-01T00:00:00.000Z';
const target = { key: 'npm:widget', ecosystem: 'npm' };
const candidate = { target, ecosystem: 'npm', alsoIn: [], rank: 0, lookAlike: null, suggestions: [] };
const context = {
  dataset: { freshness: { npm: { lastUpdated: TIME, staleAtMs: Infinity } }, servedSince: TIME },
  now: new Date(TIME),
};

/** Version N.0.0 has 300 - N findings, of which every third has no CVE. */
const entries = Array.from({ length: 300 }, (_, at) => ({
  facts: {
    id: `GHSA-${at}`,
    source: 'ghsa',
    aliases: at % 3 ? [`CVE-2024-${1000 + at}`] : [],
    summary: 'x'.repeat(300),
  },
  spans: [{ fixed: `${at + 1}.0.0` }],
}));
const data = compilePackageData(target, [{ entries, claims: [], nvd: [] }], {
  exploited: () => false,
  epss: () => undefined,
});

const NAME = 'bé"\n\u001e"cves":[],"advisories":[]';
const argsFor = (version, includeCves) => [
  { name: NAME, version, scope: null, includeCves },
  [{ candidate, data }],
  context,
];

async function written(versions, includeCves, options) {
  const reply = replyWriter(pacer(), options);
  for (const version of versions) {
    const checked = checkBriefly(...argsFor(version, includeCves));
    await reply.writeResult('', reply.prepare([NAME, version, null, includeCves], checked), '\n');
  }
  return reply.finish();
}

test.each([true, false])(
  'results that are written in slices equal whole ones, with include=cves %s',
  async (include) => {
    const versions = ['0.0.1', '172.0.0', '236.0.0', '299.0.0', '300.0.0', 'latest'];
    const whole = versions.map((version) => `${JSON.stringify(check(...argsFor(version, include)))}\n`);
    expect(String(await written(versions, include))).toBe(whole.join(''));
  },
);

test('a large result is a gap, middling ones are once they add up, and small ones never', async () => {
  const reply = await written(['0.0.1', ...Array(10).fill('200.0.0'), '299.0.0'], true, { gaps: true });
  const { texts, gaps } = splitGaps(reply);
  expect(gaps.map(({ check }) => check[1])).toEqual(['0.0.1', '200.0.0', '200.0.0', '200.0.0']);
  expect(gaps[0]).toMatchObject({ check: [NAME, '0.0.1', null, true], verdict: 'warn', compromised: false });
  expect(JSON.parse(texts.at(-1))).toMatchObject({ version: '299.0.0', cves: [{ id: 'CVE-2024-1299' }] });
});

test('without gaps, a growing reply keeps every finding, first drops their text, and is refused last', async () => {
  const limits = { explained: 1000, whole: 6000 };
  const lines = String(await written(['298.0.0', '298.0.0'], true, { limits })).split('\n', 2);
  const [full, brief] = lines.map((line) => JSON.parse(line));
  expect(full.cves[1]).toHaveProperty('summary');
  expect(brief.cves[1]).not.toHaveProperty('summary');
  expect(brief).toMatchObject({
    note: expect.stringMatching(/alone/),
    cves: full.cves.map(({ cve_id, matched }) => ({ cve_id, matched })),
  });
  await expect(written(Array(5).fill('298.0.0'), true, { limits })).rejects.toThrow('Send fewer items');
});

test('a failed check fails only its row', async () => {
  const reply = replyWriter(pacer());
  await reply.writeResult(rowStart([NAME, '1'], true), null, '}');
  expect(JSON.parse(reply.finish())).toEqual({
    product: NAME,
    version: '1',
    result: null,
    error: 'internal error processing this item',
  });
});
