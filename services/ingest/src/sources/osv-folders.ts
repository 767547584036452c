import { osvFeed } from '@assay/domain';
import { isOptionalFolder, OSV_FOLDERS } from '@assay/feeds';
import type { Source } from '../source.ts';

const FOLDERS = new Map(OSV_FOLDERS.map((folder) => [osvFeed(folder), folder]));

/** The folder whose records a feed should hold. Undefined for a feed that may hold any, or none. */
export const osvFolderOf = (feed: string) => FOLDERS.get(feed);

/** Whether a file, from a folder or live, is the one in which OSV exports all of a feed's records. */
export const isWholeArchive = (feed: string, name: string) =>
  osvFolderOf(feed) !== undefined && /(^|\/)all\.zip$/i.test(name);

/** The feed of a file in `osv-other/` that is named like an ecosystem's own feed. */
export const sideFeedOf = (feed: string) => feed.replace(/^osv-/, 'osv-other-');

const OPTIONAL_FEEDS = new Set(
  OSV_FOLDERS.filter(isOptionalFolder)
    .map(osvFeed)
    .flatMap((feed) => [feed, sideFeedOf(feed)]),
);

/** A feed about one ecosystem other than npm and PyPI. It is never essential. */
export const isOptionalFeed = (feed: string) => OPTIONAL_FEEDS.has(feed);

/** So that optional feeds, however slow, come after all the others in a job. */
export const optionalLast = (sources: Source[]) =>
  sources.toSorted((a, b) => Number(isOptionalFeed(a.feed)) - Number(isOptionalFeed(b.feed)));
