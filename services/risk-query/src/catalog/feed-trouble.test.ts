import { expect, test } from 'vitest';
import { datasetOf } from '../view/dataset.ts';
import { feedTrouble } from './feed-trouble.ts';

const NOW = Date.parse('2030-06-01');
const daysAgo = (days) => new Date(NOW - days * 86_400_000).toISOString();
const feed = (name, { read = 0, age = read, error = null } = {}) => ({
  status: { feed: name, essential: true, synced_at: daysAgo(read), data_date: daysAgo(age), max_age_hours: 48, error },
  applied_at: new Date(NOW),
});

test.each([
  ['all is fresh', [feed('osv-npm'), feed('kev')], 'npm', [], []],
  ['old data was just read', [feed('osv-npm', { age: 90 }), feed('kev')], 'npm', [['osv-npm', 'old_data']], []],
  ['a feed is not read', [feed('osv-npm'), feed('kev', { read: 3 })], 'npm', [['kev', 'not_read']], []],
  ['a read fails', [feed('osv-npm', { error: 'gone' }), feed('kev')], 'npm', [['osv-npm', undefined]], []],
  ['an unrelated feed is stale', [feed('osv-npm'), feed('kev'), feed('nvd', { age: 90 })], 'npm', [], []],
  ['products lack their feeds', [feed('osv-npm')], undefined, [], ['nvd', 'kev']],
  ['an ecosystem lacks its own', [feed('osv-npm'), feed('kev')], 'maven', [], ['osv-maven']],
])('when %s', (_, feeds, ecosystem, ailing, missing) => {
  const trouble = feedTrouble(datasetOf(feeds), ecosystem, NOW);
  expect(trouble.ailing.map((each) => [each.feed, each.stale_reason])).toEqual(ailing);
  expect(trouble.missing).toEqual(missing);
});
