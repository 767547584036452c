import { z } from 'zod';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const MAX_WINDOW_MS = 120 * DAY_MS;
/** A change can become visible some time after its own date, and our clock is not NVD's. */
const WINDOW_OVERLAP_MS = 2 * HOUR_MS;
/** For changes that became visible later still, or that an answer left out. */
const REREAD = { everyMs: DAY_MS, backMs: 7 * DAY_MS };
/** NVD is never quiet for this long. */
const MAX_QUIET_MS = 2 * DAY_MS;
/** How many records of a page the next one repeats, to show that it follows on. */
const PAGE_OVERLAP = 100;

/** One paged query. Without `from` it asks for everything. */
const Pass = z.object({
  from: z.number().optional(),
  to: z.number(),
  next: z.int(),
  total: z.int().optional(),
  /** The ids that the page at `next` should begin with. A pass that an earlier release began has none. */
  expected: z.array(z.string()).optional(),
});
export type Pass = z.infer<typeof Pass>;

export const Cursor = z.object({
  syncedTo: z.number().optional(),
  rereadAt: z.number().optional(),
  pass: Pass.nullish(),
});
export type Cursor = z.infer<typeof Cursor>;

export interface Page {
  total: number;
  ids: string[];
}

/** The pass that is under way, else the next one. */
export function passFor({ syncedTo, rereadAt = 0, pass }: Cursor, nowMs: number): Pass {
  // Records leave a window, so one is resumed only if its next page can be checked.
  if (pass && (pass.expected || pass.from === undefined)) return pass;
  if (syncedTo === undefined) return { to: nowMs, next: 0 };
  const from = syncedTo - (nowMs - rereadAt >= REREAD.everyMs ? REREAD.backMs : WINDOW_OVERLAP_MS);
  return { from, to: Math.min(nowMs, from + MAX_WINDOW_MS), next: 0 };
}

/** Whether no record can lie between the last page and this one, although some may have left the pages before. */
function followsOn({ next, total: before = 0, expected = [] }: Pass, { total, ids }: Page): boolean {
  if (next === 0) return true;
  if (ids.length === 0 || before - total > expected.length) return false;
  return expected.length === 0 || expected.some((id) => ids.includes(id));
}

/** Whether a record has entered the pages that are already read. */
const isPushedOn = ({ expected = [] }: Pass, { ids }: Page) => expected.some((id, at) => ids.indexOf(id) > at);

/**
 * The cursor after a page. `held` ends the sync with the cursor where it was, and `shifted` has the pass start again.
 * `mayRestart` allows that for a record that entered late, which a later re-read would find too.
 */
export function afterPage(
  cursor: Cursor,
  pass: Pass,
  page: Page,
  { nowMs, mayRestart }: { nowMs: number; mayRestart: boolean },
): { cursor: Cursor; outcome: 'read' | 'held' | 'shifted' } {
  const { from, to } = pass;
  const { syncedTo = to } = cursor;
  // What enters the whole list is dated after the pass began, so the next window has it.
  if (!followsOn(pass, page) || (mayRestart && from !== undefined && isPushedOn(pass, page)))
    return { cursor: { ...cursor, pass: null }, outcome: 'shifted' };

  // NVD sometimes says that a window is empty when it is not, so an empty one never moves the cursor.
  if (page.total === 0) {
    if (nowMs - syncedTo <= MAX_QUIET_MS) return { cursor: { ...cursor, pass: null }, outcome: 'held' };
    return { cursor: { ...cursor, pass: { to: nowMs, next: 0 } }, outcome: 'read' };
  }

  const end = pass.next + page.ids.length;
  if (end < page.total) {
    const overlap = Math.min(PAGE_OVERLAP, Math.floor(page.ids.length / 2));
    const expected = page.ids.slice(page.ids.length - overlap);
    return {
      cursor: { ...cursor, pass: { from, to, next: end - overlap, total: page.total, expected } },
      outcome: 'read',
    };
  }
  const reread = from === undefined || from <= syncedTo - REREAD.backMs;
  return { cursor: { syncedTo: to, rereadAt: reread ? nowMs : cursor.rereadAt, pass: null }, outcome: 'read' };
}
