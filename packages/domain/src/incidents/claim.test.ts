import { expect, test } from 'vitest';
import { applyToClaim, notifiableVersions } from './claim.ts';
import { readCompromise } from './event.ts';
import { compileIncidents } from './supply-chain.ts';

const event = (fields) =>
  readCompromise({
    ecosystem: 'npm',
    package: 'a',
    source: 's',
    ...(typeof fields === 'string' ? { versions: fields.split(' ') } : fields),
  });
const ALL = ['1.0.0', '1.5.0', '2.0.0', '0.0.1-security'];

test.each([
  [
    'confirmations without an id add up',
    [
      [true, '1.0.0'],
      [true, '2.0.0'],
    ],
    ['1.0.0', '2.0.0'],
  ],
  [
    'one with an id replaces',
    [
      [true, { versions: ['*'], osv_id: 'X' }],
      [true, { versions: ['2.0.0'], osv_id: 'X' }],
    ],
    ['2.0.0'],
  ],
  ['every version spares the placeholder', [[true, '*']], ['1.0.0', '1.5.0', '2.0.0']],
  ['a list never narrows every version', [[true, '* 1.0.0']], ['1.0.0', '1.5.0', '2.0.0']],
  ['a bounded range does', [[true, { versions: ['*'], ranges: ['>=1.0.0 <1.2.0'] }]], ['1.0.0']],
  [
    'a retraction cuts into a range',
    [
      [true, { ranges: [{ introduced: '1.0.0', fixed: '2.0.0' }] }],
      [false, '1.5.0'],
    ],
    ['1.0.0'],
  ],
  [
    'a later confirmation undoes it',
    [
      [true, '*'],
      [false, '1.5.0 2.0.0'],
      [true, '1.5.0'],
    ],
    ['1.0.0', '1.5.0'],
  ],
  [
    'a retracted range takes the listed versions in it',
    [
      [true, '1.0.0 2.0.0'],
      [false, { ranges: ['<2.0.0'] }],
    ],
    ['2.0.0'],
  ],
  [
    'retracting * takes all',
    [
      [true, '1.0.0'],
      [false, '*'],
    ],
    [],
  ],
])('%s', (_, history, expected) => {
  const claim = history.reduce(
    (state, [confirmed, fields]) => applyToClaim(state, confirmed, event(fields), '2024-01-01T00:00:00.000Z'),
    undefined,
  );
  expect(ALL.filter(compileIncidents('npm', [claim]).isCompromised)).toEqual(expected);
});

test.each([
  ['1.0.0 v1.0.0 0.0.1-security', ['v1.0.0']],
  ['* 1.0.0', ['*']],
  ['2.0.0-beta.x', ['2.0.0-beta.x']],
  [{ ranges: [{ introduced: '1.2.0' }, { fixed: '1.2.5' }] }, ['>=1.2.0 <1.2.5']],
  [
    { ranges: [{ type: 'SEMVER', events: [{ introduced: '1.0.0' }, { last_affected: '1.0.2' }] }] },
    ['>=1.0.0 <=1.0.2'],
  ],
  [{ versions: ['1.0.1'], ranges: ['>=1.0.0 <1.1.0', '>=2.0.0'] }, ['1.0.1', '>=2.0.0']],
])('%j is sent as %j', (fields, expected) => {
  expect(notifiableVersions(event(fields)).map(({ version }) => version)).toEqual(expected);
});

test.each([
  [{ versions: [] }, 'versions must list'],
  ['^1.0.0', 'not a version'],
  [{ versions: ['1.0.0, 1.0.1'] }, 'not a version'],
  [{ ranges: ['>=2.0.0 <1.0.0'] }, 'is empty'],
  [{ ranges: [{ introduced: 'soon' }] }, 'not a version'],
  [{ ranges: [{}] }, 'ranges[0]'],
  [{ versions: ['1'], advisory_url: 'javascript:alert(1)' }, 'advisory_url'],
  [{ versions: ['1'], schema_version: 2 }, 'schema_version'],
])('%j is refused', (fields, reason) => expect(() => event(fields)).toThrow(reason));
