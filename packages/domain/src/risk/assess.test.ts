import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { spansOfEvents } from '../ranges/osv-events.ts';
import { pep440 } from '../versions/pep440.ts';
import { findProduct } from '../names/products.ts';
import { assess } from './assess.ts';
import { cveDetails } from './details.ts';
import { buildPackageIndex } from './package-index.ts';
import { buildProductIndex } from './product-index.ts';

const cvss = (vector, version = '3.1', primary = true, score = 5) => ({ version, vector, primary, score });
const OPEN = cvss('AV:N/AC:L/PR:N/C:N/I:N/A:H');
const entry = (id, spans, facts = {}) => ({
  spans,
  facts: { id, source: id.startsWith('CVE') ? 'nvd' : id.split('-')[0].toLowerCase(), ...facts },
});
const [A, B] = ['CVE-2024-0001', 'CVE-2024-0002'];

function check(subject, entries, version, { kev = [], nvd = [], bad = [] } = {}) {
  const signals = {
    nvd: (id) => nvd.find((facts) => facts.id === id),
    exploited: (id) => kev.includes(id),
    epss: () => undefined,
  };
  const index = ['npm', 'pypi'].includes(subject)
    ? buildPackageIndex(subject, entries, signals)
    : buildProductIndex(findProduct(subject), entries, signals);
  const { timeline, segment, note } = index.locate(version);
  if (!timeline) return { note };
  const malware = { compromised: false, isCompromised: (other) => bad.includes(other) };
  const { risk, findings } = assess(timeline, segment, malware);
  return { note, ...risk, cves: cveDetails(findings()) };
}

describe('risk state', () => {
  test.each([
    [{ cvss: OPEN }, 'high', false],
    [{ cvss: cvss('AV:N/AC:L/PR:L') }, 'elevated', true],
    [{ cvss: cvss('AV:A/AC:L/PR:N') }, 'low', false],
    [{ cvss: cvss('AV:N/AC:L/Au:N', '2.0') }, 'high', false],
    [{ cvss: cvss('AV:L/AC:L/PR:L/MAV:N/MPR:N', '4.0') }, 'low', true],
    [{ label: 'critical' }, 'high', null],
    [{ label: 'low' }, 'low', null],
    [{ label: 'moderate' }, 'elevated', null],
    [{}, 'elevated', null],
  ])('%j is %s', (facts, risk_state, authentication_required) => {
    expect(check('npm', [entry('GHSA-a', [{}], facts)], '1.0.0')).toMatchObject({
      risk_state,
      authentication_required,
      cve_ids: [],
      advisory_ids: ['GHSA-a'],
    });
  });

  test('KEV outranks any vector', () => {
    expect(check('a:b', [entry(A, [{ fixed: '2' }], { cvss: cvss('AV:L/PR:H') })], '1', { kev: [A] }).risk_state).toBe(
      'critical',
    );
  });

  test("a record without a vector borrows its CVE's, and the newer CVSS and then the primary score win", () => {
    const own = cvss('AV:L/AC:L/PR:L', '3.1', false, 3);
    const score = (facts, theirs) =>
      check('npm', [entry('GHSA-a', [{}], { aliases: [A], ...facts })], '1.0.0', { nvd: [{ id: A, cvss: theirs }] })
        .cves[0].cvss_score;
    expect([score({}, OPEN), score({ cvss: own }, OPEN), score({ cvss: own }, { ...OPEN, version: '3.0' })]).toEqual([
      5, 5, 3,
    ]);
  });

  test.each([
    [{ cvss: OPEN }, false, 'a denial of service'],
    [{ cvss: OPEN, injection: true }, true, 'an injection weakness'],
    [{ cvss: cvss('AV:N/AC:L/PR:L/C:H/I:H/A:H') }, true, 'total impact'],
    [{ cvss: cvss('AV:L/AC:L/PR:N/C:H/I:H/A:H'), injection: true }, false, 'a local vector'],
  ])('remote code execution, case %#', (facts, expected) => {
    expect(check('a:b', [entry(A, [{ fixed: '2' }], facts)], '1').risk_factors.includes('remote_code_execution')).toBe(
      expected,
    );
  });

  test('confidence rises only with a second source or an agreeing text', () => {
    const ghsa = entry('GHSA-a', [{ fixed: '2.0' }], { aliases: [A] });
    const pysec = entry('PYSEC-1', [{ fixed: '1.5' }], { aliases: ['GHSA-a'] });
    const text = (bound) => ({ nvd: [{ id: A, textBounds: [bound] }] });
    expect(check('pypi', [ghsa, pysec], '1.0')).toMatchObject({ confidence: 0.85, cve_ids: [A], advisory_ids: [] });
    expect(check('pypi', [ghsa, pysec], '1.7', text('3.0')).confidence).toBe(0.5);
    expect(check('pypi', [ghsa, pysec], '1.0', text('2.0.0')).confidence).toBe(0.95);
    expect([check('pypi', [ghsa], '3.0').confidence, check('pypi', [ghsa, pysec], '3.0').confidence]).toEqual([
      0.5, 0.85,
    ]);
  });
});

