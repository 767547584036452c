import { Rejected } from '@assay/runtime';
import { expect, test } from 'vitest';
import { publishPending } from './publisher.ts';

test('a batch that the broker cannot carry is halved, and a record that it cannot carry holds up no other', async () => {
  const sizes = { a: 400, b: 400, huge: 2000, c: 400, d: 400, e: 400 };
  const rows = Object.entries(sizes).map(([key, size], at) => {
    return { key, feed: 'nvd', hash: at, revision: at + 1, read_ms: 1, backfill: null, body: `"${'x'.repeat(size)}"` };
  });
  const [sent, dead] = [[], []];
  const bus = {
    async publish(_subject, json) {
      if (json.length > 1200) throw new Rejected('too_large', 'Too many for max_payload');
      sent.push(...JSON.parse(json).records.map(({ key }) => key));
    },
    addDeadLetters: async (letters) => dead.push(...letters.map(({ reason }) => reason)),
  };
  await publishPending({ query: async () => rows.splice(0) }, bus, new AbortController().signal);
  expect(sent).toEqual(['a', 'b', 'c', 'd', 'e']);
  expect(dead).toEqual(['huge was not sent. Too many for max_payload']);
});
