import { inspect } from 'node:util';
import { mockServer } from '@assay/testing';
import { messageOf } from '@assay/text';
import { expect, onTestFinished, test } from 'vitest';
import { readJson } from './body.ts';
import { isMissing, remote } from './remote.ts';

const BASIC = `Basic ${btoa('reader:hunter/2@100%')}`;
const QUERY = 'token=sesame%2Bseed&noRejected&sig=a%20b~c';

async function serving(respond) {
  const server = await mockServer(respond);
  onTestFinished(server.close);
  return server;
}

function get({ url }, request = {}, apiKey = 'skeleton') {
  const address = `${url.replace('//', '//reader:hunter%2F2%40100%@')}/feeds/?${QUERY}`;
  return remote(address, { retryMs: 1, keys: { apiKey } }).get(
    { signal: new AbortController().signal, ...request },
    async ({ body, name }) => ({ name, json: await readJson(body, 1) }),
  );
}

test('a derived address keeps the query letter for letter, and the credentials are sent', async () => {
  const server = await serving((_url, response) => response.end('{}'));
  await get(server, { path: ['[EMPTY]', 'a.json'] });
  await get(server, { query: { startIndex: '4' } });
  expect(server.requests.map(({ url, headers }) => [url.pathname + url.search, headers.authorization])).toEqual([
    [`/feeds/%5BEMPTY%5D/a.json?${QUERY}`, BASIC],
    [`/feeds/?${QUERY}&startIndex=4`, BASIC],
  ]);
});

test('credentials and keys follow a redirect within the origin, and not to another', async () => {
  const other = await serving((_url, response) => response.end('1'));
  const server = await serving(({ pathname }, response) =>
    response.writeHead(302, { location: pathname === '/moved' ? `${other.url}/x/dated.json?s=1` : '/moved' }).end(),
  );
  expect(await get(server)).toMatchObject({ json: 1, name: 'dated.json' });
  expect(server.requests[1].headers).toMatchObject({ authorization: BASIC, apikey: 'skeleton' });
  expect(inspect(other.requests)).not.toMatch(/authorization|apikey|sesame/);
});

test.each([
  ['a refusal', (_url, response) => response.writeHead(401).end(), 'HTTP 401'],
  ['a dropped connection', (_url, response) => response.destroy(), 'fetch failed'],
  [
    'a message that repeats the request',
    (url, response, { headers }) => {
      const parts = [
        url.search,
        url.searchParams.get('token'),
        headers.authorization,
        atob(headers.authorization.slice(6)),
      ];
      response.writeHead(400, { message: `No: ${parts.join(' ')} ${headers.apikey}` }).end();
    },
    'HTTP 400 (No: ?token=***',
  ],
  ['a body that repeats the token', (url, response) => response.end(url.searchParams.get('token')), 'not valid JSON'],
  ['a body without end', (_url, response) => response.write(Buffer.alloc(2 << 20)), 'larger than 1 MiB'],
  [
    'a bad redirect',
    (url, response) => response.writeHead(302, { location: `http://[${url.search}` }).end(),
    'redirects to no',
  ],
  ['a redirect to itself', (url, response) => response.writeHead(302, { location: url.search }).end(), 'too often'],
  ['a 304 that was not asked for', (_url, response) => response.writeHead(304).end(), 'HTTP 304'],
  ['a key that is no header', (_url, response) => response.end('{}'), 'invalid header value', 'skeleton\nkey'],
])('the error for %s holds no secret', async (_, respond, reason, apiKey) => {
  const server = await serving(respond);
  const error = await get(server, {}, apiKey).catch((thrown) => thrown);
  expect(messageOf(error)).toContain(`GET ${server.url}/feeds/ failed: `);
  expect(messageOf(error)).toContain(reason);
  expect(inspect(error, { depth: null })).not.toMatch(new RegExp(`hunter|sesame|skeleton|${BASIC.slice(6, 20)}`));
});

test.each([
  [403, true, 1, true],
  [404, true, 1, true],
  [401, true, 1, false],
  [503, true, 5, false],
  [403, false, 5, true],
])('HTTP %i, optional %s: %i attempts, missing %s', async (status, optional, attempts, missing) => {
  const server = await serving((_url, response) => response.writeHead(status).end());
  expect([await get(server, { optional }).catch(isMissing), server.requests.length]).toEqual([missing, attempts]);
});
