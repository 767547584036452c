import type { Advisory, CompromiseEvent } from '@assay/contracts';
import { splitSubject } from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { extrasMsOf, rowsFor, type Circumstances } from './changes.ts';
import { holdsLittle, tooManyDeparted } from './plausibility.ts';
import { BARE_CVE_PREFIX, hadBareIds, renamedKeys } from './renames.ts';
import type { SourceRecord } from './source.ts';
import { exportedRecords, exportedUnder, storedCopies } from './store/archives.ts';
import { knownRecords, writeRows } from './store/records.ts';

const BATCH = 100;

export interface Archive {
  /** The ecosystem that it is the whole of, as subjects and claims name it. */
  ecosystem: string;
  keys: Set<string>;
  /** How many of its records we had before. */
  kept: number;
  newestMs: number;
}

/** What a record still says about other ecosystems. Their own archives decide on that. */
function without(ecosystem: string, body: Advisory, claims: CompromiseEvent[]): Pick<SourceRecord, 'body' | 'claims'> {
  const isOther = ({ subject }: { subject: string }) => splitSubject(subject)[0] !== ecosystem;
  const rest = { ...body, affected: body.affected.filter(isOther), malicious: body.malicious?.filter(isOther) };
  if (rest.affected.length + (rest.malicious?.length ?? 0) === 0) return { body: null };
  return { body: rest, claims: claims.filter((claim) => claim.ecosystem !== ecosystem) };
}

async function depart(sql: Sql, keys: string[], ecosystem: string, circumstances: Circumstances): Promise<number> {
  let count = 0;
  for (let at = 0; at < keys.length; at += BATCH) {
    const some = keys.slice(at, at + BATCH);
    const [known, stored] = [await knownRecords(sql, some), await storedCopies(sql, some)];
    const changes = [...known].flatMap(([key, ours]) => {
      const { body, claims = [] } = stored.get(key) ?? {};
      if (!body) return [];
      const rest = without(ecosystem, body, claims);
      // Dated just before the copy that we had, so that the same copy brings it back, from whichever feed.
      const modifiedMs = ours.modified_ms - 1;
      const extrasMs = Math.min(extrasMsOf(ours), modifiedMs);
      const record = { key, modifiedMs, extrasMs, entries: rest.body ? 1 : 0, ...rest };
      return rowsFor(record, ours, { ...circumstances, feed: ours.feed });
    });
    const changed = changes.filter((change) => change.changed);
    await writeRows(
      sql,
      changed.flatMap(({ rows }) => rows),
    );
    count += changed.length;
  }
  return count;
}

/** Takes out of an ecosystem the records that its archive now holds under other ids. Returns how many. */
export async function removeRenamed(sql: Sql, archive: Archive, circumstances: Circumstances): Promise<number> {
  if (!hadBareIds(archive.ecosystem)) return 0;
  const bare = await exportedUnder(sql, BARE_CVE_PREFIX, archive.ecosystem, archive.newestMs);
  return depart(sql, renamedKeys(bare, archive, circumstances.feed), archive.ecosystem, circumstances);
}

/**
 * Takes out of an ecosystem the records that its whole archive no longer holds, with their claims. An archive that
 * lacks too much removes nothing.
 */
export async function removeDeparted(
  sql: Sql,
  archive: Archive,
  circumstances: Circumstances,
  force: boolean,
): Promise<{ changed: number; warning?: string }> {
  const exported = await exportedRecords(sql, circumstances.feed, archive.ecosystem, archive.newestMs);
  const held = exported.filter(({ expected }) => expected).map(({ key }) => key);
  const absent = held.filter((key) => !archive.keys.has(key));
  const warning = force
    ? undefined
    : (tooManyDeparted(absent, held, archive.kept) ?? holdsLittle(archive.keys.size, exported.length));
  if (warning) return { changed: 0, warning };
  return { changed: await depart(sql, absent, archive.ecosystem, circumstances) };
}
