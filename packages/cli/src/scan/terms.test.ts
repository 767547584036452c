import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { policyJsonSchema } from '@assay/policy';
import { findPolicy, loadTerms } from '@assay/scan';
import { sharedPath, writeTree } from '@assay/testing';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { expect, test } from 'vitest';
import { FIRST_POLICY } from '../init.ts';
import { DISK } from './disk.ts';

const load = (text) => loadTerms(DISK, { policy: join(writeTree({ 'assay.yaml': text }), 'assay.yaml') });
const exception = (fields) =>
  `preset: severity\nexceptions:\n  - id: CVE-2030-0001\n${fields.map((field) => `    ${field}\n`).join('')}`;
const WHOLE = ['reason: Unused', 'expires: 2031-03-01'];
const isValid = new Ajv().compile(policyJsonSchema());

test.each([
  ['presets: severity', ':1: presets is not a known key'],
  ['preset: strict', ':1: preset must be exposure or severity'],
  ['preset: severity\nthresholds:\n  cvs: 9', ':3: thresholds.cvs is not a known key'],
  ['preset: severity\nthresholds:\n  epss: 10', ':3: thresholds.epss must be from 0 to 1'],
  [exception(['reasons: Unused', WHOLE[1]]), ':4: exceptions[0].reasons is not a known key'],
  [exception([WHOLE[1]]), ':3: exceptions[0].reason is missing'],
  [exception(['reason: ""', WHOLE[1]]), ':4: exceptions[0].reason must not be empty'],
  [exception([WHOLE[0]]), ':3: exceptions[0].expires is missing'],
  [exception([...WHOLE, 'version: 1.10']), ':6: exceptions[0].version must be in quotes'],
])('%j is refused, by the JSON Schema too', async (text, message) => {
  await expect(load(text)).rejects.toThrow(`assay.yaml${message}`);
  expect(isValid(parse(text))).toBe(false);
});

test.each([
  [exception([WHOLE[0], 'expires: 01/03/2031']), ':5: exceptions[0].expires must be a date with one reading'],
  [exception([WHOLE[0], 'expires: 2031-02-30']), ':5: exceptions[0].expires must be a date with one reading'],
  [exception(WHOLE).replace('CVE-2030-0001', 'malware'), ':3: exceptions[0] must name one package and one version'],
  ['preset: exposure\nthresholds: { cvss: 9 }', ':2: thresholds.cvss'],
  ['preset: severity\npreset: exposure', ':2: it is not valid YAML'],
])('%j is refused', (text, message) => expect(load(text)).rejects.toThrow(`assay.yaml${message}`));

test('the policy that init writes holds the defaults, and takes an exception at its end', async () => {
  const uncommented = FIRST_POLICY.replace(/^# (thresholds| {2})/gm, '$1');
  expect((await load(uncommented)).policy).toEqual((await load('preset: severity')).policy);
  const extended = `${FIRST_POLICY}  - { id: CVE-2030-0001, package: a, reason: Unused, expires: 2031-03-01 }\r\n`;
  expect((await load(extended)).policy.exceptions).toHaveLength(1);
  expect([FIRST_POLICY, uncommented, extended].map((text) => isValid(parse(text)))).toEqual([true, true, true]);
});

test('letter case and quotes around numbers make no difference', async () =>
  expect((await load('preset: Severity\r\nthresholds: { cvss: "9.5" }')).policy).toMatchObject({
    preset: 'severity',
    thresholds: { cvss: 9.5, epss: 0.1 },
  }));

test('the JSON Schema in the manual is the current one', () =>
  expect(JSON.parse(readFileSync('docs/assay.schema.json', 'utf8'))).toEqual(policyJsonSchema()));

test('the nearest policy in the repository applies, and two that differ are an error', () => {
  const root = writeTree({
    'assay.yaml': '',
    'repo/.git/HEAD': '',
    'repo/a/assay.yml': '',
    'repo/a/b/go.mod': '',
    'repo/c/go.mod': '',
  });
  expect(findPolicy(DISK, [join(root, 'repo/a/b/go.mod')])).toBe(join(root, 'repo/a/assay.yml'));
  expect(findPolicy(DISK, [join(root, 'repo/c')])).toBeUndefined();
  expect(() => findPolicy(DISK, [join(root, 'repo/a'), join(root, 'repo/c')])).toThrow('give --policy');
  expect(() => findPolicy(DISK, [root, join(root, 'repo/a')])).toThrow('give --policy');
});

test.each([
  ['vex', '{"bomFormat": "CycloneDX"}', 'an SBOM without VEX statements'],
  ['vex', '{"document": {"category": "csaf_vex"}}', 'neither OpenVEX nor CycloneDX VEX'],
  ['baseline', '{"runs": []}', 'Give a report that `assay scan --format json` wrote'],
])('--%s refuses %s', (flag, text, message) => {
  const path = join(writeTree({ 'given.json': text }), 'given.json');
  return expect(loadTerms(DISK, { [flag]: flag === 'vex' ? [path] : path })).rejects.toThrow(message);
});

test.skipIf(!sharedPath('vex'))('every statement of the real VEX documents is read', async () => {
  const paths = ['openvex', 'cyclonedx'].flatMap((kind) =>
    readdirSync(sharedPath(`vex/${kind}`)).map((name) => sharedPath(`vex/${kind}/${name}`)),
  );
  expect(paths.length).toBeGreaterThan(10);
  for (const path of paths) {
    const { statements, vulnerabilities } = JSON.parse(readFileSync(path, 'utf8'));
    const read = (await loadTerms(DISK, { vex: [path] })).statements;
    expect(
      read.filter(({ ids, products }) => ids.length > 0 && products.length > 0),
      path,
    ).toHaveLength((statements ?? vulnerabilities).length);
  }
});
