import { EcosystemId, type AnyEcosystem, type FeedHealth } from '@assay/api';
import { STARTER_FEED, type FeedStatus } from '@assay/contracts';
import { ECOSYSTEMS, osvFeed, osvNameOf, perAnyEcosystem, type Freshness } from '@assay/domain';
import type { FeedState } from '../advisories/feeds.ts';

const HOUR_MS = 3_600_000;
/** A feed can be quiet for a while, so its newest data may be this many times older than its last sync may be. */
const QUIET_FACTOR = 7;

/** What the loaded feeds, taken together, allow the service to say. */
export interface Dataset {
  /** Why no answer about risk can be given yet. */
  notReady: string | undefined;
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

/** What a feed's advisories are about, by its name. Undefined when it may bear on anything, as KEV does. */
function coveredBy(feed: string): EcosystemId | 'product' | undefined {
  const words = feed.split(/[-_.]/);
  if (feed === 'nvd' || words.includes('bitnami')) return 'product';
  return EcosystemId.options.find((id) => words.includes(ECOSYSTEMS[id].osvName.toLowerCase()));
}

function freshnessOf(essential: FeedState[], kind: AnyEcosystem | 'product'): Freshness {
  const used = essential.map(({ status }) => status).filter(({ feed }) => (coveredBy(feed) ?? kind) === kind);
  const statuses = used.length > 0 ? used : essential.map(({ status }) => status);
  return {
    lastUpdated: statuses.flatMap(({ synced_at }) => synced_at ?? []).sort()[0] ?? NEVER,
    staleAtMs: Math.min(...statuses.map(staleAtMs)),
  };
}

export function datasetOf(feeds: FeedState[]): Dataset {
  const essential = feeds.filter(({ status }) => status.essential);
  const waiting = essential.filter(({ applied_at }) => !applied_at).map(({ status }) => status.feed);
  const loaded = (feed: string) => feeds.some(({ status, applied_at }) => status.feed === feed && applied_at);

  let notReady;
  if (essential.length === 0) notReady = 'No vulnerability data is loaded yet. Try again shortly.';
  else if (waiting.length > 0)
    notReady = `The first import of ${waiting.join(', ')} is not finished. Try again shortly.`;
  return {
    notReady,
    starter: loaded(STARTER_FEED),
    advisoriesLoaded: perAnyEcosystem((id) => loaded(osvFeed(osvNameOf(id)))),
    productsLoading: false,
    lastUpdated:
      essential
        .map(({ status }) => status.synced_at ?? NEVER)
        .sort()
        .at(-1) ?? NEVER,
    freshness: { product: freshnessOf(essential, 'product'), ...perAnyEcosystem((id) => freshnessOf(essential, id)) },
    servedSince: essential.map(({ applied_at }) => applied_at?.toISOString() ?? NEVER).sort()[0] ?? NEVER,
    feeds,
  };
}

export function healthOf({ status, applied_at }: FeedState, nowMs: number): FeedHealth {
  const { feed, records, data_date, synced_at, error } = status;
  const stale = nowMs > staleAtMs(status);
  return { feed, records, data_date, synced_at, loaded: applied_at !== null, stale, failing: error !== null };
}
