import { expect, test } from 'vitest';
import { holds } from './holds.ts';

const leased = [{ id: 'd', account_id: 'a' }];

test.each([
  ['refused at once', 0, 2],
  ['left unanswered', 1500, 1],
])(
  'when a question about tiers is %s, deliveries pass, and only a wait puts off the next',
  async (_, waitMs, questions) => {
    let [nowMs, asked] = [0, 0];
    function findOffTier() {
      asked++;
      return Promise.resolve().then(() => {
        nowMs += waitMs;
        throw new Error('no answer');
      });
    }
    const { screen } = holds(undefined, findOffTier, { debug() {} }, () => nowMs);
    expect([await screen(leased), await screen(leased), asked]).toEqual([leased, leased, questions]);

    nowMs += 60_000;
    await screen(leased);
    expect(asked).toBe(questions + 1);
  },
);
