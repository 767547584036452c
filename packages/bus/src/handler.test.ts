import { expect, test } from 'vitest';
import { handling } from './handler.ts';
import { fromDelivered, fromStored } from './message.ts';

const messageOf = (json, sequence) => ({
  subject: 'numbers',
  data: Buffer.from(JSON.stringify(json)),
  sequence,
  timeUs: 7,
});
const numbered = (count) => Array.from({ length: count }, (_, n) => messageOf({ n }, n));

/** `store` may throw for a group of numbers. */
function consumerOf(store) {
  const [applied, dead] = [[], []];
  const handler = {
    parse: (json) => json.n.valueOf(),
    async apply(received) {
      const numbers = received.map(({ event }) => event);
      store(numbers);
      applied.push(...numbers);
    },
  };
  const letters = { add: async (refused) => void dead.push(...refused) };
  return { handle: handling({ stream: 'CALLS', ordered: false }, handler, letters), applied, dead };
}

test('an event that cannot be read or stored costs no other, in its message or beside it', async () => {
  const { handle, applied, dead } = consumerOf((numbers) => {
    if (numbers.includes(3)) throw Object.assign(new Error('too long'), { code: '54000' });
  });
  await handle([messageOf({ n: 1 }, 1), messageOf([{ n: 2 }, 'text', { n: 3 }, { n: 4 }], 2), messageOf({ n: 5 }, 3)]);
  expect(applied).toEqual([1, 2, 4, 5]);
  expect(dead).toMatchObject([
    { id: '7-2-1', payload: '"text"' },
    { id: '7-2-2', payload: '{"n":3}', reason: 'cannot be stored: too long' },
  ]);
});

test('events that time out together are tried in smaller groups, and none is given up', async () => {
  const done = new Set();
  const { handle, dead } = consumerOf((numbers) => {
    if (numbers.filter((n) => !done.has(n)).length > 20) throw new Error('the transaction timed out');
    for (const n of numbers) done.add(n);
  });
  for (let tries = 0; tries < 50 && done.size < 200; tries++) await handle(numbered(200)).catch(() => {});
  expect([[...done], dead]).toEqual([[...Array(200).keys()], []]);
});

test('other work gets its turn while a backlog is parsed', async () => {
  const order = [];
  const parse = ({ n }) => {
    for (const untilMs = performance.now() + 2; performance.now() < untilMs;);
    return order.push(n);
  };
  setImmediate(() => order.push('other'));
  await handling({ stream: 'CALLS', ordered: false }, { parse, apply: async () => {} }, {})(numbered(3));
  expect(order.slice(1, -1)).toContain('other');
});

test.each(['123456789', '1234565', '999999999', '5', ''])(
  'a message stored at .%s has one time, whether it is delivered or read ahead',
  (fraction) => {
    const timestamp = `2025-03-14T15:09:00${fraction && '.'}${fraction}Z`;
    const timestampNanos = parseInt(`1741964940${fraction.padEnd(9, '0')}`);
    expect(fromStored({ timestamp }).timeUs).toBe(fromDelivered({ info: { timestampNanos } }).timeUs);
  },
);
