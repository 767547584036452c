import { COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED } from '@assay/contracts';
import { expect, test } from 'vitest';
import { claimDecider, toCommand } from './decider.ts';

const EVENT = { id: 'e1', source: 'test', ecosystem: 'pypi', package: 'Acme_Widget', versions: ['1.0'] };
const commandFor = (fields, received) =>
  toCommand({ event: { ...EVENT, ...fields }, subject: COMPROMISE_CONFIRMED, brokerId: 'b1', ...received });

test.each([
  ['the same event again', {}, {}, { brokerId: 'b2' }, 0],
  ['the same event under another spelling', {}, { package: 'acme-widget' }, {}, 0],
  ['the same id for another version', {}, { versions: ['2.0'] }, {}, 1],
  ['a retraction under the same id', {}, {}, { subject: COMPROMISE_RETRACTED }, 1],
  ['a message without an id, delivered twice', { id: undefined }, { id: undefined }, {}, 0],
  ['a message without an id, published twice', { id: undefined }, { id: undefined }, { brokerId: 'b2' }, 1],
])('%s', (_, first, second, received, recorded) => {
  const { eventId, command } = commandFor(first);
  const state = claimDecider.evolve(claimDecider.initial, command.event, { id: eventId });
  expect(claimDecider.decide(state, commandFor(second, received).command).events).toHaveLength(recorded);
});
