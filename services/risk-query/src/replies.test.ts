import { splitLines } from '@assay/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asBatches, quoted } from './replies.ts';

test('quoting equals JSON.stringify on any text (seeded)', () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: 'binary' }), fc.stringMatching(/^[\w@/.-]*["\\\n]?$/));
  fc.assert(
    fc.property(text, (value) => quoted(value) === JSON.stringify(value)),
    { seed: 1, numRuns: 1000 },
  );
});

test('each batch of a group gets its own rows, and a failed check fails only its row', () => {
  const ask = (name) => [name, '1.0', null, false];
  const reply = asBatches([[ask('a'), ask('bé"\u2028')], [ask('c')]], ['{"n":1}', null, '{"n":"→"}']);
  const [first, second, ...rest] = splitLines(reply).map((line) => JSON.parse(Buffer.from(line).toString()));

  expect(first).toEqual({
    results: [
      { product: 'a', version: '1.0', result: { n: 1 }, error: null },
      { product: 'bé"\u2028', version: '1.0', result: null, error: 'internal error processing this item' },
    ],
    count: 2,
  });
  expect(second).toEqual({ results: [{ product: 'c', version: '1.0', result: { n: '→' }, error: null }], count: 1 });
  expect(rest).toEqual([]);
});
