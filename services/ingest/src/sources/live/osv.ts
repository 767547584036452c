import { stat } from 'node:fs/promises';
import { BadBody, isMissing, readJson, type Remote } from '@assay/feeds';
import { fromOsv, osvKey, readOsvZip } from '../../formats/osv.ts';
import { readRecord } from '../../formats/record.ts';
import { readBytes, readLines } from '../../read/bytes.ts';
import type { Item, Part, ReadContext } from '../../source.ts';
import { download } from './download.ts';

/** Past this many changes, the archive is quicker than a request each. */
const MAX_SINGLE_FETCHES = 2000;
const PARALLEL_FETCHES = 8;
const MAX_RECORD_MIB = 16;
/** Records reach the export out of order, so each sync looks this far behind the last one. */
const LOOK_BACK_MS = 7 * 86_400_000;
/** Where OSV exports records that no longer name an ecosystem, which are typically withdrawn. */
const NO_ECOSYSTEM = '[EMPTY]';

export function osvBucket(bucket: Remote, ecosystem: string) {
  /** The ids in a folder that are newer upstream than here, or null when the mirror has no index. */
  async function changedIds(folder: string, sinceMs: number, context: ReadContext): Promise<string[] | null> {
    const listed = new Map<string, number>();
    let valid = 0;
    try {
      for await (const { path } of download(bucket, {
        path: [folder, 'modified_id.csv'],
        signal: context.signal,
        optional: true,
      })) {
        for await (const lines of readLines(readBytes(path))) {
          for (const [date = '', id = ''] of lines.map((line) => line.trim().split(','))) {
            const modifiedMs = /^[\w.:-]+$/.test(id) ? Date.parse(date) : NaN;
            if (modifiedMs > 0) valid++;
            if (modifiedMs > sinceMs) listed.set(id, modifiedMs);
          }
        }
      }
    } catch (error) {
      if (!isMissing(error)) throw error;
    }
    if (valid === 0) return null;
    const ours = await context.modifiedOf([...listed.keys()].map(osvKey));
    const unknown = folder === NO_ECOSYSTEM ? Infinity : -1;
    return [...listed].filter(([id, modifiedMs]) => modifiedMs > (ours.get(osvKey(id)) ?? unknown)).map(([id]) => id);
  }

  async function* singles(folder: string, ids: string[], signal: AbortSignal): AsyncIterable<Part> {
    const fetchOne = (id: string): Promise<Item> =>
      bucket
        .get({ path: [folder, `${id}.json`], signal, optional: true }, async ({ body }) =>
          // A body that is cut off is fetched again, not skipped.
          readRecord((await readJson(body, MAX_RECORD_MIB)).text, id, fromOsv),
        )
        .catch((error: unknown) => {
          const { cause } = error as Error;
          if (cause instanceof BadBody) return { skipped: `${id}: ${cause.message}` };
          if (!isMissing(error)) throw error;
          return { skipped: `${id}: listed as modified, but not in the export` };
        });
    for (let at = 0; at < ids.length; at += PARALLEL_FETCHES) {
      const items = await Promise.all(ids.slice(at, at + PARALLEL_FETCHES).map(fetchOne));
      yield { name: `${folder} records`, items: () => items, mayBeEmpty: true };
    }
  }

  return async function* parts(context: ReadContext): AsyncIterable<Part> {
    const { cursor, signal, progress } = context;
    const startedMs = Date.now();
    const sinceMs = typeof cursor.syncedTo === 'number' ? cursor.syncedTo - LOOK_BACK_MS : undefined;
    const changed = sinceMs === undefined ? null : await changedIds(ecosystem, sinceMs, context);

    if (changed && changed.length <= MAX_SINGLE_FETCHES) yield* singles(ecosystem, changed, signal);
    else {
      progress(`${ecosystem}/all.zip`, 0);
      for await (const { path, etag } of download(bucket, { path: [ecosystem, 'all.zip'], signal }, cursor.etag)) {
        const { size } = await stat(path);
        const name = `${ecosystem}/all.zip`;
        yield { name, items: () => readOsvZip(path, (bytes) => progress(name, bytes / size)), cursor: { etag } };
      }
    }
    if (sinceMs !== undefined)
      yield* singles(NO_ECOSYSTEM, (await changedIds(NO_ECOSYSTEM, sinceMs, context)) ?? [], signal);
    yield { name: 'the cursor', items: () => [], cursor: { syncedTo: startedMs }, mayBeEmpty: true };
  };
}
