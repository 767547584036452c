// Which feeds checks wait for. A first import answers 503 while an essential feed is listed and not complete.
import { STARTER_FEED } from '@assay/contracts';
import type { Session } from '@assay/event-store';
import { isOptionalFeed } from './sources/osv-folders.ts';
import { dropFeed, listFeeds, rememberRefusal, type FeedRow } from './store/feeds.ts';
import type { Baseline } from './store/jobs.ts';

const canAnswer = ({ feed, essential, complete }: FeedRow) => complete && (essential || isOptionalFeed(feed));

export const isReal = (row: FeedRow) => canAnswer(row) && row.feed !== STARTER_FEED;

export const baselineOf = (feeds: FeedRow[]): Baseline => ({
  feeds: feeds.map(({ feed }) => feed),
  loaded: feeds.some(canAnswer),
});

/** Stops waiting for the feeds that have never been loaded, except for those named. */
export async function dropUnloaded(session: Session, except: string[]): Promise<void> {
  for (const { feed, complete } of await listFeeds(session)) {
    if (complete || except.includes(feed)) continue;
    await session.transaction(async (sql) => {
      await rememberRefusal(sql, feed);
      await dropFeed(sql, feed);
    });
  }
}

/**
 * Ends a job, however it went. A failed addition must not stop a service that was answering. A first import with a
 * feed missing must, unless the starter set is there: that stays until an import is whole, and allows nothing.
 */
export async function settle(
  session: Session,
  { baseline, configured, asked }: { baseline: Baseline; configured: string[]; asked: string[] },
): Promise<void> {
  const feeds = await listFeeds(session);
  const whole = feeds.every(({ essential, complete }) => complete || !essential);
  if (whole && feeds.some((row) => isReal(row) && asked.includes(row.feed)))
    await session.transaction((sql) => dropFeed(sql, STARTER_FEED));

  if (!feeds.some(isReal)) await dropUnloaded(session, configured);
  else if (baseline.loaded) await dropUnloaded(session, [...configured, ...baseline.feeds]);
}
