import { generateKeyPairSync, sign } from 'node:crypto';
import dns from 'node:dns';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { proxiedFetch } from '@assay/proxy';
import { mockServer } from '@assay/testing';
import { messageOf } from '@assay/text';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { openIdProvider } from '../../../services/gateway/src/portal/provider.ts';
import { mockProxy, NO_PROXIES } from './support/proxy.ts';

const ISSUER = 'http://login.invalid';
const keys = generateKeyPairSync('rsa', { modulusLength: 2048 });
let server, proxy, host;

/** The least of an OpenID Connect provider. It takes the code for the nonce. */
async function respond({ pathname }, response, request) {
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const nonce = new URLSearchParams(await text(request)).get('code');
  const iat = Math.floor(Date.now() / 1000);
  const signed = `${encode({ alg: 'RS256' })}.${encode({ iss: ISSUER, aud: 'assay', sub: 'ada', nonce, iat, exp: iat + 600 })}`;
  const id_token = `${signed}.${sign('sha256', Buffer.from(signed), keys.privateKey).toString('base64url')}`;
  const documents = {
    '/.well-known/openid-configuration': {
      issuer: ISSUER,
      authorization_endpoint: `${ISSUER}/authorize`,
      token_endpoint: `${ISSUER}/token`,
      jwks_uri: `${ISSUER}/keys`,
    },
    '/token': { access_token: 'unused', token_type: 'Bearer', id_token },
    '/keys': { keys: [keys.publicKey.export({ format: 'jwk' })] },
  };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(documents[pathname] ?? 'served'));
}

beforeAll(async () => {
  server = await mockServer(respond);
  host = `feeds.mirror.invalid:${new URL(server.url).port}`;
  proxy = await mockProxy({ [host]: server.url, 'login.invalid': server.url });
  // A request that goes direct finds the same server.
  vi.spyOn(dns, 'lookup').mockImplementation((_name, { all }, done) =>
    all ? done(null, [{ address: '127.0.0.1', family: 4 }]) : done(null, '127.0.0.1', 4),
  );
});
afterEach(() => {
  vi.unstubAllEnvs();
  proxy.asked.length = 0;
});
afterAll(() => {
  vi.restoreAllMocks();
  proxy?.close();
  server?.close();
});

/** `PROXY` in a value stands for the proxy's address, and `BARE` for that without its scheme. */
const fetchWith = (env) =>
  proxiedFetch(
    Object.fromEntries(
      Object.entries(env).map(([name, value]) => [
        name,
        { PROXY: proxy.url, BARE: proxy.url.slice(7) }[value] ?? value,
      ]),
    ),
  );

test.each([
  [{}, false],
  [{ HTTP_PROXY: 'PROXY' }, true],
  [{ http_proxy: 'PROXY' }, true],
  [{ http_proxy: '', HTTP_PROXY: 'BARE' }, true],
  [{ HTTPS_PROXY: 'PROXY' }, false],
  [{ HTTP_PROXY: 'PROXY', NO_PROXY: 'other.invalid, .mirror.invalid' }, false],
  [{ HTTP_PROXY: 'PROXY', no_proxy: 'mirror.invalid' }, false],
  [{ HTTP_PROXY: 'PROXY', NO_PROXY: '*' }, false],
  [{ HTTP_PROXY: 'PROXY', NO_PROXY: 'irror.invalid' }, true],
])('with %j, plain HTTP is proxied: %s', async (env, proxied) => {
  expect(await (await fetchWith(env)(`http://${host}/`)).json()).toBe('served');
  expect(proxy.asked).toEqual(proxied ? [`GET ${host}`] : []);
});

test.each(['127.0.0.1', 'localhost'])('%s is never proxied', async (name) => {
  const response = await fetchWith({ HTTP_PROXY: 'PROXY' })(server.url.replace('127.0.0.1', name));
  expect([await response.json(), proxy.asked]).toEqual(['served', []]);
});

test.each([
  ['http', 'wrong-secret', '407'],
  ['https', 'wrong-secret', '407'],
  ['https', 'wrong/secret', 'HTTPS_PROXY must be'],
  ['https', '80/secret', 'HTTPS_PROXY must be'],
])('over %s, the password %s is refused and not repeated', async (scheme, password, reason) => {
  const address = proxy.url.replace(/:[^:]+@/, `:${password}@`);
  const fetch = proxiedFetch({ [`${scheme}_proxy`]: address });
  const error = await fetch(`${scheme}://login.invalid/`).catch((thrown) => thrown);
  expect(messageOf(error)).toContain(reason);
  expect(inspect(error, { depth: null })).not.toContain('secret');
});

test('every request of a sign-in goes through the proxy', async () => {
  for (const [name, value] of Object.entries({ ...NO_PROXIES, HTTP_PROXY: proxy.url })) vi.stubEnv(name, value);
  const provider = openIdProvider({
    issuer: ISSUER,
    clientId: 'assay',
    clientSecret: 'shh',
    redirectUri: `${server.url}/back`,
  });
  const { attempt } = await provider.begin();
  const { identity } = await provider.finish(
    new URLSearchParams({ code: attempt.nonce, state: attempt.state }),
    attempt,
  );
  expect(identity).toEqual({ issuer: ISSUER, subject: 'ada' });
  expect(proxy.asked).toEqual(['GET login.invalid', 'POST login.invalid', 'GET login.invalid']);
});
