import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cpe, nvdCve, osvRecord, scratchDir, zipOf } from '@assay/testing';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { arrayElements } from '../read/json-array.ts';
import { readEpss } from './epss.ts';
import { fromNvd } from './nvd.ts';
import { fromOsv, readOsvZip } from './osv.ts';

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}
async function* chunked(text, size = 1000) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

describe('splitting a JSON array', () => {
  test('gives what JSON.parse gives, wherever the chunks end (seeded)', async () => {
    const text = fc.string({ unit: fc.constantFrom('"', '\\', '[', ']', '{', ',', 'é', 'a') });
    const items = fc.array(fc.oneof(fc.jsonValue(), text, fc.dictionary(text, text)));
    const property = fc.asyncProperty(items, fc.integer({ min: 1, max: 40 }), async (wanted, size) => {
      const document = JSON.stringify({ other: [1, { wanted: [2] }], wanted, after: ['x'] }, null, size % 2);
      expect(
        (await collect(arrayElements(chunked(document, size), 'wanted'))).map((element) => JSON.parse(element)),
      ).toEqual(JSON.parse(document).wanted);
    });
    await fc.assert(property, { seed: 3, numRuns: 300 });
  });

  test.each([
    ['{"wanted": [{"a": 1}, {"a"', 'cut off'],
    ['{"wanted": [1]', 'cut off'],
    ['<html>busy</html>', '"wanted" array'],
    ['', '"wanted" array'],
  ])('refuses %j', async (text, reason) => {
    await expect(collect(arrayElements(chunked(text), 'wanted'))).rejects.toThrow(reason);
  });
});

describe('NVD', () => {
  const affected = (...args) => JSON.parse(JSON.stringify(fromNvd(nvdCve('CVE-2026-1000', ...args)).body.affected));
  const cna = (data) => ({ affected: [{ affectedData: [data] }] });

  test('reads escapes, and keeps a platform only as a condition', () => {
    expect(affected([cpe('acme:a\\:b:1.0\\(2\\):sp1'), cpe('linux:linux_kernel', { vulnerable: false })])).toEqual([
      { subject: 'cpe:acme:a:b', spans: [{ exact: '1.0(2)', update: 'sp1', platforms: ['linux:linux_kernel'] }] },
    ]);
  });

  test('turns "affected except" into the gaps between the fixed lines', () => {
    const versions = [
      { version: '4.19', status: 'affected' },
      { version: '0', lessThan: '4.19', status: 'unaffected' },
      { version: '5.10.261', lessThanOrEqual: '5.10.*', status: 'unaffected' },
      { version: '7.2', lessThanOrEqual: '*', status: 'unaffected' },
    ];
    expect(affected([], cna({ vendor: 'Linux', product: 'Linux', defaultStatus: 'affected', versions }))).toEqual([
      {
        subject: 'cpe:linux:linux',
        spans: [
          { from: '4.19', fixed: '5.10.261' },
          { after: '5.10.*', fixed: '7.2' },
        ],
      },
    ]);
  });

  test.each([
    ['2.4.55 and earlier', [{ through: '2.4.55' }]],
    ['2.4.0 through 2.4.55', [{ from: '2.4.0', through: '2.4.55' }]],
    ['2.4.54, 2.4.55', [{ exact: '2.4.54' }, { exact: '2.4.55' }]],
    ['2.4.x', [{ from: '2.4', through: '2.4.x' }]],
    ['2.4 with the proxy module', [{ unversioned: '*' }]],
  ])('reads a CNA version of "%s"', (version, spans) => {
    expect(
      affected([], cna({ vendor: 'a', product: 'b', versions: [{ version, status: 'affected' }] }))[0].spans,
    ).toEqual(spans);
  });

  test("uses the CNA's own products only without a configuration", () => {
    const data = cna({
      vendor: 'Apache Software Foundation',
      product: 'Apache Tomcat',
      versions: [{ version: '>= 9.0, < 9.1', status: 'affected' }],
    });
    expect(affected([], data)).toEqual([{ subject: 'cpe:apache:tomcat', spans: [{ from: '9.0', fixed: '9.1' }] }]);
    expect(affected([cpe('acme:tool:1')], data)).toEqual([{ subject: 'cpe:acme:tool', spans: [{ exact: '1' }] }]);
  });
});

describe('OSV', () => {
  test.each([
    ['Embedded malware in some-lib', '', true],
    ['', 'The some-lib package on PyPI included a code-execution backdoor inserted by a third party.', true],
    ['', 'Several releases of some-lib contained malicious crypto miner software.', true],
    ['XSS in some-lib', 'An attacker can upload a package that contains malicious code.', false],
    ['XSS in some-lib', 'This package serves files with names containing malicious code.', false],
    ['Malicious package may avoid detection in some-lib', '', false],
    ['some-lib contains hidden functionality', 'It shows a message to some visitors.', false],
  ])('%j %j is malware: %s', (summary, details, expected) => {
    expect(
      fromOsv(osvRecord('GHSA-x', 'npm/some-lib', ['introduced 1.0.0 fixed 1.0.1'], { summary, details })).claims
        .length > 0,
    ).toBe(expected);
  });

  test('keeps only the listed versions that no range covers', () => {
    const { body } = fromOsv(
      osvRecord('PYSEC-1', 'PyPI/Some_Lib', ['introduced 0 fixed 2.0'], { versions: ['1.0', '3.0'] }),
    );
    expect(body.affected).toEqual([{ subject: 'pypi:some-lib', spans: [{ fixed: '2.0' }, { exact: '3.0' }] }]);
  });

  test('reads ZIP64 with more entries than a plain zip can count, and notices damage', async () => {
    const path = join(scratchDir(), 'all.zip');
    writeFileSync(
      path,
      await zipOf(Array.from({ length: 66_000 }, (_, n) => ({ id: `X-${n}`, modified: '2024-01-01T00:00:00Z' }))),
    );
    expect((await collect(readOsvZip(path, () => {}))).at(-1).key).toBe('osv:X-65999');

    const damaged = await zipOf([osvRecord('X-1', 'npm/a', [])]);
    damaged[60] ^= 0xff;
    writeFileSync(path, damaged);
    await expect(collect(readOsvZip(path, () => {}))).rejects.toThrow();
  });
});

test('EPSS finds its columns by name, and names a bad line', async () => {
  const items = await collect(
    readEpss(chunked('A title\r\n"EPSS";"percentile";"cve"\r\n0.5;0.9;CVE-2021-44228\r\n7;0.1;CVE-2021-1000\r\n'), 1),
  );
  expect(items).toMatchObject([
    { skipped: expect.stringContaining('line 4') },
    { body: { block: 'CVE-2021-44', scores: [228, 0.5, 0.9] } },
  ]);
});
