import { stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { fromOsv, osvKey, readOsvZip } from '../../formats/osv.ts';
import { readRecord } from '../../formats/record.ts';
import { readBytes, readLines } from '../../read/bytes.ts';
import type { Item, Part, ReadContext } from '../../source.ts';
import { download, get, isNotFound, type Fetching } from './http.ts';

/** Past this many changes, the archive is quicker than a request each. */
const MAX_SINGLE_FETCHES = 2000;
const PARALLEL_FETCHES = 8;
/** Records reach the export out of order, so each sync looks this far behind the last one. */
const LOOK_BACK_MS = 7 * 86_400_000;
/** Where OSV exports records that no longer name an ecosystem, which are typically withdrawn. */
const NO_ECOSYSTEM = '[EMPTY]';

export function osvBucket(base: string, ecosystem: string, retryMs: number) {
  const address = (folder: string, file: string) =>
    new URL(`${base.replace(/\/$/, '')}/${encodeURIComponent(folder)}/${encodeURIComponent(file)}`);

  /** The ids in a folder that are newer upstream than here, or null when the mirror has no index. */
  async function changedIds(
    folder: string,
    sinceMs: number,
    context: ReadContext,
    fetching: Fetching,
  ): Promise<string[] | null> {
    const listed = new Map<string, number>();
    let valid = 0;
    try {
      for await (const { path } of download(address(folder, 'modified_id.csv'), fetching)) {
        for await (const lines of readLines(readBytes(path))) {
          for (const [date = '', id = ''] of lines.map((line) => line.trim().split(','))) {
            const modifiedMs = /^[\w.:-]+$/.test(id) ? Date.parse(date) : NaN;
            if (modifiedMs > 0) valid++;
            if (modifiedMs > sinceMs) listed.set(id, modifiedMs);
          }
        }
      }
    } catch (error) {
      if (!isNotFound(error)) throw error;
    }
    if (valid === 0) return null;
    const ours = await context.modifiedOf([...listed.keys()].map(osvKey));
    const unknown = folder === NO_ECOSYSTEM ? Infinity : -1;
    return [...listed].filter(([id, modifiedMs]) => modifiedMs > (ours.get(osvKey(id)) ?? unknown)).map(([id]) => id);
  }

  async function* singles(folder: string, ids: string[], fetching: Fetching): AsyncIterable<Part> {
    const fetchOne = (id: string): Promise<Item> =>
      get(address(folder, `${id}.json`), fetching, async (body) => {
        const content = await text(body);
        JSON.parse(content); // A body that is cut off is fetched again, not skipped.
        return readRecord(content, id, fromOsv);
      }).catch((error: unknown) => {
        if ((error as Error).cause instanceof SyntaxError) return { skipped: `${id}: it is not valid JSON` };
        if (!isNotFound(error)) throw error;
        return { skipped: `${id}: listed as modified, but not in the export` };
      });
    for (let at = 0; at < ids.length; at += PARALLEL_FETCHES) {
      const items = await Promise.all(ids.slice(at, at + PARALLEL_FETCHES).map(fetchOne));
      yield { name: `${folder} records`, items: () => items, mayBeEmpty: true };
    }
  }

  return async function* parts(context: ReadContext): AsyncIterable<Part> {
    const { cursor, signal, progress } = context;
    const fetching = { signal, retryMs };
    const startedMs = Date.now();
    const sinceMs = typeof cursor.syncedTo === 'number' ? cursor.syncedTo - LOOK_BACK_MS : undefined;
    const changed = sinceMs === undefined ? null : await changedIds(ecosystem, sinceMs, context, fetching);

    if (changed && changed.length <= MAX_SINGLE_FETCHES) yield* singles(ecosystem, changed, fetching);
    else {
      progress(`${ecosystem}/all.zip`, 0);
      for await (const { path, etag } of download(address(ecosystem, 'all.zip'), fetching, cursor.etag)) {
        const { size } = await stat(path);
        const name = `${ecosystem}/all.zip`;
        yield { name, items: () => readOsvZip(path, (bytes) => progress(name, bytes / size)), cursor: { etag } };
      }
    }
    if (sinceMs !== undefined)
      yield* singles(NO_ECOSYSTEM, (await changedIds(NO_ECOSYSTEM, sinceMs, context, fetching)) ?? [], fetching);
    yield { name: 'the cursor', items: () => [], cursor: { syncedTo: startedMs }, mayBeEmpty: true };
  };
}
