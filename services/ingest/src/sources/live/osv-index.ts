import { isMissing, type Remote } from '@assay/feeds';
import { readBytes, readLines } from '../../read/bytes.ts';
import { download } from './download.ts';

/** What a folder's `modified_id.csv` lists. */
export interface Index {
  count: number;
  newestMs: number;
  /** The dates of the ids that were modified since the time asked for. */
  recent: Map<string, number>;
}

/** Null when the mirror has no index for the folder. */
export async function fetchIndex(
  bucket: Remote,
  folder: string,
  sinceMs: number,
  signal: AbortSignal,
): Promise<Index | null> {
  const index: Index = { count: 0, newestMs: 0, recent: new Map() };
  const nowMs = Date.now();
  try {
    for await (const { path } of download(bucket, { path: [folder, 'modified_id.csv'], signal, optional: true })) {
      for await (const lines of readLines(readBytes(path))) {
        for (const [date = '', id = ''] of lines.map((line) => line.trim().split(','))) {
          const modifiedMs = /^[\w.:-]+$/.test(id) ? Date.parse(date) : NaN;
          if (modifiedMs > 0) index.count++;
          if (modifiedMs <= nowMs) index.newestMs = Math.max(index.newestMs, modifiedMs);
          if (modifiedMs > sinceMs) index.recent.set(id, modifiedMs);
        }
      }
    }
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  return index.count > 0 ? index : null;
}

/** Whether an index is shorter than the last one plus the ids that have joined it. `unknown` are those we do not hold. */
export function hasLostIds(last: Omit<Index, 'recent'>, index: Index, unknown: string[]): boolean {
  // An older one is a record that could not be read, which the last index counted too.
  const joined = unknown.filter((id) => (index.recent.get(id) ?? 0) > last.newestMs);
  return index.count < last.count + joined.length;
}
