import { osvFeed } from '@assay/domain';
import { OSV_FOLDERS } from '@assay/feeds';

/** The folder whose records a feed should hold. Undefined for a feed that may hold any, or none. */
export const osvFolderOf = (feed: string) => OSV_FOLDERS.find((folder) => osvFeed(folder) === feed);

/** Whether a file, from a folder or live, is the one in which OSV exports all of a feed's records. */
export const isWholeArchive = (feed: string, name: string) =>
  osvFolderOf(feed) !== undefined && /(^|\/)all\.zip$/i.test(name);
