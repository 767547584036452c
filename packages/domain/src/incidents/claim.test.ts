import { expect, test } from 'vitest';
import { applyToClaim } from './claim.ts';
import { readCompromise } from './event.ts';
import { clearedVersions, reinstatedVersions } from './reversals.ts';
import { notifiableVersions, scopeOf } from './scope.ts';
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
  [{ ranges: [{ events: [{ introduced: '1.2.0' }, { limit: '2.0.0' }] }] }, ['>=1.2.0 <2.0.0']],
  ['2.0.0-beta.x', ['2.0.0-beta.x']],
  [{ ranges: [{ introduced: '1.2.0' }, { fixed: '1.2.5' }] }, ['>=1.2.0 <1.2.5']],
  [
    { ranges: [{ type: 'SEMVER', events: [{ introduced: '1.0.0' }, { last_affected: '1.0.2' }] }] },
    ['>=1.0.0 <=1.0.2'],
  ],
  [{ versions: ['1.0.1'], ranges: ['>=1.0.0 <1.1.0', '>=2.0.0'] }, ['1.0.1', '>=2.0.0']],
])('%j is sent as %j', (fields, expected) => {
  expect(notifiableVersions('npm', scopeOf(event(fields))).map(({ version }) => version)).toEqual(expected);
});

/** Each step is a verb and its versions, all under one source and `osv_id`. */
const STEPS = {
  set: [true, {}],
  add: [true, { additive: true }],
  retract: [false, {}],
  feed: [true, { feed_record: { feed: 'osv-npm', key: 'k', hash: 1 } }],
  withdraw: [false, { feed_record: { feed: 'osv-npm', key: 'k', hash: 0 } }],
};
function stepOf(text) {
  const [verb, ...versions] = text.split(' ');
  return [STEPS[verb][0], event({ osv_id: 'X', versions, ...STEPS[verb][1] })];
}
const claimAfter = (history) =>
  history
    .split(', ')
    .reduce((claim, step) => applyToClaim(claim, ...stepOf(step), '2024-01-01T00:00:00.000Z'), undefined);

test.each([
  ['set 1.0.0, add 2.0.0', '1.0.0 2.0.0', ''],
  ['set 1.0.0, set 2.0.0', '2.0.0', '1.0.0'],
  ['set 1.0.0, set 1.5.0, set 2.0.0', '2.0.0', '1.0.0 1.5.0'],
  ['set *, set 2.0.0', '2.0.0', '1.0.0 1.5.0'],
  ['set <2.0.0, retract 1.5.0, set 2.0.0', '2.0.0', '1.0.0'],
  ['set 1.0.0, set 2.0.0, retract 1.0.0', '2.0.0', ''],
  ['set 1.0.0, set 2.0.0, retract 2.0.0', '', '1.0.0'],
  ['set 1.0.0, set 2.0.0, retract *', '', ''],
  ['set 1.0.0, set 2.0.0, set 1.0.0, retract 1.0.0', '', '2.0.0'],
  ['feed *, set 2.0.0', '1.0.0 1.5.0 2.0.0', ''],
  ['feed 1.0.0, set 1.5.0, set 2.0.0', '1.0.0 2.0.0', '1.5.0'],
  ['feed 1.0.0, set 1.0.0, set 2.0.0', '1.0.0 2.0.0', ''],
  ['feed *, retract 1.5.0, set 2.0.0', '1.0.0 2.0.0', ''],
  ['feed *, feed 2.0.0', '2.0.0', ''],
  ['feed 1.0.0, retract 1.0.0, feed 1.0.0 2.0.0', '1.0.0 2.0.0', ''],
  ['feed 1.0.0, set 1.5.0, feed 2.0.0', '1.5.0 2.0.0', ''],
  ['feed 1.0.0, set 1.5.0, withdraw *', '1.5.0', ''],
])('after "%s", "%s" is compromised and "%s" is dropped', (history, compromised, dropped) => {
  const { isCompromised, droppedBy } = compileIncidents('npm', [JSON.parse(JSON.stringify(claimAfter(history)))]);
  expect([
    ALL.filter(isCompromised).join(' '),
    ALL.filter((version) => !isCompromised(version) && droppedBy(version).length > 0).join(' '),
  ]).toEqual([compromised, dropped]);
});

test.each([
  ['set 1.0.0 2.0.0', 'retract 1.0.0 3.0.0', undefined, ['1.0.0']],
  ['set 1.0.0 2.0.0', 'retract *', undefined, ['1.0.0', '2.0.0']],
  ['set 1.0.0 2.0.0', 'retract *', 'set 2.0.0', ['1.0.0']],
  ['set 1.0.0', 'retract 1.0.0', 'set *', []],
  ['set *', 'retract *', undefined, ['*']],
  ['set *', 'retract *', 'feed *', []],
  ['set <2.0.0', 'retract 1.5.0', undefined, ['1.5.0']],
  ['set <2.0.0', 'retract <2.0.0', undefined, ['<2.0.0']],
  ['set 1.0.0, set 2.0.0', 'retract 1.0.0', undefined, ['1.0.0']],
  ['feed 1.0.0', 'withdraw *', undefined, ['1.0.0']],
])('after "%s", "%s" beside another source\'s "%s" clears %j', (history, retraction, other, expected) => {
  const others = other ? [claimAfter(other)] : [];
  const [before, after] = [history, `${history}, ${retraction}`].map((steps) => [claimAfter(steps), ...others]);
  expect(clearedVersions(stepOf(retraction)[1], before, after)).toEqual(expected);
});

test('a cleared version is reinstated by a range that covers it', () => {
  expect(reinstatedVersions(event('<2.0.0'), ['1.5.0', '3.0.0', '*'])).toEqual(['1.5.0']);
});
