import type { EcosystemId, FeedHealth } from '@assay/api';
import { STARTER_FEED } from '@assay/contracts';
import { ECOSYSTEMS, osvFeed, perEcosystem } from '@assay/domain';
import type { FeedState } from '../advisories/feeds.ts';

const HOUR_MS = 3_600_000;
/** A feed can be quiet for a while, so its newest data may be this many times older than its last sync may be. */
const QUIET_FACTOR = 7;

/** What the loaded feeds, taken together, allow the service to say. */
export interface Dataset {
  /** Why no answer about risk can be given yet. */
  notReady: string | undefined;
  starter: boolean;
  advisoriesLoaded: Record<EcosystemId, boolean>;
  lastUpdated: string;
  servedSince: string;
  feeds: FeedState[];
}

export function datasetOf(feeds: FeedState[]): Dataset {
  const essential = feeds.filter(({ status }) => status.essential);
  const waiting = essential.filter(({ applied_at }) => !applied_at).map(({ status }) => status.feed);
  const loaded = (feed: string) => feeds.some(({ status, applied_at }) => status.feed === feed && applied_at);
  const never = new Date(0).toISOString();

  let notReady;
  if (essential.length === 0) notReady = 'No vulnerability data is loaded yet. Try again shortly.';
  else if (waiting.length > 0)
    notReady = `The first import of ${waiting.join(', ')} is not finished. Try again shortly.`;
  return {
    notReady,
    starter: loaded(STARTER_FEED),
    advisoriesLoaded: perEcosystem((id) => loaded(osvFeed(ECOSYSTEMS[id].osvName))),
    lastUpdated:
      essential
        .map(({ status }) => status.synced_at ?? never)
        .sort()
        .at(-1) ?? never,
    servedSince: essential.map(({ applied_at }) => applied_at?.toISOString() ?? never).sort()[0] ?? never,
    feeds,
  };
}

export function healthOf({ status, applied_at }: FeedState, nowMs: number): FeedHealth {
  const { feed, records, data_date, synced_at, max_age_hours, error } = status;
  const olderThan = (time: string | null, factor: number) =>
    time !== null && max_age_hours !== null && nowMs - Date.parse(time) > max_age_hours * factor * HOUR_MS;
  const stale = olderThan(synced_at, 1) || olderThan(data_date, QUIET_FACTOR);
  return { feed, records, data_date, synced_at, loaded: applied_at !== null, stale, failing: error !== null };
}
