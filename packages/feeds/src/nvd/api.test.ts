import { messageOf } from '@assay/text';
import { eventually, mockServer } from '@assay/testing';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { nvdApi } from './api.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const START_MS = Date.parse('2026-03-01T00:00:00Z');
const idsOf = (records) => records.map(({ id }) => id);
const dated = (count, agoMs) =>
  Array.from({ length: count }, (_, at) => ({ id: `CVE-2026-${at}`, ms: START_MS - agoMs }));
const synced = (agoMs = 2 * HOUR_MS) => ({ syncedTo: START_MS - agoMs, rereadAt: START_MS - agoMs });
const wait = (ms) => vi.setSystemTime(Date.now() + ms);
const NOTHING = JSON.stringify({ totalResults: 0, vulnerabilities: [] });

afterEach(() => vi.useRealTimers());

/** An NVD that filters by date, in pages of four. `before` sees each request by its number, and may answer it. */
async function nvdWith(records, cursor = {}, before = () => {}) {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'], now: START_MS, shouldAdvanceTime: true });
  const server = await mockServer(({ searchParams: query }, response) => {
    if (before(server.requests.length, response) === response) return;
    const [from, to] = ['lastModStartDate', 'lastModEndDate'].map((name) => Date.parse(query.get(name)));
    const found = records.filter(({ ms }) => !(ms < from || ms > to));
    const startIndex = Number(query.get('startIndex'));
    const vulnerabilities = found.slice(startIndex, startIndex + 4).map((cve) => ({ cve }));
    response.end(JSON.stringify({ startIndex, totalResults: found.length, vulnerabilities }));
  });
  onTestFinished(server.close);
  const settings = { NVD_URL: server.url, NVD_API_KEY: 'the-api-key', NVD_PAUSE_MS: 0, FEEDS_RETRY_MS: 1 };
  return {
    cursor,
    asked: (name) => server.requests.map(({ url }) => url.searchParams.get(name)),
    /** Returns the ids that a sync has read, and keeps its cursor as ingest does. */
    async sync(maxPages = 30) {
      const seen = new Set();
      for await (const page of nvdApi(settings).pages(cursor, new AbortController().signal)) {
        for (const record of page.records) seen.add(JSON.parse(record)?.cve?.id);
        Object.assign(cursor, JSON.parse(JSON.stringify(page.cursor)));
        if (--maxPages === 0) break;
      }
      return [...seen];
    },
  };
}

test('a window that is falsely empty is asked for again, however often', async () => {
  const records = dated(3, HOUR_MS);
  const nvd = await nvdWith(records, synced(), (number, response) => number <= 3 && response.end(NOTHING));
  for (let lie = 0; lie < 3; lie++, wait(3 * HOUR_MS)) expect(await nvd.sync()).toEqual([]);
  expect(nvd.cursor).toMatchObject(synced());
  expect(await nvd.sync()).toEqual(idsOf(records));
});

test('days without a change are not believed, and everything is read', async () => {
  const records = dated(3, 200 * DAY_MS);
  const nvd = await nvdWith(records, synced(210 * DAY_MS), (number, response) => number === 1 && response.end(NOTHING));
  expect(await nvd.sync()).toEqual(idsOf(records));
  expect(nvd.asked('lastModStartDate')).toEqual([expect.any(String), null]);
});

test('a long gap is crossed in windows of at most 120 days that leave no hole', async () => {
  const records = [290, 170, 50].map((days) => ({ id: `CVE-2025-${days}`, ms: START_MS - days * DAY_MS }));
  const nvd = await nvdWith(records, synced(300 * DAY_MS));
  expect(await nvd.sync()).toEqual(idsOf(records));
  const [starts, ends] = ['lastModStartDate', 'lastModEndDate'].map((name) => nvd.asked(name).map(Date.parse));
  expect(starts).toHaveLength(3);
  for (const [at, start] of starts.entries()) {
    expect(ends[at] - start).toBeLessThanOrEqual(120 * DAY_MS);
    expect(start).toBeLessThan(ends[at - 1] ?? synced(300 * DAY_MS).syncedTo);
  }
});

test.each([
  ['one leaves the page that was read and one enters at the end', [0], [12]],
  ['more leave than the pages overlap, and as many enter', [0, 1, 2], [12, 12, 12]],
  ['the records that the next page should repeat leave', [2, 3], [12, 12]],
  ['one enters the page that was read and a later one leaves', [9], [0]],
  ['one enters the page that was read', [], [1]],
])('no record is missed when %s', async (_, leaving, entering) => {
  const records = dated(12, HOUR_MS);
  const nvd = await nvdWith(records, synced(), (number) => {
    if (number !== 2) return;
    for (const at of leaving) records[at].ms = START_MS + HOUR_MS;
    for (const [n, at] of entering.entries()) records.splice(at, 0, { id: `CVE-2020-${n}`, ms: START_MS - HOUR_MS });
  });
  const seen = await nvd.sync();
  expect(seen).toEqual(expect.arrayContaining(idsOf(records.filter(({ ms }) => ms < START_MS))));
  expect(nvd.cursor.pass).toBeNull();
});

