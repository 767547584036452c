import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { periodAt } from './period.ts';
import { admit } from './quota.ts';
import { settle } from './reservation.ts';
import { charges } from './tiers.ts';

const day = (ms) => new Date(ms).toISOString().slice(0, 10);

describe('periods', () => {
  test.each([
    ['2025-01-29', '2025-03-01', '2025-02-28', '2025-03-29', 'the 29th in a common year'],
    ['2024-01-29', '2024-03-01', '2024-02-29', '2024-03-29', 'the 29th in a leap year'],
    ['2024-01-30', '2024-02-29', '2024-02-29', '2024-03-30', 'the 30th in a leap year'],
    ['2025-01-31', '2025-02-27', '2025-01-31', '2025-02-28', 'the 31st before a short month ends'],
    ['2025-01-31', '2025-03-30', '2025-02-28', '2025-03-31', 'the 31st comes back'],
    ['2025-01-31', '2025-05-01', '2025-04-30', '2025-05-31', 'the 31st after a month of 30'],
    ['2024-02-29', '2025-03-15', '2025-02-28', '2025-03-29', 'an account made on a leap day'],
    ['2025-06-15', '2026-01-03', '2025-12-15', '2026-01-15', 'across a new year'],
    ['2025-06-15', '2025-07-14T23:59:59.999Z', '2025-06-15', '2025-07-15', 'the last instant'],
    ['2025-06-15T18:00Z', '2025-07-15', '2025-07-15', '2025-08-15', 'a call at the boundary'],
  ])('made %s, on %s: %s to %s (%s)', (made, now, start, end) => {
    const { startMs, endMs } = periodAt(new Date(made), Date.parse(now));
    expect([day(startMs), day(endMs)]).toEqual([start, end]);
  });

  test('leave no gap and no overlap (seeded)', () => {
    const instant = fc.integer({ min: Date.UTC(2020, 0), max: Date.UTC(2110, 0) });
    const property = fc.property(instant, instant, (made, now) => {
      const { startMs, endMs } = periodAt(new Date(made), now);
      return startMs <= now && now < endMs && periodAt(new Date(made), endMs).startMs === endMs;
    });
    fc.assert(property, { seed: 4, numRuns: 3000 });
  });
});

describe('admission', () => {
  const createdAt = new Date('2025-01-10');
  const [START, END] = [Date.parse('2025-03-10'), Date.parse('2025-04-10')];
  const ask = (tier, taken, requests, nowMs, recentMs = []) =>
    admit({ tier, createdAt }, { periodStartMs: START, taken, recentMs }, requests, nowMs);

  test('refuses a request whole, and admits a smaller one behind it', () => {
    expect(ask('solo', 9970, [31, 30, 1], END - 1500).slots).toEqual([
      { refused: 'quota', remaining: 30, retry_after_s: 2 },
      { remaining: 0 },
      { refused: 'quota', remaining: 0, retry_after_s: 2 },
    ]);
  });

  test('starts afresh at the boundary, and a slow clock cannot go back', () => {
    const { meter, slots } = ask('solo', 10_000, [1], END);
    expect(slots).toEqual([{ remaining: 9999 }]);
    expect(admit({ tier: 'solo', createdAt }, meter, [1], END - 50).meter).toMatchObject({
      periodStartMs: END,
      taken: 2,
    });
  });

  test('a tier change in mid-period keeps the count and moves the cap', () => {
    expect(['free', 'solo', 'platform'].map((tier) => ask(tier, 5000, [1], START).slots[0])).toMatchObject([
      { refused: 'quota', remaining: 0 },
      { remaining: 4999 },
      { remaining: null },
    ]);
  });

  test('Free has 60 requests in any 60 seconds, however many calls each needs', () => {
    const recent = Array.from({ length: 59 }, (_, n) => START + n * 500);
    const { slots, meter } = ask('free', 0, [100, 0, 1], START + 40_200, recent);
    expect(slots).toEqual([
      { remaining: 900 },
      { remaining: 900 },
      { refused: 'rate', remaining: 900, retry_after_s: 20 },
    ]);
    expect(ask('free', 100, [1], START + 59_999, meter.recentMs).slots[0].refused).toBe('rate');
    expect(ask('free', 100, [1, 1], START + 60_000, meter.recentMs).slots.map(({ refused }) => refused)).toEqual([
      undefined,
      'rate',
    ]);
  });
});

test.each([
  ['record record', 7, 0],
  ['record release', 0, 7],
  ['release record', 0, 7],
  ['record release record release', 0, 7],
  ['record expire', 7, 0],
  ['expire record', 0, 7],
])('a reservation of 7 after "%s" bills %d and frees %d', (kinds, billed, freed) => {
  expect(
    settle(
      { calls: [7], slots: 'r' },
      kinds.split(' ').map((kind) => ({ kind, slots: [0] })),
    ),
  ).toMatchObject({ billed, freed });
});

test.each([
  ['platform', 100, { included_calls: 100, unlimited: false, overage_calls: 30, estimated_overage_usd: 0.03 }],
  ['platform', 0, { included_calls: 0, unlimited: true, overage_calls: 0, estimated_overage_usd: 0 }],
  ['free', 100, { included_calls: 1000, unlimited: false, overage_calls: 0, estimated_overage_usd: 0 }],
])('130 calls on %s with a figure of %d', (tier, included_calls, expected) => {
  expect(charges({ tier, included_calls }, 130, 0.001)).toEqual(expected);
});
