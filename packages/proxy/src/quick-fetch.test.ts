import { text } from 'node:stream/consumers';
import { mockServer } from '@assay/testing';
import { expect, onTestFinished, test } from 'vitest';
import { quickFetch } from './quick-fetch.ts';

async function serving(respond) {
  const server = await mockServer(respond);
  onTestFinished(server.close);
  return server;
}

const POST = { method: 'POST', headers: { authorization: 'Bearer key' }, body: 'é'.repeat(100_000) };

test.each(['/echo', '/moved'])('a request to %s arrives whole, with its length', async (path) => {
  const server = await serving(async ({ pathname }, response, request) => {
    const body = await text(request);
    if (pathname === '/moved') response.writeHead(308, { location: '/echo' }).end();
    else response.writeHead(429, { 'retry-after': '5' }).end(body);
  });
  const response = await quickFetch({})(server.url + path, POST);
  expect([response.status, response.headers.get('Retry-After'), response.headers.get('etag')]).toEqual([
    429,
    '5',
    null,
  ]);
  expect(await response.text()).toBe(POST.body);
  expect(server.requests.at(-1).headers).toMatchObject({ ...POST.headers, 'content-length': '200000' });
});

test.each([
  ['is cut off', (response) => response.destroy()],
  ['stalls until the signal', (_, controller) => controller.abort()],
])('a body that %s is an error', async (_, interrupt) => {
  const controller = new AbortController();
  let begun;
  const server = await serving((_url, response) => (begun = response).write('{'));
  const response = await quickFetch({})(server.url, { method: 'GET', headers: {}, signal: controller.signal });
  interrupt(begun, controller);
  await expect(response.text()).rejects.toThrow();
});
