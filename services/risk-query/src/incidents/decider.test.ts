import { COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED } from '@assay/contracts';
import { expect, test } from 'vitest';
import { claimDecider, idOf, toCommand } from './decider.ts';

const EVENT = { id: 'e1', source: 'test', ecosystem: 'pypi', package: 'Acme_Widget', versions: ['1.0'] };

/** Whether each message is recorded. A message is its place in the stream, its subject and its fields. */
function recorded(messages) {
  let state = claimDecider.initial;
  const ids = new Set();
  return messages.map(([place, subject, fields]) => {
    const received = { event: { ...EVENT, ...fields }, subject, brokerId: `b${place}`, brokerTimeUs: place };
    const { command } = toCommand(received);
    const [event] = claimDecider.decide(state, command).events;
    if (!event) return false;
    const id = idOf(state, command);
    expect(ids).not.toContain(id);
    ids.add(id);
    state = claimDecider.evolve(state, event, { id });
    return true;
  });
}

test.each([
  ['the same event again', {}, {}, 2, false],
  ['the same event under another spelling', {}, { package: 'acme-widget' }, 2, false],
  ['the same id for another version', {}, { versions: ['2.0'] }, 2, true],
  ['the same event, corrected to be additive', {}, { additive: true }, 2, true],
  ['a message without an id, delivered twice', { id: undefined }, { id: undefined }, 1, false],
  ['a message without an id, published twice', { id: undefined }, { id: undefined }, 2, true],
])('%s', (_, first, second, place, expected) => {
  const messages = [
    [1, COMPROMISE_CONFIRMED, first],
    [place, COMPROMISE_CONFIRMED, second],
  ];
  expect(recorded(messages)).toEqual([true, expected]);
});

// Each message is + or -, its id, and its place in the stream. Those in brackets are ignored.
test.each([
  ['confirm, retract and confirm under one id', '+a1 -a2 +a3 (+a4) -a5 +a6'],
  ['a late copy of a retraction', '+a1 -b2 +c3 (-b4)'],
  ['a history that is published twice', '+a1 -b2 +c3 +a4 -b5 +c6'],
  ['a batch that is delivered twice', '+a1 (+a2) -a3 (+a1) (+a2) (-a3)'],
  ['a longer one', '+a1 -a2 +a3 -a4 (+a1) (-a2) (+a3) (-a4)'],
])('%s: %s', (_, history) => {
  const steps = [...history.matchAll(/(\(?)([+-])(\w)(\d)/g)];
  const subjectOf = (sign) => (sign === '+' ? COMPROMISE_CONFIRMED : COMPROMISE_RETRACTED);
  expect(recorded(steps.map(([, , sign, id, place]) => [Number(place), subjectOf(sign), { id }]))).toEqual(
    steps.map(([, ignored]) => !ignored),
  );
});
