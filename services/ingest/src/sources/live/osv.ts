import { stat } from 'node:fs/promises';
import { BadBody, isMissing, isOptionalFolder, readText, type Remote } from '@assay/feeds';
import { z } from 'zod';
import { fromOsv, osvKey, readOsvZip } from '../../formats/osv.ts';
import { readRecord } from '../../formats/record.ts';
import { RECORD } from '../../read/limits.ts';
import type { Cursor, Item, Part, ReadContext } from '../../source.ts';
import { download } from './download.ts';
import { fetchIndex, hasLostIds, type Index } from './osv-index.ts';

const HOUR_MS = 3_600_000;
/** Past this many changes, the archive is quicker than a request each. */
const MAX_SINGLE_FETCHES = 2000;
const PARALLEL_FETCHES = 8;
/** Records reach the export out of order, so each sync looks this far behind the last one. */
const LOOK_BACK_MS = 7 * 24 * HOUR_MS;
/** Only the archive shows what has left a folder, and only one that is as new as the index. */
const ARCHIVE_AGAIN_MS = { usually: 24 * HOUR_MS, soon: HOUR_MS };
/** Where OSV exports records that no longer name an ecosystem, which are typically withdrawn. */
const NO_ECOSYSTEM = '[EMPTY]';

const Stored = z.object({
  syncedTo: z.number().optional(),
  archivedAt: z.number().default(0),
  archiveLagged: z.boolean().default(false),
  etag: z.string().nullish(),
  index: z.object({ count: z.int(), newestMs: z.number() }).nullish(),
});

const saving = (cursor: Cursor): Part => ({ name: 'the cursor', items: () => [], cursor, mayBeEmpty: true });

/** The ids that are newer upstream than here, and those that we do not hold at all. */
async function compare(index: Index | null, context: ReadContext) {
  const listed = [...(index?.recent ?? [])];
  const ours = await context.modifiedOf(listed.map(([id]) => osvKey(id)));
  return {
    newer: listed.filter(([id, modifiedMs]) => modifiedMs > (ours.get(osvKey(id)) ?? Infinity)).map(([id]) => id),
    unknown: listed.filter(([id]) => !ours.has(osvKey(id))).map(([id]) => id),
  };
}

export function osvBucket(bucket: Remote, ecosystem: string) {
  async function fetchRecord(folder: string, id: string, signal: AbortSignal): Promise<Item> {
    try {
      return await bucket.get({ path: [folder, `${id}.json`], signal, optional: true }, async ({ body }) => {
        const text = await readText(body, RECORD.bytes / 2 ** 20);
        // A body that is cut off is fetched again, not skipped.
        if (!text.trimEnd().endsWith('}')) throw new BadBody('it is not valid JSON');
        return readRecord(text, id, fromOsv);
      });
    } catch (error) {
      const { cause } = error as Error;
      if (cause instanceof BadBody) return { skipped: `${id}: ${cause.message}`, id };
      if (isMissing(error)) return { skipped: `${id}: listed as modified, but not in the export`, id };
      throw error;
    }
  }

  /** Returns whether any was skipped. */
  async function* singles(folder: string, ids: string[], signal: AbortSignal): AsyncGenerator<Part, boolean> {
    let lacking = false;
    for (let at = 0; at < ids.length; at += PARALLEL_FETCHES) {
      const items = await Promise.all(
        ids.slice(at, at + PARALLEL_FETCHES).map((id) => fetchRecord(folder, id, signal)),
      );
      lacking ||= items.some((item) => 'skipped' in item);
      yield { name: `${folder} records`, items: () => items, mayBeEmpty: true };
    }
    return lacking;
  }

  /** Returns the date of its newest record, or 0 when it has not changed. */
  async function* archive(known: unknown, { signal, progress }: ReadContext): AsyncGenerator<Part, number> {
    const name = `${ecosystem}/all.zip`;
    const nowMs = Date.now();
    let newestMs = 0;
    progress(name, 0);
    // A mirror may answer 403 for a folder that it lacks. Trying again would delay the next sync of the others.
    const request = { path: [ecosystem, 'all.zip'], signal, optional: isOptionalFolder(ecosystem) };
    for await (const { path, etag } of download(bucket, request, known)) {
      const { size } = await stat(path);
      async function* items() {
        for await (const item of readOsvZip(path, (bytes) => progress(name, bytes / size))) {
          if ('modifiedMs' in item && item.modifiedMs <= nowMs) newestMs = Math.max(newestMs, item.modifiedMs);
          yield item;
        }
      }
      yield { name, items, cursor: { etag } };
    }
    return newestMs;
  }

  return async function* parts(context: ReadContext): AsyncIterable<Part> {
    const { signal } = context;
    const startedMs = Date.now();
    const stored = Stored.parse(context.cursor);
    const sinceMs = (stored.syncedTo ?? startedMs) - LOOK_BACK_MS;
    const index = await fetchIndex(bucket, ecosystem, sinceMs, signal);
    const { newer, unknown } = await compare(index, context);

    const lost = index && stored.index && hasLostIds(stored.index, index, unknown);
    // Storing the records that joined hides the loss, so it is noted first.
    if (lost) yield saving({ archivedAt: 0 });

    // Single records come first, so that an archive that fails holds up no new advisory.
    const singly = index && stored.syncedTo !== undefined && newer.length + unknown.length <= MAX_SINGLE_FETCHES;
    const fetched = new Set(singly ? [...unknown, ...newer] : []);
    const lacking = yield* singles(ecosystem, [...fetched], signal);
    if (stored.syncedTo !== undefined) {
      const withdrawn = await compare(await fetchIndex(bucket, NO_ECOSYSTEM, sinceMs, signal), context);
      yield* singles(NO_ECOSYSTEM, withdrawn.newer, signal);
    }

    const againMs = ARCHIVE_AGAIN_MS[lacking || stored.archiveLagged ? 'soon' : 'usually'];
    if (!singly || lost || startedMs - stored.archivedAt >= againMs) {
      const newestMs = yield* archive(stored.etag, context);
      yield saving({ archivedAt: startedMs, archiveLagged: newestMs < (index?.newestMs ?? 0) });
      const behind = await compare(index, context);
      yield* singles(
        ecosystem,
        [...behind.unknown, ...behind.newer].filter((id) => !fetched.has(id)),
        signal,
      );
    }
    yield saving({ syncedTo: startedMs, index: index && { count: index.count, newestMs: index.newestMs } });
  };
}
