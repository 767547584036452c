import type { Advisory, CompromiseEvent } from '@assay/contracts';
import { splitSubject } from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { changesFor, type Circumstances } from './changes.ts';
import { holdsLittle, tooManyDeparted } from './plausibility.ts';
import type { SourceRecord } from './source.ts';
import { exportedRecords, storedCopies } from './store/archives.ts';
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
  const known = await knownRecords(sql, keys);
  const changes = (await storedCopies(sql, keys)).map(({ key, modified_ms, body, claims }) => {
    const rest = without(ecosystem, body, claims);
    // Dated just before the copy that we had, so that the same copy brings it back, from whichever feed.
    const record = { key, modifiedMs: modified_ms - 1, entries: rest.body ? 1 : 0, ...rest };
    const ours = known.get(key);
    return changesFor(record, ours && { ...ours, modified_ms: -Infinity }, circumstances);
  });
  const changed = changes.filter((change) => change.changed);
  await writeRows(
    sql,
    changed.flatMap(({ rows }) => rows),
  );
  return changed.length;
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

  let changed = 0;
  for (let at = 0; at < absent.length; at += BATCH)
    changed += await depart(sql, absent.slice(at, at + BATCH), archive.ecosystem, circumstances);
  return { changed };
}