test('a first pass does not start again for a record that enters, which the next window has', async () => {
  const records = dated(8, DAY_MS);
  const late = { id: 'CVE-2020-1', ms: START_MS + HOUR_MS };
  const nvd = await nvdWith(records, {}, (number) => number === 2 && records.unshift(late));
  expect(await nvd.sync()).toHaveLength(8);
  expect(nvd.asked('startIndex')).toEqual(['0', '2', '4', '6']);
  wait(2 * HOUR_MS);
  expect(await nvd.sync()).toEqual([late.id]);
});

test('pages that never follow on are an error, and the cursor stays', async () => {
  const records = dated(12, HOUR_MS);
  const nvd = await nvdWith(records, synced(), () => records.reverse());
  await expect(nvd.sync()).rejects.toThrow('kept shifting');
  expect(nvd.cursor).toEqual({ ...synced(), pass: null });
});

test('a resumed pass whose records were all re-dated starts again', async () => {
  const records = dated(8, HOUR_MS);
  const nvd = await nvdWith(records, synced());
  await nvd.sync(1);
  for (const record of records) record.ms = START_MS + HOUR_MS;
  wait(2 * HOUR_MS);
  expect(await nvd.sync()).toEqual(idsOf(records));
  expect(nvd.asked('startIndex').slice(0, 3)).toEqual(['0', '2', '0']);
});

test('the past week is read again once a day, for a record that showed up late', async () => {
  const records = dated(1, HOUR_MS);
  const nvd = await nvdWith(records, synced());
  await nvd.sync();
  records.push({ id: 'CVE-2020-1', ms: START_MS - 5 * DAY_MS });
  for (const [hours, found] of [
    [2, false],
    [22, true],
    [2, false],
  ]) {
    wait(hours * HOUR_MS);
    expect((await nvd.sync()).includes('CVE-2020-1')).toBe(found);
  }
});

test.each([
  ['between passes', { syncedTo: START_MS - 2 * HOUR_MS, pass: null }, 0],
  ['in its first pass', { pass: { to: START_MS, next: 4, total: 8 } }, 4],
  [
    'in a window',
    { syncedTo: START_MS - 2 * HOUR_MS, pass: { from: START_MS - 3 * HOUR_MS, to: START_MS, next: 4, total: 8 } },
    0,
  ],
])('a cursor that the release stored %s is taken up', async (_, cursor, first) => {
  const records = dated(8, HOUR_MS);
  const nvd = await nvdWith(records, cursor);
  expect((await nvd.sync()).slice(0, 8 - first)).toEqual(idsOf(records.slice(first)));
  expect(cursor.pass).toBeNull();
  expect(cursor.syncedTo).toBeGreaterThanOrEqual(START_MS);
});

test.each([
  ['nothing at all', NOTHING, 'is empty'],
  ['another page', JSON.stringify({ startIndex: 7, totalResults: 8, vulnerabilities: [{}] }), 'contradicts'],
  ['a page of a proxy', '<html>', 'not valid JSON'],
])('a first pass that gets %s fails', async (_, body, reason) => {
  const nvd = await nvdWith([], {}, (_number, response) => response.end(body));
  expect(await nvd.sync().catch(messageOf)).toContain(reason);
  expect(nvd.cursor).toEqual({});
});

test("a refusal shows NVD's reason, without the key", async () => {
  const nvd = await nvdWith([], {}, (_, response) =>
    response.writeHead(404, { message: 'Invalid apiKey the-api-key' }).end(),
  );
  expect(await nvd.sync().catch(messageOf)).toMatch(/failed: HTTP 404 \(Invalid apiKey \*\*\*\)$/);
  expect(nvd.asked('startIndex')).toHaveLength(1);
});

test('a record that is nested too deeply does not cost its page', async () => {
  const page = `{"totalResults":2,"vulnerabilities":[${'['.repeat(50_000)}${']'.repeat(50_000)},{"cve":{"id":"CVE-2026-1"}}]}`;
  const nvd = await nvdWith([], {}, (_, response) => response.end(page));
  expect(await nvd.sync()).toEqual([undefined, 'CVE-2026-1']);
});

test('52x is tried again', async () => {
  const statuses = [520, 522, 524];
  const nvd = await nvdWith(
    dated(2, HOUR_MS),
    {},
    (number, response) => number <= 3 && response.writeHead(statuses[number - 1]).end(),
  );
  expect(await nvd.sync()).toHaveLength(2);
});

test('a page may take three minutes to begin, but not for ever', async () => {
  const waiting = [];
  const nvd = await nvdWith([], synced(), (_, response) => waiting.push(response) && response);
  const syncing = nvd.sync();
  for (const [count, ms] of [
    [1, 250_000],
    [2, 180_000],
  ]) {
    await eventually(() => expect(waiting).toHaveLength(count));
    vi.advanceTimersByTime(ms);
  }
  waiting[1].end(JSON.stringify({ totalResults: 1, vulnerabilities: [{ cve: { id: 'CVE-2026-1' } }] }));
  expect(await syncing).toEqual(['CVE-2026-1']);
  expect(waiting).toHaveLength(2);
});
