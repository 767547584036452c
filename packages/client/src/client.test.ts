import { text } from 'node:stream/consumers';
import { mockServer } from '@assay/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { AssayError, createClient } from './index.ts';

const RESULT = {
  supported: false,
  product: 'a',
  version: '1',
  verdict: 'unknown',
  ecosystem: null,
  also_in: [],
  supply_chain: null,
  supply_chain_monitored: false,
  typosquat: null,
};
const CHECK = { query: { product: '@a/b', version: '1+2', ecosystem: undefined } };

/** A server that gives these responses in turn, and then repeats the last. */
async function answering(...responses) {
  const seen = [];
  const server = await mockServer(async (_url, response, request) => {
    seen.push([request.method, request.url, await text(request)]);
    const given = responses[seen.length - 1] ?? responses.at(-1);
    if (typeof given === 'function') return given(response, seen.at(-1)[2]);
    const [status, body, headers] = given;
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  onTestFinished(server.close);
  return { seen, ...createClient({ url: `${server.url}/`, apiKey: 'key' }) };
}

test('a request is made from the table of endpoints, with its values escaped', async () => {
  const { call, seen } = await answering([200, RESULT], [204], [200, { results: [], count: 0 }]);
  await call('check', CHECK);
  await call('deleteWebhook', { params: { id: 'a/b?' } });
  await call('checkBatch', { query: { include: 'cves' }, body: { items: [] } });
  expect(seen).toEqual([
    ['GET', '/v1/check?product=%40a%2Fb&version=1%2B2', ''],
    ['DELETE', '/v1/webhooks/a%2Fb%3F', ''],
    ['POST', '/v1/check/batch?include=cves', '{"items":[]}'],
  ]);
});

test('components are sent with coverage=all, and the rows of a server that ignores it are taken', async () => {
  const component = { ref: null, purl: 'pkg:deb/debian/a@1', name: 'a', version: '1', context: { source: 'b' } };
  const row = {
    ...{ bom_ref: null, purl: component.purl, name: 'a', version: '1', ecosystem: null, result: null, error: null },
    ...{ outside_coverage: true, outside_coverage_reason: 'os_package' },
  };
  const summary = {
    ...{ component_count: 1, mapped_count: 0, outside_coverage_count: 1, compromised_count: 0, billed_calls: 1 },
    risk_state_counts: { critical: 0, high: 0, elevated: 0, low: 0, none: 0 },
    verdict_counts: { block: 0, warn: 0, unknown: 1, allow: 0 },
    spec_version: '1.5',
  };
  const { checkComponents, seen } = await answering([200, { summary, results: [row] }]);
  expect(await checkComponents([component])).toEqual([row]);
  expect(seen[0][1]).toBe('/v1/sbom?coverage=all');
});

test("a later server's fields, values and time zones are passed on", async () => {
  const later = {
    ...RESULT,
    ecosystem: 'new',
    also_in: ['new'],
    reason: 'new',
    dataset: 'new',
    stale: true,
    last_updated: '2030-01-01T00:00:00+01:00',
    typosquat: { detected: true, kind: 'new', resembles: 'b', likely_intended: [], confidence: 1, ecosystem: 'new' },
    added: { nested: true },
  };
  expect(await (await answering([200, later])).call('check', CHECK)).toEqual(later);
});

test.each([
  { verdict: 'new' },
  { risk_state: 'new' },
  { verdict: undefined },
  { verdict: null },
  { supported: 'yes' },
  { supply_chain: {} },
  { also_in: 'npm' },
  { also_in: [1] },
  { cves: [{ cve_id: 'CVE-2024-1000' }] },
])('%j is no answer', async (change) => {
  const { call } = await answering([200, { ...RESULT, ...change }]);
  await expect(call('check', CHECK)).rejects.toThrow('not an answer from Assay');
});

test('a short Retry-After is waited for, four attempts in all, and a long one is not', async () => {
  const busy = (seconds) => [429, { detail: 'Too many.' }, { 'retry-after': seconds }];
  expect(await (await answering(busy(0), [200, RESULT])).call('check', CHECK)).toEqual(RESULT);
  for (const [seconds, attempts] of [
    [0, 4],
    [3600, 1],
  ]) {
    const { call, seen } = await answering(busy(seconds));
    await expect(call('check', CHECK)).rejects.toThrow('answered 429: Too many.');
    expect(seen).toHaveLength(attempts);
  }
});

/** Answers a batch with a row for each item but the first `lost`. */
const batchLosing = (lost) => (response, body) => {
  const results = JSON.parse(body)
    .items.slice(lost)
    .map((item) => ({ ...item, result: RESULT, error: null }));
  response.end(JSON.stringify({ results, count: results.length }));
};
const itemsOf = (length) => Array.from({ length }, (_, at) => ({ product: `p${at}`, version: '1' }));

test.each([
  [0, []],
  [100, [100]],
  [201, [100, 100, 1]],
])('%i items are sent in batches of %j, and come back in order', async (count, sizes) => {
  const { checkItems, seen } = await answering(batchLosing(0));
  expect(await checkItems(itemsOf(count), { include: 'cves' })).toMatchObject(itemsOf(count));
  expect(seen.map(([, target, body]) => [target, JSON.parse(body).items.length])).toEqual(
    sizes.map((size) => ['/v1/check/batch?include=cves', size]),
  );
});

test('an answer that lacks a row is an error', async () => {
  const { checkItems } = await answering(batchLosing(1));
  await expect(checkItems(itemsOf(3))).rejects.toThrow('2 rows came for 3 packages');
});

test.each([
  [401, { detail: 'No such key.' }, 'No such key.'],
  [410, { detail: { error: 'demo_key_retired', message: 'Retired.' } }, 'Retired.'],
  [404, '<html>', 'that is not an answer from Assay'],
])('a %i is an error with its status and detail', async (status, body, detail) => {
  const error = await (await answering([status, body])).call('check', CHECK).catch((error) => error);
  expect(error).toBeInstanceOf(AssayError);
  expect(error).toMatchObject({ name: 'AssayError', status, detail });
});

test('an answer that is cut off is asked for again only when it is free', async () => {
  const cutOff = (response) => response.write('{', () => response.destroy());
  const billed = await answering(cutOff, [200, RESULT]);
  await expect(billed.call('check', CHECK)).rejects.toMatchObject({ status: undefined, cause: expect.any(Error) });
  expect(await (await answering(cutOff, [200, []])).call('listWebhooks', {})).toEqual([]);
});

test('a refused connection is tried again', async () => {
  const [closed, open] = [
    await mockServer(() => {}),
    await mockServer((_, response) => response.end(JSON.stringify(RESULT))),
  ];
  closed.close();
  onTestFinished(open.close);
  const fetch = vi.fn((_, init) => globalThis.fetch(open.url, init)).mockImplementationOnce(globalThis.fetch);
  expect(await createClient({ url: closed.url, apiKey: 'key', fetch }).call('check', CHECK)).toEqual(RESULT);
  expect(fetch).toHaveBeenCalledTimes(2);
});

test('a key that cannot be sent is refused without being shown', () => {
  expect(() => createClient({ url: 'http://assay.example', apiKey: 'one\ntwo' })).toThrow(
    /^apiKey holds characters that no API key has$/,
  );
});
