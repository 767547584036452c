import { encodeGap } from '@assay/contracts';
import { Rejected, Unavailable } from '@assay/runtime';
import { expect, test } from 'vitest';
import { replyWith } from './answers.ts';

const MIB = 1024 * 1024;
const call = { request: { socket: {} }, share: { take() {}, giveBack() {}, inTurn: (_checks, work) => work() } };

const answerOf = (count, bytes, briefBytes) =>
  Buffer.from(`[${Array.from({ length: count }, (_, at) => encodeGap({ check: ['x', `${at}`], bytes, briefBytes }))}]`);
const busThat = (resultOf) => ({
  request: async (_operation, { gaps, brief }) => Buffer.from(gaps.map((gap) => `${resultOf(gap, brief)}\n`).join('')),
});

test('gaps are filled in order, a few at a time, and only as the pieces are asked for', async () => {
  const filled = [];
  const bus = busThat(({ check }) => filled.push(check[1]));
  const { body, rest } = await replyWith(bus, call, answerOf(7, 100_000, 0));
  expect([String(body), filled.length]).toEqual(['[1,2,3,', 3]);
  const pieces = [];
  for await (const piece of rest) pieces.push(String(piece));
  expect(pieces).toEqual(['4,5,6,', '7]']);
});

test('findings get brief past 100 MiB, and an answer that would pass 500 is refused before it is begun', async () => {
  const briefs = [];
  const bus = busThat((_gap, brief) => (briefs.push(brief), 'x'.repeat(brief ? 1 : 34 * MIB)));
  await expect(replyWith(bus, call, answerOf(44, 34 * MIB, 10 * MIB))).rejects.toThrow(Rejected);
  for await (const piece of (await replyWith(bus, call, answerOf(42, 34 * MIB, 10 * MIB))).rest)
    expect(piece.length).toBeGreaterThan(0);
  expect([briefs.indexOf(true), briefs.length]).toEqual([3, 42]);
});

test('a result that has changed since its gap was left is never sent', async () => {
  await expect(
    replyWith(
      busThat(() => null),
      call,
      answerOf(1, MIB, 0),
    ),
  ).rejects.toThrow(Unavailable);
});
