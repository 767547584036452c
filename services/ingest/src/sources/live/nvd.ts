import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { fromNvd } from '../../formats/nvd.ts';
import { parseOrThrow, readRecord } from '../../formats/record.ts';
import type { Part, ReadContext } from '../../source.ts';
import { get } from './http.ts';

const PAGE_SIZE = 2000;
const MAX_WINDOW_MS = 120 * 86_400_000;
/** A change can become visible some time after its own date, and our clock is not NVD's. */
const OVERLAP_MS = 15 * 60_000;

const Page = z.object({ totalResults: z.int(), vulnerabilities: z.array(z.unknown()) });

/** One paged query. Without `from` it asks for everything. */
const Pass = z.object({ from: z.number().optional(), to: z.number(), next: z.int(), total: z.int().optional() });
type Pass = z.infer<typeof Pass>;
const Cursor = z.object({ syncedTo: z.number().optional(), pass: Pass.nullish() });

export interface NvdOptions {
  url: string;
  apiKey: string | undefined;
  pauseMs: number;
  retryMs: number;
}

export function nvdApi({ url, apiKey, pauseMs, retryMs }: NvdOptions) {
  let lastRequestMs = 0;

  async function fetchPage({ from, to, next }: Pass, signal: AbortSignal) {
    const address = new URL(url);
    address.searchParams.set('resultsPerPage', String(PAGE_SIZE));
    address.searchParams.set('startIndex', String(next));
    if (from !== undefined) {
      address.searchParams.set('lastModStartDate', new Date(from).toISOString());
      address.searchParams.set('lastModEndDate', new Date(to).toISOString());
    }
    await sleep(Math.max(0, lastRequestMs + pauseMs - Date.now()), undefined, { signal });
    const fetching = { signal, retryMs: Math.max(retryMs, pauseMs), headers: apiKey ? { apiKey } : undefined };
    return get(address, fetching, async (body) => {
      const page = parseOrThrow(Page, await json(body), 'the page');
      // Under load NVD answers 200 with nothing in it. Believing that would end the pass early.
      const expected = next < page.totalResults || (page.totalResults === 0 && (from === undefined || next > 0));
      if (expected && page.vulnerabilities.length === 0) throw new Error(`the page at ${next} is empty`);
      return page;
    }).finally(() => (lastRequestMs = Date.now()));
  }

  return async function* parts({ cursor, signal, progress }: ReadContext): AsyncIterable<Part> {
    const now = Date.now();
    let { syncedTo, pass } = Cursor.parse(cursor);
    if (pass) lastRequestMs ||= now; // The process that crashed may have made a request a moment ago.

    while (pass || syncedTo === undefined || syncedTo < now) {
      const from = syncedTo === undefined ? undefined : syncedTo - OVERLAP_MS;
      const current: Pass = pass ?? { from, to: Math.min(now, (from ?? now) + MAX_WINDOW_MS), next: 0 };
      const { totalResults: total, vulnerabilities } = await fetchPage(current, signal);
      // A record that changes during the pass leaves the window and moves later ones back across the page boundary.
      const shrunk = Math.max(0, (current.total ?? total) - total);
      const next = shrunk > 0 ? Math.max(0, current.next - shrunk) : current.next + vulnerabilities.length;
      pass = next < total ? { ...current, next, total } : null;
      if (!pass) syncedTo = current.to;
      progress('NVD API', total === 0 ? 1 : next / total);
      yield {
        name: `the NVD page at ${current.next}`,
        items: () =>
          vulnerabilities.map((record, at) =>
            readRecord(JSON.stringify(record), `record ${current.next + at + 1}`, fromNvd),
          ),
        cursor: { syncedTo, pass },
        mayBeEmpty: true,
      };
    }
  };
}
