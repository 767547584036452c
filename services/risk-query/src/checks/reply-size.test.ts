import { expect, test } from 'vitest';
import { sizedReply } from './reply-size.ts';

const matched = { source: 'nvd', record: 'CVE-2024-0001', range: '<2' };
const result = { note: 'As read.', cves: [{ cve_id: 'CVE-2024-0001', matched, summary: 'x'.repeat(500) }] };

test('a growing reply keeps every finding, first drops their text, and is refused last', () => {
  const sized = sizedReply({ explained: 1000, whole: 1700 });
  const next = () => JSON.parse(sized(result, JSON.stringify));
  expect([next(), next()]).toEqual([result, result]);
  expect(next()).toEqual({
    note: expect.stringMatching(/^As read\. .*alone/),
    cves: [{ cve_id: 'CVE-2024-0001', matched }],
  });
  expect(sized(null, JSON.stringify)).toBe('null');
  expect(() => [next(), next(), next()]).toThrow('Send fewer items');
});
