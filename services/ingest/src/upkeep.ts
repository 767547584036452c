// Brings the stored feeds in line with the settings, and mends what a replica of format version 1 wrote.
import type { AnyEcosystem } from '@assay/api';
import { chosenFolders } from '@assay/feeds';
import type { Session, Sql } from '@assay/event-store';
import { changesFor } from './changes.ts';
import { isOptionalFeed, osvFolderOf, sideFeedOf } from './sources/osv-folders.ts';
import { storedCopies } from './store/archives.ts';
import { listFeeds, renameAsOptional, unlistFeed, type FeedRow } from './store/feeds.ts';
import { knownRecords, takeOverwritten, writeRows } from './store/records.ts';

/** Its ecosystem is no longer chosen, so nothing will update it. */
function isLeftOut({ feed, live }: FeedRow, chosen: AnyEcosystem[] | undefined): boolean {
  const folder = osvFolderOf(feed);
  return folder !== undefined && !chosenFolders(chosen, live ? 'fetch' : 'import').includes(folder);
}

/** Format version 1 called `osv-other/maven.zip` the feed `osv-maven`, and stored nothing of Maven's from it. */
const isMisnamed = ({ feed, essential }: FeedRow) =>
  essential && isOptionalFeed(feed) && osvFolderOf(feed) !== undefined;

/** Gives their extras back to the records that an older reader has written over. Returns how many. */
async function restoreExtras(sql: Sql): Promise<number> {
  const spares = await takeOverwritten(sql);
  const keys = spares.map(({ key }) => key);
  const [known, stored] = [await knownRecords(sql, keys), await storedCopies(sql, keys)];
  for (const spare of spares) {
    const ours = known.get(spare.key);
    if (!ours) continue;
    const circumstances = { feed: ours.feed, complete: true, nowMs: Date.now() };
    await writeRows(sql, changesFor(spare, ours, circumstances, stored.get(spare.key)).rows);
  }
  return spares.length;
}

/** Returns whether anything changed, which risk-query must then be told. */
export function upkeep(session: Session, chosen: AnyEcosystem[] | undefined): Promise<boolean> {
  return session.transaction(async (sql) => {
    const feeds = await listFeeds(sql);
    const misnamed = feeds.filter(isMisnamed);
    const leftOut = feeds.filter((row) => !isMisnamed(row) && isLeftOut(row, chosen));
    for (const { feed } of misnamed) await renameAsOptional(sql, feed, sideFeedOf(feed));
    for (const { feed } of leftOut) await unlistFeed(sql, feed);
    return misnamed.length + leftOut.length + (await restoreExtras(sql)) > 0;
  });
}
