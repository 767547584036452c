import { STARTER_FEED } from '@assay/contracts';
import { popularRecord } from '../formats/names.ts';
import type { Source } from '../source.ts';
import { starterRecords } from './starter.ts';

/** npm publishes no ranking, so one ships with Assay. Its date of 0 lets any list from a folder win. */
export const popularNpm: Source = {
  feed: 'popular-npm',
  essential: false,
  maxAgeHours: null,
  async *parts() {
    const { npmHighImpact } = await import('npm-high-impact');
    yield { name: 'npm-high-impact', items: () => [popularRecord('npm', npmHighImpact, 0)] };
  },
};

export const starter: Source = {
  feed: STARTER_FEED,
  essential: true,
  maxAgeHours: null,
  parts: () => [{ name: 'the starter set', items: starterRecords, snapshot: true }],
};
