import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { BadBody, readJson } from '../http/body.ts';
import { remote } from '../http/remote.ts';
import type { FeedSettings } from '../settings.ts';
import { afterPage, Cursor, passFor, type Pass } from './cursor.ts';

const PAGE_SIZE = 2000;
const MAX_PAGE_MIB = 128;
/** A page can take minutes to begin. Cloudflare, in front of NVD, gives up after about two. */
const SILENCE_MS = 240_000;
const MAX_RESTARTS = 3;

const Page = z.object({
  startIndex: z.int().optional(),
  totalResults: z.int().nonnegative(),
  vulnerabilities: z.array(z.unknown()),
});
const Named = z.object({ cve: z.object({ id: z.string() }) });

/** It goes into the cursor, so it is short and plain whatever the record holds. */
function markOf(record: unknown): string {
  const id = Named.safeParse(record).data?.cve.id;
  return id === undefined ? '' : hash('sha1', id).slice(0, 12);
}

/** A record that is nested too deeply to be written out becomes `null`, which a reader counts and skips. */
function textOf(record: unknown): string {
  try {
    return JSON.stringify(record);
  } catch {
    return 'null';
  }
}

function pageIn(json: unknown, { from, next }: Pass) {
  const page = Page.safeParse(json).data;
  if (!page) throw new BadBody('it is not a page of the NVD API');
  const { startIndex = next, totalResults: total, vulnerabilities: records } = page;
  // Under load NVD answers 200 with nothing in it. Believing that would end the pass early.
  if (records.length === 0 && (next < total || (total === 0 && from === undefined)))
    throw new BadBody(`the page at ${next} is empty`);
  if (records.length > 0 && (startIndex !== next || total === 0))
    throw new BadBody(`the page at ${next} contradicts itself or the request`);
  return { total, records };
}

export function nvdApi({ NVD_URL, NVD_API_KEY: apiKey, NVD_PAUSE_MS, FEEDS_RETRY_MS }: FeedSettings) {
  const pauseMs = NVD_PAUSE_MS ?? (apiKey ? 700 : 6500);
  const keys = apiKey ? { apiKey } : undefined;
  const api = remote(NVD_URL, { retryMs: Math.max(FEEDS_RETRY_MS, pauseMs), silenceMs: SILENCE_MS, keys });
  let lastRequestMs = 0;

  async function fetchPage(pass: Pass, signal: AbortSignal) {
    const query = {
      resultsPerPage: String(PAGE_SIZE),
      startIndex: String(pass.next),
      ...(pass.from !== undefined && {
        lastModStartDate: new Date(pass.from).toISOString(),
        lastModEndDate: new Date(pass.to).toISOString(),
      }),
    };
    await sleep(Math.max(0, lastRequestMs + pauseMs - Date.now()), undefined, { signal });
    return api
      .get({ query, signal }, async ({ body }) => pageIn(await readJson(body, MAX_PAGE_MIB), pass))
      .finally(() => (lastRequestMs = Date.now()));
  }

  return {
    /** What has changed since a cursor, or everything for an empty one. Records are JSON, and may come twice. */
    async *pages(stored: unknown, signal: AbortSignal) {
      const nowMs = Date.now();
      let cursor = Cursor.parse(stored);
      if (cursor.pass) lastRequestMs ||= nowMs; // The process that crashed may have made a request a moment ago.

      for (let restarts = 0; cursor.pass || (cursor.syncedTo ?? 0) < nowMs;) {
        const pass = passFor(cursor, nowMs);
        const { total, records } = await fetchPage(pass, signal);
        const after = afterPage(
          cursor,
          pass,
          { total, ids: records.map(markOf) },
          { nowMs, mayRestart: restarts === 0 },
        );
        cursor = after.cursor;
        const fraction = total === 0 ? 1 : Math.min(1, (pass.next + records.length) / total);
        yield { start: pass.next, records: records.map(textOf), fraction, cursor };
        if (after.outcome === 'held') return;
        if (after.outcome === 'shifted' && ++restarts > MAX_RESTARTS)
          throw new Error("NVD's pages kept shifting while they were read");
      }
    },
  };
}
