import { text } from 'node:stream/consumers';
import { mockServer } from '@assay/testing';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from './client.ts';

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
    const [status, body, headers] = responses[seen.length - 1] ?? responses.at(-1);
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  onTestFinished(server.close);
  return { seen, ...createClient({ url: server.url, apiKey: 'key' }) };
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

test.each([{ verdict: 'new' }, { risk_state: 'new' }, { verdict: undefined }])('%j is no answer', async (change) => {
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
