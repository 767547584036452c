import type { FeedHealth } from '@assay/api';
import { gauge } from '@assay/runtime';
import { healthOf } from '../view/dataset.ts';
import type { View } from '../view/view.ts';

const secondsSince = (time: string | null) => (time === null ? undefined : (Date.now() - Date.parse(time)) / 1000);

/** Reported by risk-query and not by ingest, so that a dead ingest shows as ageing data. */
export function watchFeeds(view: View): void {
  const perFeed = (name: string, help: string, read: (feed: FeedHealth) => number | boolean | undefined) =>
    gauge(name, help, ['feed'], () =>
      view.dataset.feeds.flatMap((state): [{ feed: string }, number][] => {
        const value = read(healthOf(state, Date.now()));
        return value === undefined ? [] : [[{ feed: state.status.feed }, Number(value)]];
      }),
    );
  perFeed('assay_feed_sync_age_seconds', 'Time since a feed was last read without a fault', (feed) =>
    secondsSince(feed.synced_at),
  );
  perFeed('assay_feed_data_age_seconds', "Age of a feed's newest data", (feed) => secondsSince(feed.data_date));
  perFeed('assay_feed_stale', '1 when a feed is older than it may be', (feed) => feed.stale);
  perFeed('assay_feed_failing', '1 when the latest attempt to read a feed failed', (feed) => feed.failing);
}
