import { readFileSync } from 'node:fs';
import { compare as comparePep440, valid as validPep440 } from '@renovatebot/pep440';
import fc from 'fast-check';
import nodeSemver from 'semver';
import { describe, expect, test } from 'vitest';
import { sharedPath } from '../../../testing/src/paths.ts';
import { compareKeys } from './key.ts';
import { pep440 } from './pep440.ts';
import { productScheme } from './product.ts';
import { semver } from './semver.ts';

const product = productScheme();
const SCHEMES = { semver, pep440, product };
const compare = (scheme, a, b) => compareKeys(scheme.bound(a), scheme.bound(b));

test.each([
  ['semver', '1.9.0', '1.10.0', 'segments are numbers'],
  ['semver', '14.1.1-canary.0', '14.1.1', 'a pre-release precedes its release'],
  ['semver', '1.0.0-rc.2', '1.0.0-rc.10', 'numeric identifiers are numbers'],
  ['semver', '1.0.0-9', '1.0.0-a', 'numbers precede words'],
  ['pep440', '4.2.dev7', '4.2a1', 'a dev build precedes the alphas'],
  ['pep440', '22.10.0rc1', '22.10.0', 'a candidate precedes its release'],
  ['pep440', '4.2', '4.2.post1', 'a post-release follows it'],
  ['pep440', '2031.4', '1!0.1', 'an epoch outranks the rest'],
  ['product', '2.0-beta9', '2.0-rc1', 'stages are ordered'],
  ['product', '2.0-beta9', '2.0-beta10', 'their numbers too'],
  ['product', '9.0.0.M1', '9.0.0-rc1', 'a milestone precedes a candidate'],
  ['product', '2.0-rc1', '2.0', 'a candidate precedes its release'],
  ['product', '9.3', '9.3p1', 'a patch level follows it'],
  ['product', '9.3p2', '9.3.1', 'and precedes the next number'],
  ['product', '1.0.2', '1.0.2a', 'a lone letter is no alpha'],
  ['product', '1.0.2z', '1.0.2za', 'letters go on after z'],
])('%s: %s < %s, as %s', (name, older, newer) => {
  expect(compare(SCHEMES[name], older, newer)).toBe(-1);
});

test.each([
  ['semver', ' v1.2.3 ', '1.2.3+build'],
  ['pep440', '1.0', '1.0.0'],
  ['pep440', '1.0-1', '1.0.post1'],
  ['product', '9.0.0.M1', '9.0.0-milestone1'],
  ['product', '5.3.0.RELEASE', '5.3'],
  ['product', '1.1.1k-fips', '1.1.1K'],
  ['product', '2013 CU21', '2013-cumulative_update_21'],
])('%s: %s is %s', (name, a, b) => {
  expect(SCHEMES[name].parse(a)).toEqual(expect.any(String));
  expect(SCHEMES[name].parse(a)).toBe(SCHEMES[name].parse(b));
});

test.each(['latest', '^1.2.3', '~1.2', '>=1.0.0', '1.x', '1.2.*', '*', '1.0.0 - 2.0.0', '3f9a1bc0de'])(
  '%s is no version',
  (text) => {
    expect(Object.values(SCHEMES).map((scheme) => scheme.parse(text))).toEqual([null, null, null]);
  },
);

describe('seeded properties', () => {
  const number = fc.constantFrom(0, 1, 2, 9, 10, 11, 100);
  const join = (...parts) => fc.tuple(...parts).map((values) => values.join(''));
  const maybe = (part) => fc.oneof(fc.constant(''), part);
  const word = (...words) => fc.constantFrom(...words);
  const dotted = (minLength, maxLength, part = number) =>
    fc.array(part, { minLength, maxLength }).map((parts) => parts.join('.'));
  const VERSIONS = {
    semver: join(dotted(3, 3), maybe(join(word('-'), dotted(1, 3, fc.oneof(number, word('a', 'a-b', 'rc', 'B')))))),
    pep440: join(
      maybe(word('1!')),
      dotted(1, 3),
      ...[word('a', 'b', 'rc'), word('.post'), word('.dev'), word('+', '+a.')].map((tag) => maybe(join(tag, number))),
    ),
    product: join(
      dotted(1, 4),
      maybe(word('a', 'z', 'za')),
      maybe(join(word('-beta', 'rc', '.M', 'p', '-', '_update'), number)),
    ),
  };
  const run = (property) => fc.assert(property, { seed: 1, numRuns: 3000 });

  test.each(Object.keys(SCHEMES))('%s is a total order', (name) => {
    const order = (a, b) => compare(SCHEMES[name], a, b);
    run(
      fc.property(VERSIONS[name], VERSIONS[name], VERSIONS[name], (a, b, c) => {
        expect(SCHEMES[name].parse(a)).not.toBeNull();
        expect(order(a, a)).toBe(0);
        expect(order(a, b) + order(b, a)).toBe(0);
        if (order(a, b) <= 0 && order(b, c) <= 0) expect(order(a, c)).toBeLessThanOrEqual(0);
      }),
    );
  });

  test("SemVer agrees with npm's own library", () => {
    run(fc.property(VERSIONS.semver, VERSIONS.semver, (a, b) => compare(semver, a, b) === nodeSemver.compare(a, b)));
  });

  test('PEP 440 agrees with an independent library on public versions', () => {
    const published = VERSIONS.pep440.map((version) => version.split('+')[0]);
    run(fc.property(published, published, (a, b) => compare(pep440, a, b) === Math.sign(comparePep440(a, b))));
  });
});

describe.skipIf(!sharedPath('vectors'))('public vectors', () => {
  const read = (path) => readFileSync(sharedPath(`vectors/${path}`), 'utf8');
  const comparisons = (...files) =>
    files
      .flatMap((file) => read(`version-order/${file}.txt`).split('\n'))
      .filter((line) => line.trim() && !/^(#|\/\/)/.test(line))
      .map((line) => line.split(' '));
  const wrong = (scheme, rows) => rows.filter(([a, sign, b]) => compare(scheme, a, b) !== '<=>'.indexOf(sign) - 1);

  test('PyPI', () => {
    const valid = comparisons('pypi-versions', 'pypi-versions-generated').filter(([a, , b]) =>
      [a, b].every((version) => validPep440(version)),
    );
    expect(valid.length).toBeGreaterThan(12_000);
    expect(valid.filter(([a, , b]) => !pep440.parse(a) || !pep440.parse(b))).toEqual([]);
    expect(wrong(pep440, valid)).toEqual([]);
  });

  test('SemVer', () => {
    expect(comparisons('semver-versions')).toHaveLength(86);
    expect(wrong(semver, comparisons('semver-versions'))).toEqual([]);
  });

  test('OpenSSL', () => {
    const { tests } = JSON.parse(read('vers/openssl_version_cmp_test.json'));
    expect(tests).toHaveLength(44);
    for (const { test_type, input, expected_output } of tests) {
      const order = (a, b) => compare(product, a, b);
      expect(test_type === 'equality' ? order(...input.versions) === 0 : input.versions.toSorted(order)).toEqual(
        expected_output,
      );
    }
  });
});
