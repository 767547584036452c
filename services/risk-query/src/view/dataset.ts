import { AnyEcosystem, BASE_ECOSYSTEMS, isBaseEcosystem, type FeedHealth } from '@assay/api';
import { STARTER_FEED, type FeedStatus } from '@assay/contracts';
import { osvFeed, osvNameOf, perAnyEcosystem, type Freshness } from '@assay/domain';
import { bearsOnRisk, isImporting, whyNotReady, type FeedState } from '../advisories/readiness.ts';

const HOUR_MS = 3_600_000;
/** A feed can be quiet for a while, so its newest data may be this many times older than its last sync may be. */
const QUIET_FACTOR = 7;

/** What the loaded feeds, taken together, allow the service to say. */
export interface Dataset {
  /** Why no answer about risk can be given yet. */
  notReady: string | undefined;
  /** A feed's first import is not finished, whether checks wait for it or not. */
  importing: boolean;
  starter: boolean;
  advisoriesLoaded: Record<AnyEcosystem, boolean>;
  productsLoading: boolean;
  lastUpdated: string;
  freshness: Record<AnyEcosystem | 'product', Freshness>;
  servedSince: string;
  feeds: FeedState[];
}

const NEVER = new Date(0).toISOString();

function staleAtMs({ synced_at, data_date, max_age_hours }: FeedStatus): number {
  const after = (time: string | null, factor: number) =>
    time === null || max_age_hours === null ? Infinity : Date.parse(time) + max_age_hours * factor * HOUR_MS;
  return Math.min(after(synced_at, 1), after(data_date, QUIET_FACTOR));
}

type Kind = AnyEcosystem | 'product';

export const ownFeed = (id: AnyEcosystem) => osvFeed(osvNameOf(id));

/** What a feed's advisories are about, by its name. Undefined when it may bear on anything, as KEV does. */
function coveredBy({ feed, essential }: FeedStatus): Kind | undefined {
  if (!essential) return AnyEcosystem.options.find((id) => ownFeed(id) === feed.replace('osv-other-', 'osv-'));
  const words = feed.split(/[-_.]/);
  if (feed === 'nvd' || words.includes('bitnami')) return 'product';
  return BASE_ECOSYSTEMS.find((id) => words.includes(id));
}

export const bearingOn = (kind: Kind, feeds: FeedState[]) =>
  feeds.filter(({ status }) => (coveredBy(status) ?? kind) === kind);

function freshnessOf(feeds: FeedState[]): Freshness {
  const statuses = feeds.map(({ status }) => status);
  return {
    lastUpdated: statuses.flatMap(({ synced_at }) => synced_at ?? []).sort()[0] ?? NEVER,
    staleAtMs: Math.min(...statuses.map(staleAtMs)),
  };
}

export function datasetOf(feeds: FeedState[]): Dataset {
  const applied = feeds.filter((feed) => bearsOnRisk(feed) && feed.applied_at);
  const essential = applied.filter(({ status }) => status.essential);
  // Feeds of other ecosystems date an answer only when there is nothing else.
  const general = essential.length > 0 ? essential : applied;
  // KEV only ranks findings, so it cannot turn a version that has none into one that has.
  const adding = feeds.filter((feed) => isImporting(feed) && feed.status.feed !== 'kev');
  const isLoading = (kind: Kind) => bearingOn(kind, adding).length > 0;
  // Format version 1 gave the name `osv-maven` to a file in `osv-other/`. It called that feed essential.
  const hasOwnFeed = (id: AnyEcosystem) =>
    applied.some(({ status }) => status.feed === ownFeed(id) && status.essential === isBaseEcosystem(id));
  function freshness(kind: Kind): Freshness {
    const used = bearingOn(kind, applied);
    return freshnessOf(used.length > 0 ? used : general);
  }

  return {
    notReady: whyNotReady(feeds),
    importing: feeds.some(isImporting),
    starter: applied.some(({ status }) => status.feed === STARTER_FEED),
    advisoriesLoaded: perAnyEcosystem((id) => hasOwnFeed(id) && !isLoading(id)),
    productsLoading: isLoading('product'),
    lastUpdated:
      general
        .map(({ status }) => status.synced_at ?? NEVER)
        .sort()
        .at(-1) ?? NEVER,
    freshness: { product: freshness('product'), ...perAnyEcosystem(freshness) },
    servedSince: applied.flatMap(({ applied_at }) => applied_at?.toISOString() ?? []).sort()[0] ?? NEVER,
    feeds,
  };
}

export function healthOf({ status, applied_at }: FeedState, nowMs: number): FeedHealth {
  const { feed, records, data_date, synced_at, error } = status;
  const stale = nowMs > staleAtMs(status);
  const isUnread = nowMs > staleAtMs({ ...status, data_date: null });
  return {
    feed,
    records,
    data_date,
    synced_at,
    loaded: applied_at !== null,
    stale,
    stale_reason: stale ? (isUnread ? 'not_read' : 'old_data') : undefined,
    failing: error !== null,
  };
}
