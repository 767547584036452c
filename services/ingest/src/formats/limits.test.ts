import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cpe, kevFile, malware, nvdCve, osvRecord, scratchDir, zipOf } from '@assay/testing';
import { describe, expect, test } from 'vitest';
import { readLines } from '../read/bytes.ts';
import { arrayElements } from '../read/json-array.ts';
import { DOCUMENT, RECORD } from '../read/limits.ts';
import { readEpss } from './epss.ts';
import { readKev } from './kev.ts';
import { readPopular, readRegistry } from './names.ts';
import { fromNvd, readNvd } from './nvd.ts';
import { fromOsv, readOsvLines, readOsvZip } from './osv.ts';

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}
async function* chunked(text) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += 1 << 18) yield bytes.subarray(at, at + (1 << 18));
}
function readZip(bytes) {
  const path = join(scratchDir(), 'all.zip');
  writeFileSync(path, bytes);
  return collect(readOsvZip(path, () => {}));
}

const deep = (levels) => '['.repeat(levels) + ']'.repeat(levels);
const osv = (id) => JSON.stringify(osvRecord(id, 'npm/a', ['introduced 0']));
const nvd = (id) => JSON.stringify(nvdCve(id, [cpe('acme:tool')]));
const withField = (json, value) => `${json.slice(0, -1)},"extra":${value}}`;

describe.each([
  ['huge', `"${'x'.repeat(RECORD.bytes + 600_000)}"`, 'larger than 16 MiB'],
  ['huge in bytes only', `"${'語'.repeat(RECORD.bytes / 2)}"`, 'larger than 16 MiB'],
  ['deeply nested', deep(100_000), 'nested more than 64 deep'],
  ['of too many values', `[${'0,'.repeat(RECORD.values)}0]`, 'more than 1000000 values'],
])('a record that is %s is skipped, and the next is read', (_, value, reason) => {
  const skipped = { skipped: expect.stringContaining(reason) };
  const records = [withField(osv('GHSA-bad'), value), osv('GHSA-good')];

  test('in an archive', async () =>
    expect(await readZip(await zipOf(records))).toMatchObject([skipped, { key: 'osv:GHSA-good' }]));
  test('in JSON lines', async () =>
    expect(await collect(readOsvLines(chunked(records.join('\n'))))).toMatchObject([
      { ...skipped, id: 'GHSA-bad' },
      { key: 'osv:GHSA-good' },
    ]));
  test("in NVD's array", async () => {
    const file = `{"vulnerabilities":[${withField(nvd('CVE-2024-1000'), value)},${nvd('CVE-2024-1001')}]}`;
    expect(await collect(readNvd(chunked(file)))).toMatchObject([
      { ...skipped, id: 'CVE-2024-1000' },
      { key: 'CVE-2024-1001' },
    ]);
  });
});

test('brackets in a string are not nesting', async () => {
  const record = withField(osv('GHSA-good'), JSON.stringify(`\\"${'['.repeat(500)}`));
  expect(await collect(readOsvLines(chunked(record)))).toMatchObject([{ key: 'osv:GHSA-good' }]);
});

test('an overlong line or element is never held whole', async () => {
  const huge = 'x'.repeat(3 * RECORD.bytes);
  const [line] = (await collect(readLines(chunked(huge)))).flat();
  const [element] = await collect(arrayElements(chunked(`{"a":["${huge}"]}`), 'a'));
  expect(Math.max(line.length, element.length)).toBeLessThan(RECORD.bytes + (1 << 20));
});

test('an entry that unpacks to more than it declares fails its archive', async () => {
  const bomb = await zipOf([' '.repeat(1 << 20)]);
  bomb.writeUInt32LE(100, bomb.indexOf('PK\x01\x02') + 24);
  await expect(readZip(bomb)).rejects.toThrow('0.json is damaged');
});

test('a small record whose products and ranges multiply is refused', () => {
  const many = (make) => Array.from({ length: 500 }, (_, n) => make(n));
  const product = {
    cpes: many((n) => cpe(`acme:tool_${n}`).criteria),
    versions: many((n) => ({ version: `1.${n}`, status: 'affected' })),
  };
  expect(() => fromNvd(nvdCve('CVE-2024-1000', [], { affected: [{ affectedData: [product] }] }))).toThrow('ranges');
});

test.each([
  ['KEV', readKev, kevFile(['CVE-2024-1000'])],
  ['a list of popular names', (bytes) => readPopular(bytes, 'npm'), '{"rows":["a"]}'],
])('%s is refused when it is huge or deeply nested', async (_, read, file) => {
  const withValue = (value) => collect(read(chunked(withField(file, value))));
  await expect(withValue(deep(100_000))).rejects.toThrow('nested');
  await expect(withValue(`"${'x'.repeat(DOCUMENT.bytes)}"`)).rejects.toThrow('larger than 32 MiB');
});

test.each([
  ['EPSS', (bytes) => readEpss(bytes, 1), 'cve,epss,percentile', 'CVE-2024-1000,0.5,0.5', 1],
  ['a list of all names', (bytes) => readRegistry(bytes, 'npm'), '', 'left-pad', 1],
])('an overlong line of %s is skipped', async (_, read, first, last, entries) => {
  expect(await collect(read(chunked([first, 'x'.repeat(1 << 20), last].join('\n'))))).toMatchObject([
    { skipped: 'line 2: it is longer than 4096 characters' },
    { entries },
  ]);
});

describe("OSV's limit events", () => {
  test.each([
    ['introduced 1.0.0 limit 2.0.0', [{ from: '1.0.0', fixed: '2.0.0' }], 'a limit ends an open range'],
    ['introduced 0 fixed 1.5.0 limit 2.0.0', [{ fixed: '1.5.0' }], 'an earlier fix stays'],
    ['limit 2.0.0 introduced 0 last_affected 2.0.0', [{ fixed: '2.0.0' }], 'the limit itself is outside'],
    ['introduced 0 fixed 1.0.0 introduced 3.0.0 limit 2.0.0', [{ fixed: '1.0.0' }], 'a span above it goes'],
    ['introduced 0 limit 10.0.0 limit 2.0.0', [{ fixed: '10.0.0' }], 'being below any one limit is enough'],
    ['introduced 0 limit 2.0.0 limit *', [{}], 'a star is infinity'],
    ['introduced 0 limit unknown', [{}], 'one that cannot be compared clears nothing'],
    ['introduced 3.0.0 limit 2.0.0', [{ from: '3.0.0' }], 'nor does one that contradicts its range'],
  ])('%s is %j: %s', (events, spans) => {
    expect(fromOsv(osvRecord('GHSA-x', 'npm/a', [events])).body.affected).toEqual([{ subject: 'npm:a', spans }]);
  });

  test('bound a claim of malware', () => {
    const { affected } = osvRecord('MAL-1', 'npm/a', ['introduced 1.0.0 limit 2.0.0']);
    expect(fromOsv(malware('MAL-1', 'npm/a', [], { affected })).claims).toMatchObject([
      { ranges: [{ introduced: '1.0.0', fixed: '2.0.0' }] },
    ]);
  });
});
