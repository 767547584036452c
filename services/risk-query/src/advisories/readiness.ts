// Which feeds checks wait for.
import type { FeedStatus } from '@assay/contracts';

export interface FeedState {
  status: FeedStatus;
  /** When its first import was found to be wholly applied. */
  applied_at: Date | null;
  /** It was announced as essential while no check could be answered. A later addition holds up no check. */
  awaited: boolean;
}

/** The feeds that answers can rest on: the essential ones, and those of single ecosystems. */
export const bearsOnRisk = ({ status }: FeedState) => status.essential || status.feed.startsWith('osv-');

/** Why no answer about risk can be given yet. */
export function whyNotReady(feeds: FeedState[]): string | undefined {
  const waiting = feeds.filter(({ status, awaited, applied_at }) => status.essential && awaited && !applied_at);
  if (waiting.length > 0)
    return `The first import of ${waiting.map(({ status }) => status.feed).join(', ')} is not finished. Try again shortly.`;
  if (!feeds.some((feed) => bearsOnRisk(feed) && feed.applied_at))
    return 'No vulnerability data is loaded yet. Try again shortly.';
}

/** Whether a feed's first import is still to finish. One that is not essential and has failed does not count. */
export const isImporting = (feed: FeedState) =>
  bearsOnRisk(feed) && !feed.applied_at && (feed.status.essential || feed.status.error === null);
