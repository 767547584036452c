import { hash } from 'node:crypto';
import { remote } from '@assay/feeds';
import { mockServer, osvRecord, zipOf } from '@assay/testing';
import { messageOf } from '@assay/text';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { osvBucket } from './osv.ts';

const HOUR_MS = 3_600_000;
const wait = (hours) => vi.setSystemTime(Date.now() + hours * HOUR_MS);
const record = (id) => osvRecord(id, 'npm/some-widget', ['introduced 0'], { modified: new Date().toISOString() });

afterEach(() => vi.useRealTimers());

/** A mirror of two records that has been synced once. It answers 403 for what it lacks, `[EMPTY]` included. */
async function syncedMirror() {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2026-03-01T00:00:00Z') });
  const [files, cursor, held] = [{}, {}, new Map()];
  const server = await mockServer(({ pathname }, response, { headers }) => {
    const file = files[pathname.replace('/npm/', '')] ?? 403;
    if (typeof file === 'number') return response.writeHead(file).end();
    const etag = hash('sha1', file);
    response.writeHead(headers['if-none-match'] === etag ? 304 : 200, { etag }).end(file);
  });
  onTestFinished(server.close);
  const parts = osvBucket(remote(server.url, { retryMs: 1 }), 'npm');
  const modifiedOf = async (keys) => new Map([...held].filter(([key]) => keys.includes(key)));

  const mirror = {
    files,
    cursor,
    held,
    records: [record('GHSA-a'), record('GHSA-b')],
    asked: () => server.requests.map(({ url }) => decodeURIComponent(url.pathname)),
    async publish(records, archived = records) {
      files['modified_id.csv'] = records.map(({ id, modified }) => `${modified},${id}`).join('\n');
      for (const one of records) files[`${one.id}.json`] = JSON.stringify(one);
      files['all.zip'] = await zipOf(archived);
    },
    /** Returns the names of the parts that held records. */
    async sync() {
      const names = new Set();
      server.requests.length = 0;
      const context = { cursor: { ...cursor }, signal: new AbortController().signal, progress() {}, modifiedOf };
      for await (const part of parts(context)) {
        for await (const { key, modifiedMs } of part.items()) {
          if (key) held.set(key, Math.max(modifiedMs, held.get(key) ?? 0));
          if (key) names.add(part.name);
        }
        Object.assign(cursor, part.cursor);
      }
      return [...names];
    },
  };
  await mirror.publish(mirror.records);
  expect(await mirror.sync()).toEqual(['npm/all.zip']);
  wait(0.2);
  return mirror;
}

test('a 403 for the index of withdrawals means that there is none', async () => {
  const mirror = await syncedMirror();
  await mirror.publish([...mirror.records, record('GHSA-c')]);
  expect(await mirror.sync()).toEqual(['npm records']);
  expect(mirror.asked()).toEqual(['/npm/modified_id.csv', '/npm/GHSA-c.json', '/[EMPTY]/modified_id.csv']);
});

test('a mirror that refuses everything fails the sync', async () => {
  const mirror = await syncedMirror();
  for (const name of Object.keys(mirror.files)) delete mirror.files[name];
  expect(await mirror.sync().catch(messageOf)).toMatch(/all.zip failed: HTTP 403/);
});

test.each([[[]], [['GHSA-c']], [['GHSA-c', 'GHSA-d']]])(
  'the archive is read again, once, when an id leaves the index and %j join it',
  async (joining) => {
    const mirror = await syncedMirror();
    await mirror.publish([mirror.records[0], ...joining.map(record)]);
    expect(await mirror.sync()).toContain('npm/all.zip');
    await mirror.sync();
    expect(mirror.asked()).not.toContain('/npm/all.zip');
  },
);

test('an archive that fails holds up no new record, and is still owed', async () => {
  const mirror = await syncedMirror();
  const records = [mirror.records[0], record('GHSA-c')];
  await mirror.publish(records);
  mirror.files['all.zip'] = 500;
  expect(await mirror.sync().catch(messageOf)).toContain('HTTP 500');
  expect(mirror.held.has('osv:GHSA-c')).toBe(true);
  await mirror.publish(records);
  expect(await mirror.sync()).toEqual(['npm/all.zip']);
});

test('an archive that lags behind the index is read again after an hour, and any after a day', async () => {
  const mirror = await syncedMirror();
  const records = [mirror.records[0], record('GHSA-c')];
  await mirror.publish(records, mirror.records.toReversed());
  await mirror.sync();
  for (const [hours, read] of [
    [0.5, false],
    [0.5, true],
    [23, false],
    [1, true],
  ]) {
    wait(hours);
    records[0] = record('GHSA-a');
    await mirror.publish(records);
    expect((await mirror.sync()).includes('npm/all.zip')).toBe(read);
  }
});

test('a listed record that the mirror does not serve by itself comes with the archive', async () => {
  const mirror = await syncedMirror();
  await mirror.publish([...mirror.records, record('GHSA-c')]);
  delete mirror.files['GHSA-c.json'];
  expect(await mirror.sync()).toEqual([]);
  wait(1);
  await mirror.sync();
  expect(mirror.held.has('osv:GHSA-c')).toBe(true);
});

test('a cursor that the release stored is taken up, with one reading of the archive', async () => {
  const mirror = await syncedMirror();
  for (const name of Object.keys(mirror.cursor)) if (!['syncedTo', 'etag'].includes(name)) delete mirror.cursor[name];
  await mirror.publish([mirror.records[0], record('GHSA-c')]);
  expect(await mirror.sync()).toEqual(['npm records', 'npm/all.zip']);
});
