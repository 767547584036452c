import { expect, test } from 'vitest';
import { datasetOf } from './dataset.ts';

const day = (n) => `2025-01-${n}T00:00:00.000Z`;
const feed = (name, synced, essential = true) => ({
  status: { feed: name, essential, synced_at: day(synced), data_date: day(synced), max_age_hours: 48 },
  applied_at: new Date(day(synced)),
});

test('an answer is as old, and as stale, as the oldest feed on which it rests', () => {
  const feeds = [feed('nvd', 11), feed('osv-npm', 20), feed('osv-pypi', 13), feed('kev', 15), feed('epss', 10, false)];
  expect(datasetOf(feeds).freshness).toEqual({
    product: { lastUpdated: day(11), staleAtMs: Date.parse(day(13)) },
    npm: { lastUpdated: day(15), staleAtMs: Date.parse(day(17)) },
    pypi: { lastUpdated: day(13), staleAtMs: Date.parse(day(15)) },
  });
});
