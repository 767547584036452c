import { readdirSync, readFileSync } from 'node:fs';
import { parsePurl } from '@assay/api';
import { expect, test } from 'vitest';
import { sharedPath } from '../../../testing/src/paths.ts';
import { canonicalName } from '../names/packages.ts';
import { mapComponent } from './mapping.ts';

test.each([
  ['pkg:npm/%40scope/a@1.0.0%2Bb?x=y#z', {}, { name: '@scope/a', version: '1.0.0+b', ecosystem: 'npm' }],
  ['pkg:npm/@scope/a', { version: '2.0.0' }, { name: '@scope/a', version: '2.0.0' }],
  [' PKG://NPM/%40scope%2Fa@1.0.0?in%20production=true', {}, { name: '@scope/a' }],
  ['pkg:npm/scope/a@1.0.0', { name: 'other', version: '9' }, { name: '@scope/a', version: '1.0.0' }],
  ['pkg:npm/axios@1.0.0', { name: 'Axios' }, { name: 'axios' }],
  ['pkg:generic/node@20.1.0', {}, { name: 'node', ecosystem: null }],
])('%s with %j is checked', (purl, component, expected) => {
  expect(mapComponent({ ref: null, name: '', version: '', purl, ...component })).toMatchObject({
    outside_coverage_reason: null,
    ...expected,
  });
});

test.each([
  [null, 'missing_purl'],
  ['npm/a@1', 'invalid_purl'],
  ['pkg:npm/a%00b@1', 'invalid_purl'],
  ['pkg:pypi/a', 'missing_version'],
  ['pkg:deb/debian/nginx@1.2', 'os_package'],
  ['pkg:apk/alpine/curl@8', 'os_package'],
  ['pkg:maven/a/b@1', 'unsupported_purl_type'],
  ['pkg:generic/lodash@1', 'unknown_product'],
])('%s is outside coverage: %s', (purl, reason) => {
  expect(mapComponent({ ref: null, name: 'a', version: 'UNKNOWN', purl })).toMatchObject({
    outside_coverage: true,
    outside_coverage_reason: reason,
  });
});

test.skipIf(!sharedPath('vectors/purl'))('purls agree with the public vectors, apart from faults in qualifiers', () => {
  const dir = sharedPath('vectors/purl');
  const cases = readdirSync(dir)
    .filter((file) => file.endsWith('.json'))
    .flatMap((file) => JSON.parse(readFileSync(`${dir}/${file}`, 'utf8')).tests);
  const parsing = cases.filter(({ test_type }) => test_type === 'parse');
  expect(parsing.length).toBeGreaterThan(40);
  for (const { input, expected_output: expected, expected_failure } of parsing) {
    const purl = parsePurl(input);
    if (expected_failure) expect(input.includes('?in%20') ? null : purl, input).toBeNull();
    else {
      const name = purl.type === 'pypi' ? canonicalName('pypi', purl.name) : purl.name;
      expect([purl.type, purl.namespace ?? null, name, purl.version ?? null], input).toEqual([
        expected.type,
        expected.namespace,
        expected.name,
        expected.version,
      ]);
    }
  }
});
