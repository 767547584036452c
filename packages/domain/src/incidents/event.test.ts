import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readEvent } from './event.ts';
import { otherSpelling } from './spelling.ts';

const CLEAN = { ecosystem: 'npm', package: 'widget', versions: ['1.0.0'], source: 'pipeline' };
const read = (fields, ...more) => readEvent({ ...CLEAN, ...fields }, ...more);
const fieldsOf = ({ warnings }) => warnings.map(({ field }) => field);

test.each([
  [{ ecosystem: ' NPM\r\n', package: '\ufeff widget\u00a0', versions: [' 1.0.0\t'], source: 'pipeline ' }, {}],
  [{ ecosystem: 'Pip' }, { ecosystem: 'pypi' }],
  [{ versions: '1.0.0' }, {}],
  [{ versions: undefined, Version: '= 1.0.0' }, {}],
  [{ versions: ['1.0.0, 1.0.1;1.0.2 || ==1.0.3'] }, { versions: ['1.0.0', '1.0.1', '1.0.2', '1.0.3'] }],
  [{ version: '1.0.1' }, { versions: ['1.0.0', '1.0.1'] }],
  [{ versions: '["1.0.0"]' }, {}],
  [{ versions: "['1.0.0', '>=2.0.0, <2.1.0']" }, { ranges: ['>=2.0.0, <2.1.0'] }],
  [{ versions: ['"1.0.0"', '1.0.1.'] }, { versions: ['1.0.0', '1.0.1'] }],
  [{ versions: ['widget@1.0.0', 'widget==1.0.1'] }, { versions: ['1.0.0', '1.0.1'] }],
  [{ package: '"widget"' }, {}],
  [{ package: 'widget@1.0.0', versions: undefined }, {}],
  [{ package: 'widget 1.0.1' }, { versions: ['1.0.0', '1.0.1'] }],
  [{ package: '%40acme%2Fwidget' }, { package: '@acme/widget' }],
  [{ package: '@acme/ widget@1.0.0', versions: [] }, { package: '@acme/widget' }],
  [{ package: 'pkg:npm/%40acme/widget@1.0.0', versions: null }, { package: '@acme/widget' }],
  [{ ecosystem: 'pypi', package: 'widget[dev] == 1.0.0', versions: [] }, { ecosystem: 'pypi' }],
  [{ package: 'widget>=2.0.0,<2.1.0' }, { ranges: ['>=2.0.0,<2.1.0'] }],
  [{ versions: 'All' }, { versions: ['*'] }],
  [{ versions: ['1.0.0', '>= 2.0.0, < 2.1.0', '3.0.0 - 3.0.5'] }, { ranges: ['>= 2.0.0, < 2.1.0', '>=3.0.0 <=3.0.5'] }],
  [
    { ranges: { Introduced: ' 1.0.0', fixed: '', lastAffected: '1.2.0' } },
    { ranges: [{ introduced: '1.0.0', last_affected: '1.2.0' }] },
  ],
  [
    { ranges: [{ type: 'semver', events: [{ introduced: 0 }, { fixed: '2.0.0' }] }] },
    { ranges: [{ type: 'SEMVER', events: [{ introduced: '0' }, { fixed: '2.0.0' }] }] },
  ],
  [{ advisoryUrl: ' HTTPS://reports.example/1 ' }, { advisory_url: 'HTTPS://reports.example/1' }],
  [
    { id: 7, schema_version: '1', osv_id: null },
    { id: '7', schema_version: 1 },
  ],
  [
    { backfill: 'Yes', additive: 1, provenance: 'FALSE' },
    { backfill: true, additive: true, provenance: false },
  ],
  [
    { observed_at: 1741964940, removed_at: '14 March 2025' },
    { observed_at: '2025-03-14T15:09:00.000Z', removed_at: '2025-03-14T00:00:00.000Z' },
  ],
  [{ description: 'x'.repeat(30_000) }, { description: `${'x'.repeat(19_999)}…` }],
])('case %#: untidy fields are read with no warning', (fields, clean) => {
  expect(read(fields)).toEqual({ event: { ...CLEAN, ...clean }, warnings: [], unread: undefined });
});

