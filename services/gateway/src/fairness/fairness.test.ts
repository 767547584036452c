import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { Allowance } from '../http/allowance.ts';
import { Budget } from './budget.ts';
import { Overloaded } from './overloaded.ts';
import { turns } from './turns.ts';

describe('a budget', () => {
  function takeAll(budget, account) {
    let taken = 0;
    while (taken < 10_000 && budget.take(account, 1)) taken++;
    return taken;
  }

  test('gives a lone account everything, and those that come later their share all the same', () => {
    const budget = new Budget(1024);
    expect(['a', 'b', 'c', 'd'].map((account) => takeAll(budget, account))).toEqual([1024, 512, 256, 128]);
    expect(budget.take('quiet', 1)).toBe(true);
  });

  test('evens out between greedy accounts as their requests end', () => {
    const budget = new Budget(120);
    const accounts = ['a', 'b', 'c'];
    for (let round = 0; round < 200; round++) {
      for (const account of accounts) {
        if (round > 0) budget.giveBack(account, 1);
        takeAll(budget, account);
      }
    }
    expect(accounts.map(budget.heldBy)).toEqual([40, 40, 40]);
  });

  test('never hands out twice its capacity, and is whole again when all is back (seeded)', () => {
    const asks = fc.array(fc.tuple(fc.nat(30).map(String), fc.integer({ min: 1, max: 100 })), {
      maxLength: 200,
      size: 'max',
    });
    const property = fc.property(asks, (wanted) => {
      const budget = new Budget(100);
      const granted = wanted.filter((ask) => budget.take(...ask));
      expect(budget.total).toBeLessThan(200);
      for (const ask of granted) budget.giveBack(...ask);
      expect(takeAll(budget, 'next')).toBe(100);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('turns', () => {
  function scene() {
    const clock = { ms: 0 };
    const queue = turns({ alone: 300, shared: 100, restMs: 20 }, () => clock.ms);
    const running = new Map();
    const run = (name, checks = 100, patienceMs = Infinity) =>
      queue.run(name[0], checks, patienceMs, () => new Promise((end) => running.set(name, end)));
    async function end(name) {
      running.get(name)();
      running.delete(name);
      await new Promise(setImmediate);
    }
    return { clock, queue, run, end, running: () => [...running.keys()] };
  }

  test("a lone account runs several at once, and another account's work does not wait for its queue", async () => {
    const { run, end, running } = scene();
    for (const name of ['a1', 'a2', 'a3', 'a4', 'a5']) void run(name);
    void run('b1', 5000);
    expect(running()).toEqual(['a1', 'a2', 'a3', 'b1']);
    for (const name of ['a1', 'a2', 'a3']) await end(name);
    expect(running()).toEqual(['b1', 'a4']);
  });

  test('an account is alone again ten seconds after another has called', () => {
    const { clock, queue, run, running } = scene();
    for (const account of ['b', 'a']) queue.noteCaller(account);
    void run('a1');
    clock.ms = 10_001;
    void run('a2');
    queue.noteCaller('b');
    void run('a3');
    expect(running()).toEqual(['a1', 'a2']);
  });

  test('an account with a queue rests between its turns, but only beside another', async () => {
    const { clock, queue, run, end, running } = scene();
    for (const name of ['a1', 'a2', 'a3']) void run(name, 300);
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    clock.ms += 500;
    await end('a1');
    expect(running()).toEqual(['a2']);
    for (const account of ['a', 'b']) queue.noteCaller(account);
    clock.ms += 500;
    await end('a2');
    expect(running()).toEqual([]);
    await vi.advanceTimersByTimeAsync(20).finally(vi.useRealTimers);
    expect(running()).toEqual(['a3']);
  });

  test('work whose turn does not come is refused and never run', async () => {
    const { run, end, running } = scene();
    void run('a1', 300);
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    const late = run('a2', 100, 5000);
    void run('a3');
    vi.runAllTimers().useRealTimers();
    await expect(late).rejects.toThrow(Overloaded);
    await end('a1');
    expect(running()).toEqual(['a3']);
  });
});

test.each([
  ['at the least speed', 1000, Infinity, 100],
  ['at half of it', 500, Infinity, 20],
  ['at a trickle', 1, Infinity, 11],
  ['fast, but for longer than the deadline', 1e6, 60_000, 60],
])('a client that moves bytes %s', (_, bytesPerSecond, totalMs, seconds) => {
  const allowance = new Allowance({ stallMs: 10_000, minBytesPerSecond: 1000 }, totalMs);
  allowance.moved(1e9, 0);
  let waited = 0;
  for (; waited < 100 && allowance.leftMs > 0; waited++) allowance.moved(bytesPerSecond, 1000);
  expect(waited).toBe(seconds);
});