describe('the version to move to', () => {
  const entries = [
    entry(A, [{ through: '1.4.0' }]),
    entry(B, [
      { from: '1.2.0', fixed: '1.5.0' },
      { from: '1.5.0', fixed: '1.6.0' },
    ]),
    entry('GHSA-c', [{ from: '1.6.0', fixed: '1.7.0' }]),
  ];

  test('clears the matches, and the safe version clears everything', () => {
    expect(check('npm', entries, '1.3.0')).toMatchObject({
      fixed_version: '1.6.0',
      fix_inferred: true,
      safe_version: '1.7.0',
    });
    expect(check('npm', entries, '1.5.5')).toMatchObject({ fixed_version: '1.6.0', fix_inferred: false });
  });

  test('is never malware', () => {
    expect(check('npm', entries, '1.3.0', { bad: ['1.6.0', '1.7.0'] })).toMatchObject({
      fixed_version: null,
      patch_available: false,
    });
  });

  test.each([
    ['npm', (n) => `1.${n >> 1}.0${n % 2 ? '' : '-rc.1'}`],
    ['pypi', (n) => `1.${n >> 1}${n % 2 ? '' : 'rc1'}`],
    ['a:b', (n) => `1.${n >> 1}p${(n % 2) + 1}`],
  ])('%s: matches and fixes agree with a plain reading of the ranges (seeded)', (subject, version) => {
    const range = fc.record({
      low: fc.nat(20),
      length: fc.integer({ min: 1, max: 8 }),
      end: fc.constantFrom('fixed', 'through', 'open'),
    });
    const covers = (ranges, n) =>
      ranges.some(
        ({ low, length, end }) => n >= low && (end === 'open' || n < low + length + (end === 'through' ? 1 : 0)),
      );
    const toSpan = ({ low, length, end }) => ({
      from: version(low),
      ...(end === 'open' ? {} : { [end]: version(low + length) }),
    });
    const property = fc.property(
      fc.array(fc.array(range, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 5 }),
      fc.nat(28),
      (given, asked) => {
        // A range with no end stops at its record's next fix.
        const closed = (range, all) => {
          const ends = all.filter(({ end }) => end === 'fixed').map(({ low, length }) => low + length);
          const next = Math.min(...ends.filter((n) => n > range.low));
          return range.end === 'open' && next < Infinity
            ? { low: range.low, length: next - range.low, end: 'fixed' }
            : range;
        };
        const advisories = given.map((ranges) => ranges.map((range) => closed(range, ranges)));
        const id = (at) => `CVE-2024-100${at}`;
        const result = check(
          subject,
          given.map((ranges, at) => entry(id(at), ranges.map(toSpan))),
          version(asked),
        );
        const matching = advisories.filter((ranges) => covers(ranges, asked));
        const fixes = advisories
          .flat()
          .filter(({ end }) => end === 'fixed')
          .map(({ low, length }) => low + length)
          .sort((a, b) => a - b);
        const expected =
          matching.length > 0
            ? fixes.find((n) => n > asked && !matching.some((ranges) => covers(ranges, n)))
            : undefined;
        expect(result.cve_ids).toEqual(matching.map((ranges) => id(advisories.indexOf(ranges))));
        expect(result.fixed_version).toBe(expected === undefined ? null : version(expected));
      },
    );
    fc.assert(property, { seed: 2, numRuns: 1000 });
  });
});

describe('entries that name no version', () => {
  const versioned = entry(B, [{ fixed: '1.0' }]);
  test("match when they are a package's only ones", () => {
    expect(check('pypi', [entry('PYSEC-1', [{ unversioned: '*' }])], '2.0').advisory_ids).toEqual(['PYSEC-1']);
  });

  test.each([
    ['match when the product has nothing else', [entry(A, [{ unversioned: '-' }])], [], [A], []],
    ['are ignored beside versioned ones', [entry(A, [{ unversioned: '*' }, { fixed: '1.0' }])], [A], [], []],
    ['match as a * in KEV', [entry(A, [{ unversioned: '*' }]), versioned], [A], [A], []],
    ['are unconfirmed as a - in KEV', [entry(A, [{ unversioned: '-' }]), versioned], [A], [], [A]],
    ['are unconfirmed otherwise', [entry(A, [{ unversioned: '*' }]), versioned], [], [], [A]],
    ['include bounds that cannot be compared', [entry(A, [{ fixed: 'r22' }]), versioned], [], [], [A]],
  ])('%s', (_, entries, kev, cve_ids, unconfirmed_cve_ids) => {
    expect(check('a:b', entries, '2.0', { kev })).toMatchObject({ cve_ids, unconfirmed_cve_ids });
  });
});

