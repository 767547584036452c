import { setImmediate as breathe } from 'node:timers/promises';
import { ecosystemOfOsv } from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { printable } from '@assay/text';
import { batchWriter } from './batch-writer.ts';
import { removeDeparted, removeRenamed } from './departures.ts';
import { osvKey } from './formats/osv.ts';
import { detached } from './formats/record.ts';
import {
  countByDatabase,
  countRecord,
  misfiled,
  shrunk,
  tooManyBlanked,
  tooManySkipped,
  type Census,
} from './plausibility.ts';
import type { Part, Source } from './source.ts';
import { isWholeArchive, osvFolderOf } from './sources/osv-folders.ts';
import { advanceFeed } from './store/feeds.ts';
import { saveNotes, type Note } from './store/notes.ts';
import { countEntries, removeRecords } from './store/records.ts';

const BATCH = 500;
/** Snapshots are made of few, large records. */
const SNAPSHOT_BATCH = 50;
const MAX_NOTES = 1000;

export interface Storing {
  source: Source;
  /** One import of this feed has completed. */
  complete: boolean;
  /** The date of the feed's newest data. */
  dataMs: number;
  force: boolean;
  signal: AbortSignal;
  onRead(entries: number): void;
  onSkip(named: string): void;
}

export interface Stored {
  records: number;
  /** Those that name the ecosystem of their feed. */
  own: number;
  changed: number;
  newestMs: number;
}

const isOsv = ({ feed }: Source) => feed.startsWith('osv-');

/** Writes a part's records and tells what it held. Undefined for a snapshot that is older than ours. */
async function writeItems(sql: Sql, part: Part, storing: Storing) {
  const { source, complete, signal } = storing;
  const { feed } = source;
  const [folder, whole] = [osvFolderOf(feed), isWholeArchive(feed, part.name)];
  const circumstances = { feed, complete, nowMs: Date.now() };
  const tally = { records: 0, entries: 0, changed: 0, newestMs: 0, skipped: 0, nameless: 0 };
  const census: Census = { own: 0, foreign: 0 };
  const keys = new Set<string>();
  const shared = countByDatabase([]);
  const blanked: string[] = [];
  const notes: Note[] = [];
  let firstSkip: string | undefined;

  function skip(what: string, key: string | undefined) {
    const text = detached(printable(`${part.name}: ${what}`));
    if (++tally.skipped <= MAX_NOTES) notes.push({ text, skipped: 1, key });
    firstSkip ??= what;
    if (key === undefined) tally.nameless++;
    else if (whole) keys.add(key);
    storing.onSkip(text);
  }

  const writer = batchWriter(sql, {
    size: part.snapshot ? SNAPSHOT_BATCH : BATCH,
    circumstances,
    sideCopies: isOsv(source) && !source.live && !whole,
    signal,
    onRecord(record, known, outcome) {
      if (outcome === 'too large') skip(`${record.key}: it is too large to publish`, record.key);
      if (outcome === 'changed') tally.changed += record.entries ?? 1;
      if (known) countByDatabase([record.key], shared);
      // A file of updates may well be all about records of ours that have moved away.
      if (folder && (whole || known?.feed !== feed)) countRecord(census, folder, record.ecosystems);
    },
    onBlanked: (some) => blanked.push(...some),
  });
  try {
    for await (const item of part.items()) {
      storing.onRead(('entries' in item && item.entries) || 1);
      if ((tally.records + tally.skipped) % 50 === 49) {
        await breathe();
        signal.throwIfAborted();
      }
      if ('skipped' in item) {
        skip(item.skipped, item.id && detached(isOsv(source) ? osvKey(item.id) : item.id));
        continue;
      }
      if (part.snapshot && item.modifiedMs < storing.dataMs) return undefined;
      if (part.snapshot || whole) keys.add(item.key);
      if (item.modifiedMs <= circumstances.nowMs) tally.newestMs = Math.max(tally.newestMs, item.modifiedMs);
      await writer.add(item);
      tally.records++;
      tally.entries += item.entries ?? 1;
    }
    await writer.flush();
  } finally {
    await writer.idle();
  }
  if (tally.skipped > MAX_NOTES)
    notes.push({ text: printable(`${part.name}: the rest`), skipped: tally.skipped - MAX_NOTES });
  return { ...tally, census, keys, shared, blanked, notes, firstSkip, circumstances };
}

type Written = NonNullable<Awaited<ReturnType<typeof writeItems>>>;

function reasonToRefuse(part: Part, written: Written, had: number, { source, complete, force }: Storing) {
  const { records, entries, skipped, census } = written;
  const folder = osvFolderOf(source.feed);
  if (records === 0 && (!part.mayBeEmpty || (skipped > 0 && !source.live)))
    return `it holds no usable record${written.firstSkip ? ` (${written.firstSkip})` : ''}`;
  if (folder && !part.mayBeEmpty) {
    const reason = misfiled(census, folder);
    if (reason) return reason;
    if (!complete && census.own === 0 && isWholeArchive(source.feed, part.name))
      return `it holds no record about ${folder}`;
  }
  if (force) return undefined;
  // OSV's records come singly between archives, and bad ones must not hold up those behind them.
  const singly = source.live && folder && part.mayBeEmpty;
  if (singly) return undefined;
  return tooManySkipped(skipped, entries) ?? shrunk(had, entries) ?? tooManyBlanked(written.blanked, written.shared);
}

/** Stores one file or page with its cursor. Throws when it looks wrong, and the caller's transaction must then fail. */
export async function storePart(sql: Sql, part: Part, storing: Storing): Promise<Stored> {
  const { feed, live } = storing.source;
  const had = part.snapshot ? await countEntries(sql, feed) : 0;
  const written = await writeItems(sql, part, storing);
  if (!written) return { records: 0, own: 0, changed: 0, newestMs: 0 };
  const reason = reasonToRefuse(part, written, had, storing);
  if (reason) throw new Error(reason);

  const { records, census, keys, shared, notes, newestMs } = written;
  const [folder = '', whole] = [osvFolderOf(feed), isWholeArchive(feed, part.name)];
  let { changed } = written;
  if (part.snapshot) changed += await removeRecords(sql, feed, [...keys]);
  // A skipped record that shows no id could be any of those that seem to be absent.
  if (whole && census.own > 0 && written.nameless === 0) {
    const kept = [...shared.values()].reduce((sum, count) => sum + count, 0);
    const archive = { ecosystem: ecosystemOfOsv(folder) ?? folder.toLowerCase(), keys, kept, newestMs };
    const renamed = await removeRenamed(sql, archive, written.circumstances);
    const departed = storing.complete
      ? await removeDeparted(sql, { ...archive, kept: kept + renamed }, written.circumstances, storing.force)
      : undefined;
    changed += renamed + (departed?.changed ?? 0);
    if (departed?.warning) notes.push({ text: printable(`${part.name}: ${departed.warning}`), skipped: 0 });
  }
  const replaces = part.snapshot ? 'feed' : whole || !live ? 'part' : 'nothing';
  await saveNotes(sql, { feed, part: whole ? 'all.zip' : printable(part.name), replaces }, notes);
  await advanceFeed(sql, feed, part.cursor ?? {}, newestMs);
  return { records, own: census.own, changed, newestMs };
}