test.each([
  ['advisory_url', ''],
  ['advisory_url', 'javascript:alert(1)'],
  ['description', { text: 'nested' }],
  ['malware_type', ['stealer']],
  ['osv_id', '  '],
  ['compromised_at', '01/02/2024'],
  ['time', '0001-01-01T00:00:00Z'],
  ['provenance', 'unknown'],
  ['schema_version', 2],
  ['ranges', ''],
  ['ranges', 'none'],
  ['ranges', 5],
  ['ranges', [{}]],
  ['ranges', [{ type: 'GIT', events: [{ introduced: 'abc123' }] }]],
  ['feed_record', 'mine'],
])('%s: %j is dropped with a warning', (field, value) => {
  const outcome = read({ [field]: value });
  const { ranges = [], ...event } = outcome.event;
  expect([event, ranges, fieldsOf(outcome), outcome.unread]).toEqual([CLEAN, [], [field], undefined]);
});

test.each(['widget, gadget', 'pkg:pypi/widget', 'widget@acme'])(
  'the name %j is kept as it is, with a warning',
  (name) => {
    const outcome = read({ package: name });
    expect([outcome.event.package, fieldsOf(outcome)]).toEqual([name, ['package']]);
  },
);

test('an event with no source is still applied', () => {
  const outcome = read({ source: undefined });
  expect([outcome.event.source, fieldsOf(outcome)]).toEqual(['unknown', ['source']]);
});

test.each([
  [{ versions: ['1.0.0', '^2.0.0'] }, '"^2.0.0" is not a version'],
  [{ versions: ['1.0.0', '2.0.0 to 2.0.5'] }, 'not a version'],
  [{ versions: ['1.0.0', '2.0.0+'] }, 'not a version'],
  [{ versions: ['1.0.0', 'gadget@2.0.0'] }, 'not a version'],
  [{ versions: ['1.0.0', '[2.0.0,3.0.0]'] }, 'not a version'],
  [{ package: 'widget@^2.0.0' }, 'not a version'],
  [{ ranges: ['>=2.0.0 <1.0.0'] }, 'is empty'],
  [{ ranges: [{ introduced: '2.0.0' }, { fixed: '1.0.0' }] }, 'is empty'],
])('of %j the readable version is added, and the rest is reported', (fields, reason) => {
  const { event, unread } = read(fields);
  expect([event.versions, event.ranges ?? [], event.additive, unread]).toEqual([
    ['1.0.0'],
    [],
    true,
    expect.stringContaining(reason),
  ]);
  expect(() => read(fields, 'compromise.retracted')).toThrow(reason);
});

test('a version that is a number with a fraction is reported, since 1.1 may have been 1.10', () => {
  expect(read({ versions: [1.1] })).toMatchObject({
    event: { versions: ['1.1'] },
    unread: expect.stringContaining('zero'),
  });
});

test.each([
  [{ versions: [] }, 'versions must list'],
  [{ versions: ['', 'latest'] }, 'versions must list'],
  [{ versions: ['^1.0.0'] }, 'not a version'],
  [{ versions: [], ranges: [{ introduced: 'soon' }] }, 'not a version'],
  [{ ecosystem: 'nmp' }, 'ecosystem must be'],
  [{ package: ' ' }, 'package must not be empty'],
])('%j is refused', (fields, reason) => expect(() => read(fields)).toThrow(reason));

test("today's date as `time` does not shut out this morning's subscriptions, and an old date does", () => {
  const timeOf = (time) => read({ time }, undefined, new Date('2025-03-14T15:00:00Z')).event.time;
  expect(['2025-03-14', '2025-03-14 08:00', '2025-03-14T08:00:00Z', '2025-03-01'].map(timeOf)).toEqual([
    undefined,
    undefined,
    '2025-03-14T08:00:00Z',
    '2025-03-01T00:00:00.000Z',
  ]);
});

test('no value of an optional field costs the version', () => {
  const names =
    'type schema_version id time source ranges malware_type description advisory_url osv_id additive compromised_at provenance backfill feed_record';
  const optional = fc.dictionary(fc.constantFrom(...names.split(' ')), fc.jsonValue({ stringUnit: 'binary' }));
  fc.assert(
    fc.property(optional, (fields) => read(fields).event.versions.includes('1.0.0')),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['Lodash', '4.17.21', 'lodash'],
  ['Evil-Thing', '*', 'evil-thing'],
  ['jsonstream', '1.3.5', 'JSONStream'],
  ['JSONStream', '1.3.5', undefined],
  ['lodash', '4.17.21', undefined],
  ['LoDash', '*', undefined],
])('npm %s %s also means %s', (name, version, expected) => {
  const npm = {
    popular: new Map([
      ['lodash', 0],
      ['JSONStream', 1],
    ]),
    capitalised: new Map([['jsonstream', 'JSONStream']]),
    exists: () => undefined,
  };
  const { event } = read({ package: name, versions: [version] });
  expect(otherSpelling(event, { subjects: new Map(), registries: { npm } })).toBe(expected);
});
