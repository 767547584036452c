import { expect, test } from 'vitest';
import { Unavailable } from './errors.ts';
import { pacer } from './pacer.ts';

test('long works take turns, one slice in each turn of the event loop', async () => {
  const slices = [];
  let turn = 0;
  const count = () => ++turn < 20 && setImmediate(count);
  async function work(name) {
    const pace = pacer();
    for (let slice = 0; slice < 2; slice++) slices.push(await pace.rest().then(() => ({ name, turn })));
  }
  count();
  await Promise.all([work('a'), work('b')]);
  expect(slices.map(({ name }) => name).join('')).toBe('abab');
  expect(new Set(slices.map((slice) => slice.turn)).size).toBe(4);
});

test('work that nobody waits for any more ends at its next rest', async () => {
  await expect(pacer(performance.now() - 1).rest()).rejects.toThrow(Unavailable);
});
