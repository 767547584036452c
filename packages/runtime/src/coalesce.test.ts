import { expect, test } from 'vitest';
import { coalesce } from './coalesce.ts';

test('calls that wait together share one run, and one failure stays with its own call', async () => {
  const groups = [];
  const halve = coalesce({ name: 'halve', concurrency: 1, maxGroup: 3 }, async (numbers) => {
    groups.push(numbers);
    return numbers.map((n) => (n % 2 ? new Error(`${n} is odd`) : n / 2));
  });
  const results = await Promise.allSettled([2, 3, 4, 6].map(halve));
  expect(groups).toEqual([[2, 3, 4], [6]]);
  expect(results.map((result) => result.value ?? result.reason.message)).toEqual([1, '3 is odd', 2, 3]);
});

test('a run that fails does not stop later ones', async () => {
  const echo = coalesce({ name: 'echo', concurrency: 1, maxGroup: 1 }, async ([word]) =>
    word === 'bad' ? [] : [word],
  );
  await expect(echo('bad')).rejects.toThrow('0 results for 1');
  expect(await echo('good')).toBe('good');
});

test('groups that hang stop holding up the next once they are overdue', async () => {
  const echo = coalesce({ name: 'echo', concurrency: 2, maxGroup: 1, overdueMs: 20 }, ([word]) =>
    word === 'hangs' ? new Promise(() => {}) : Promise.resolve([word]),
  );
  for (let count = 0; count < 3; count++) void echo('hangs');
  expect(await echo('answered')).toBe('answered');
});
