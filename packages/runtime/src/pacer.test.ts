import { expect, test } from 'vitest';
import { Unavailable } from './errors.ts';
import { pacer } from './pacer.ts';

test('long works take turns, and other work runs between any two slices', async () => {
  const order = [];
  async function work(name) {
    const pace = pacer();
    for (let slice = 0; slice < 2; slice++) {
      await pace.rest();
      order.push(name);
      setImmediate(() => order.push('.'));
    }
  }
  await Promise.all([work('a'), work('b')]);
  expect(order.join('')).toBe('a.b.a.b');
});

test('work that nobody waits for any more ends at its next rest', async () => {
  await expect(pacer(performance.now() - 1).rest()).rejects.toThrow(Unavailable);
});
