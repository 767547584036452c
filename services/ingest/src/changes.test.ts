import { expect, test } from 'vitest';
import { changesFor } from './changes.ts';

const DAY = 86_400_000;
const NOW = 1000 * DAY;
const claim = (name) => ({ ecosystem: 'npm', package: name, versions: ['1.0.0'], source: 'osv', osv_id: 'MAL-1' });
const record = (modifiedMs, more = {}) => ({
  key: 'k',
  modifiedMs,
  body: { kind: 'kev', cves: [String(modifiedMs)] },
  ...more,
});
const changes = (next, known, complete = true) => changesFor(next, known, { feed: 'f', complete, nowMs: NOW });
const stored = (first, readMs = NOW - DAY) => ({
  ...changes(first).rows[0],
  read_ms: readMs,
  has_body: first.body !== null,
});

test.each([
  [5 * DAY, 6 * DAY, true, 'a newer copy replaces'],
  [5 * DAY, 4 * DAY, false, 'an older one does not'],
  [5 * DAY, 5 * DAY, false, 'the same changes nothing'],
  [NOW + 99 * DAY, NOW - 1, true, 'a correction replaces a copy dated in the future'],
  [NOW + 99 * DAY, 5 * DAY, false, 'an old copy still does not'],
])('case %#: %s, %s, %s: %s', (ours, theirs, changed) => {
  expect(changes(record(theirs), stored(record(ours))).changed).toBe(changed);
});

test('a new date alone is stored and not published', () => {
  expect(changes({ ...record(1), modifiedMs: 2 }, stored(record(1))).rows).toMatchObject([
    { modified_ms: 2, publish: false },
  ]);
});

test.each([
  [NOW - DAY, true, false],
  [NOW - DAY, false, true],
  [NOW - 8 * DAY, true, true],
])('a new claim published at %d, feed complete %s, is backfill: %s', (publishedMs, complete, backfill) => {
  expect(changes(record(NOW, { publishedMs, claims: [claim('a')] }), undefined, complete).rows[1].backfill).toBe(
    backfill,
  );
});

test('a package that a record no longer names loses its claim', () => {
  const { rows } = changes(
    record(2, { claims: [claim('a')] }),
    stored(record(1, { claims: [claim('a'), claim('b')] })),
  );
  expect(rows.filter(({ body }) => body === null)).toMatchObject([
    { key: expect.stringContaining('"b"'), publish: true },
  ]);
});
