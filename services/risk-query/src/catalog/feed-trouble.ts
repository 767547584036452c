import type { AnyEcosystem } from '@assay/api';
import type { ResultContext } from '@assay/contracts';
import { bearsOnRisk } from '../advisories/readiness.ts';
import { bearingOn, healthOf, ownFeed, type Dataset } from '../view/dataset.ts';

/** What is wrong with the feeds behind the answers about an ecosystem, or without one, about products. */
export function feedTrouble(
  { feeds, starter }: Dataset,
  ecosystem: AnyEcosystem | undefined,
  nowMs: number,
): ResultContext['feeds'] {
  const used = bearingOn(ecosystem ?? 'product', feeds.filter(bearsOnRisk)).map((feed) => healthOf(feed, nowMs));
  const loaded = used.filter((feed) => feed.loaded);
  // The starter set lacks every feed, and each answer from it says so.
  const expected = starter ? [] : [ecosystem ? ownFeed(ecosystem) : 'nvd', 'kev', ...used.map(({ feed }) => feed)];
  return {
    ailing: loaded.filter(({ stale, failing }) => stale || failing),
    missing: [...new Set(expected)].filter((name) => !loaded.some(({ feed }) => feed === name)),
  };
}
