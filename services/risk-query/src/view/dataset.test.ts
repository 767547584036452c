import { expect, test } from 'vitest';
import { datasetOf } from './dataset.ts';

const day = (n) => `2025-01-${n}T00:00:00.000Z`;
const feed = (name, synced, essential = true) => ({
  status: { feed: name, essential, synced_at: day(synced), data_date: day(synced), max_age_hours: 48, error: null },
  applied_at: new Date(day(synced)),
});

test('an answer is as old, and as stale, as the oldest feed on which it rests', () => {
  const feeds = [
    feed('nvd', 11),
    feed('osv-npm', 20),
    feed('osv-pypi', 13),
    feed('kev', 15),
    feed('epss', 10, false),
    feed('osv-go', 12, false),
  ];
  expect(datasetOf(feeds).freshness).toMatchObject({
    product: { lastUpdated: day(11), staleAtMs: Date.parse(day(13)) },
    npm: { lastUpdated: day(15), staleAtMs: Date.parse(day(17)) },
    go: { lastUpdated: day(12), staleAtMs: Date.parse(day(14)) },
    pypi: { lastUpdated: day(13), staleAtMs: Date.parse(day(15)) },
  });
});

const importing = (name, essential, awaited = false) => ({ ...feed(name, 10, essential), applied_at: null, awaited });

test.each([
  [[importing('osv-maven', false)], true, ['npm']],
  [[feed('osv-maven', 10, false)], true, ['npm', 'maven']],
  [[importing('osv-pypi', true), importing('kev', true)], true, ['npm']],
  [[importing('osv-extra', true)], true, []],
  [[importing('osv-pypi', true, true)], false, ['npm']],
  // What format version 1 made of `osv-other/maven.zip`.
  [[feed('osv-maven', 10)], true, ['npm']],
])(
  'case %#: beside a loaded npm, checks are answered or not, and only whole ecosystems clear',
  (more, ready, loaded) => {
    const { notReady, advisoriesLoaded } = datasetOf([feed('osv-npm', 10), ...more]);
    expect(notReady === undefined).toBe(ready);
    expect(Object.keys(advisoriesLoaded).filter((id) => advisoriesLoaded[id])).toEqual(loaded);
  },
);
