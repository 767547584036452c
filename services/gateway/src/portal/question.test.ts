import { expect, test } from 'vitest';
import { fieldsIn, isWhole, mustAsk, queryOf } from '../../web/lib/question.ts';

test.each([
  ['version=4.17.20&product=+lodash+&utm=x', 'product=lodash&version=4.17.20', true],
  ['product=a&version=1%2Bb&ecosystem=PyPI', 'product=a&version=1%2Bb&ecosystem=pypi', true],
  ['product=pkg:npm/a@1&ecosystem=npm', 'purl=pkg%3Anpm%2Fa%401', true],
  ['purl=pkg:npm/a&version=1', 'purl=pkg%3Anpm%2Fa&version=1', true],
  ['purl=pkg:npm/@scope/a', 'purl=pkg%3Anpm%2F%40scope%2Fa', false],
  ['purl=pkg:deb/a?upstream=b@1', 'purl=pkg%3Adeb%2Fa%3Fupstream%3Db%401', false],
  ['product=lodash&ecosystem=npm', 'product=lodash&ecosystem=npm', false],
  ['version=1', 'product=&version=1', false],
])('the address %s asks %s, and is whole: %s', (address, query, whole) => {
  const fields = fieldsIn(new URLSearchParams(address));
  expect([queryOf(fields), isWhole(fields)]).toEqual([query, whole]);
});

test.each([
  ['asked', '11:59:59', true, 'pressing Check always asks'],
  ['returned', '01:00:00', false, 'coming back shows what was kept'],
  ['returned', undefined, false, 'and bills nothing when that is gone'],
  ['linked', undefined, true, 'a link runs its check'],
  ['linked', '11:50:00', true, 'also when an old answer is kept'],
  ['linked', '11:59:00', false, 'but not twice in a row'],
])('%s, with an answer of %s, asks: %s, since %s', (arrival, time, asks) => {
  expect(mustAsk(arrival, time && `2030-01-01T${time}Z`, Date.parse('2030-01-01T12:00:00Z'))).toBe(asks);
});
