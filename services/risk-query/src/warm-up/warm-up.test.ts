import { expect, test } from 'vitest';
import { untilWarmOrAlone } from './warm-up.ts';

const never = new Promise(() => {});

test('a cold replica takes checks as soon as no other answers', async () => {
  let asked = 0;
  const bus = { request: () => (++asked < 2 ? Promise.resolve() : Promise.reject(new Error('not running'))) };
  await untilWarmOrAlone(bus, never);
  expect(asked).toBe(2);
});

test('beside another replica it takes none until it is warm', async () => {
  const steps = [];
  let finish;
  const warming = new Promise((resolve) => (finish = resolve)).then(() => steps.push('warm'));
  const bus = { request: async () => steps.push('asked') === 2 && setImmediate(finish) };
  await untilWarmOrAlone(bus, warming);
  expect(steps).toEqual(['asked', 'asked', 'warm']);
});