test.each([
  ['a:b', { through: '1.0.1' }, '1.0.1a', false, 'an inclusive bound takes in no letter release'],
  ['a:b', { exact: '7.7' }, '7.7p1', true, 'an update of * is any update'],
  ['a:b', { exact: '7.7', update: '-' }, '7.7p1', false, 'an update of - is none'],
  ['a:b', { through: '7.2', update: 'p2' }, '7.2p3', false, 'the update belongs to the upper bound'],
  ['a:b', { fixed: '7.0.8-12' }, '7.0.8-13', false, 'a dash number is upstream where entries have one'],
  ['a:b', { exact: '9.2', update: 'p1' }, '1:9.2p1-2+deb12u3', true, "a distribution's epoch and revision go"],
  ['a:b', { exact: '1.2.3', update: '-' }, '1.2.3-r4', true, "as does Alpine's"],
  ['xz', { exact: '5.6.1' }, '5.6.1+really5.4.5-1', false, 'Debian rolls back with +really'],
  ['gitlab', { fixed: '16.1', edition: 'enterprise' }, '16.0.0-ce', false, 'a named edition rules the other out'],
  ['gitlab', { fixed: '16.1', edition: 'enterprise' }, '16.0.0', true, 'an unnamed one may be either'],
  ['openjdk', { exact: '1.8.0', update: 'update292' }, '8u292', true, 'Java has three spellings'],
  ['pypi', { through: '2.0.1' }, '2.0.1+cpu', true, 'a local build has the flaws of its release'],
  ['pypi', { exact: '2004d' }, '2004d', true, 'a listed version from before PEP 440 equals itself'],
])('%s %j and %s: %s, as %s', (subject, span, version, affected) => {
  expect(check(subject, [entry(A, [span])], version).cve_ids).toEqual(affected ? [A] : []);
});

test('a version in another form than the entries is not recognised, and the note shows the form', () => {
  const named = [1, 2, 3, 4, 5].map((n) =>
    entry(`CVE-2021-100${n}`, [{ exact: '2013', update: 'cumulative_update_21' }]),
  );
  const entries = [...named, entry(A, [{ fixed: '15.2.100' }])];
  expect(check('a:b', entries, '15.1.2507.6')).toEqual({ note: expect.stringContaining('2013-cumulative_update_21') });
  expect(check('a:b', entries, '2013 CU21').cve_ids).toHaveLength(5);
});

test('Bitnami decides only where NVD has no configuration', () => {
  const bitnami = entry('BIT-x', [{ fixed: '9.0' }], { source: 'bitnami', aliases: [A] });
  const nvd = entry(A, [{ fixed: '2.0' }], { configured: true });
  expect(check('redis', [bitnami], '5.0').cve_ids).toEqual([A]);
  expect(check('redis', [bitnami, nvd], '5.0').cve_ids).toEqual([]);
  expect(check('redis', [bitnami], '5.0', { nvd: [nvd.facts] }).cve_ids).toEqual([]);
  expect(check('redis', [bitnami], '5.0', { nvd: [{ id: A, rejected: true }] }).cve_ids).toEqual([]);
  expect(check('redis', [bitnami, nvd], '1.0')).toMatchObject({ confidence: 0.85, fixed_version: '2.0' });
});

test('OSV events out of order are sorted before they are paired', () => {
  const events = [{ introduced: '3.0' }, { introduced: '0' }, { fixed: '3.1' }, { fixed: '2.2' }];
  expect(spansOfEvents(events, pep440)).toEqual([{ fixed: '2.2' }, { from: '3.0', fixed: '3.1' }]);
});

test('a range that was converted from exact CPEs names those versions and leaves the others unconfirmed', () => {
  const entries = [
    entry('PYSEC-1', spansOfEvents([{ introduced: '0' }, { last_affected: '2.9.0-NA' }], pep440), { aliases: [A] }),
  ];
  expect(check('pypi', entries, '2.9.0')).toMatchObject({ cve_ids: [A], unconfirmed_cve_ids: [] });
  expect(check('pypi', entries, '1.0')).toMatchObject({ cve_ids: [], unconfirmed_cve_ids: [A] });
});
