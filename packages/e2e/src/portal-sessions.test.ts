import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { newToken, portal } from '@assay/contracts';
import { freePort, projectRoot } from '@assay/stack';
import { eventually, testStack, webhookReceiver } from '@assay/testing';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { extraGateway } from './support/extra-gateway.ts';
import { identityProvider } from './support/identity-provider.ts';
import { visitor } from './support/visitor.ts';

const CHECK = '/check?product=log4j&version=2.14.1';
let stack, provider, receiver, secondUrl, httpsUrl;

beforeAll(async () => {
  const port = await freePort();
  provider = await identityProvider([`http://127.0.0.1:${port}`]);
  receiver = await webhookReceiver();
  stack = await testStack({ port, env: { ...provider.env, ...receiver.env } });
  [secondUrl, httpsUrl] = await Promise.all([
    extraGateway(stack, await freePort(), {
      ...provider.env,
      PUBLIC_URL: stack.url,
      OIDC_AUTO_CREATE_ACCOUNTS: 'true',
    }),
    // Its issuer is a server of ours that is no provider.
    extraGateway(stack, await freePort(), { ...provider.env, OIDC_ISSUER: stack.url, PUBLIC_URL: 'https://localhost' }),
  ]);
});
afterAll(async () => {
  await stack?.stop();
  provider?.close();
  receiver?.close();
});

async function linkFor(account_id) {
  const { token, hash } = newToken();
  await stack.bus.request(portal.createLink, { account_id, link_hash: hash });
  return `${stack.url}/portal/sign-in#${token}`;
}

async function signedIn(account = stack.account_id) {
  const person = visitor(stack.url);
  expect((await person.openLink(await linkFor(account))).status).toBe(204);
  return person;
}

/** The attempt starts at the first gateway and ends at `gateway`. */
async function singleSignOn(user, gateway = stack.url) {
  const person = visitor(stack.url);
  const { pathname, search } = await person.atProvider(user);
  await person.send('GET', gateway + pathname + search);
  return { ...person, found: await person.session() };
}

test('pages come with a strict content security policy and nothing inline', async () => {
  const { status, headers, body } = await visitor(stack.url).send('GET', '/portal/keys');
  expect(status).toBe(200);
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; .*frame-ancestors 'none'/);
  expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*|https?:|data:/);
  expect(body).not.toMatch(/<style|style=|<script(?![^>]* src=)/);
});

test('the cookie is HttpOnly and SameSite, and Secure with the __Host- prefix under an https PUBLIC_URL', async () => {
  const cookieAt = async (url) =>
    (await visitor(url).openLink(await linkFor(stack.account_id))).headers.get('set-cookie');
  expect(await cookieAt(stack.url)).toMatch(
    /^assay_session=[\w-]{43}; Max-Age=43200; HttpOnly; SameSite=Strict; Path=\/portal$/,
  );
  expect(await cookieAt(httpsUrl)).toMatch(/^__Host-assay_session=.*; HttpOnly; SameSite=Strict; Secure; Path=\/$/);
});

test('a link survives a GET, works once among many tries, and no token is stored or logged', async () => {
  const { account_id } = await stack.account('free');
  const { url } = await stack.cli('account', 'login-link', '--account', account_id);
  expect((await fetch(url)).status).toBe(200);
  const people = Array.from({ length: 5 }, () => visitor(stack.url));
  const statuses = await Promise.all(people.map(async (person) => (await person.openLink(url)).status));
  expect(statuses.toSorted()).toEqual([204, 410, 410, 410, 410]);

  const session = people[statuses.indexOf(204)].jar.get('assay_session').split('=')[1];
  await eventually(() => expect(stack.logs()).toContain(account_id));
  const kept = stack.logs() + JSON.stringify(await stack.sql('SELECT * FROM metering.sessions'));
  for (const token of [new URL(url).hash.slice(1), session]) expect(kept).not.toContain(token);
  expect((await stack.run(['account', 'login-link', 'nobody'])).stderr).toContain('no such account');
});

const age = (table, account_id, by) =>
  stack.sql(`UPDATE metering.${table} SET expires_at = expires_at - $2::interval WHERE account_id = $1`, [
    account_id,
    by,
  ]);

test('a link expires after 15 minutes', async () => {
  const { account_id } = await stack.account('free');
  const links = [await linkFor(account_id), await linkFor(account_id)];
  await age('login_links', account_id, '13 minutes');
  expect((await visitor(stack.url).openLink(links[0])).status).toBe(204);
  await age('login_links', account_id, '2 minutes');
  expect((await visitor(stack.url).openLink(links[1])).status).toBe(410);
});

test('a session ends after 12 hours, used or not and at every gateway, and then does and bills nothing', async () => {
  const account = await stack.account('free');
  const person = await signedIn(account.account_id);
  await age('sessions', account.account_id, '11 hours 58 minutes');
  expect((await person.api('GET', CHECK)).status).toBe(200);

  await age('sessions', account.account_id, '2 minutes');
  for (const url of [stack.url, secondUrl]) {
    expect((await person.send('GET', `${url}/portal/api${CHECK}`)).status).toBe(401);
    expect((await person.send('POST', `${url}/portal/api/keys`, { name: 'Late' })).status).toBe(401);
  }
  expect(await person.session()).toMatchObject({ account: null });

  await person.openLink(await linkFor(account.account_id));
  expect((await person.api('GET', '/keys')).body).toHaveLength(2);
  expect((await account.usage()).account_calls_this_month).toBe(1);
});

test.each([
  ['/keys', 'key_id', { name: 'Once', seed: 's'.repeat(32) }],
  ['/limited-keys', 'key_id', { name: 'Once', seed: 's'.repeat(32), expires: '90d' }],
  ['/webhooks', 'id', { url: 'https://127.0.0.1/once', secret: 'sixteen characters' }],
])(
  'a POST to %s that is repeated under one id makes one thing, and never brings it back',
  async (path, field, body) => {
    const person = await signedIn((await stack.account('platform_starter')).account_id);
    const [id, list] = [randomUUID(), path.replace('limited-', '')];
    const create = (newId = id) => person.api('POST', path, body, { 'x-new-id': newId });
    const before = (await person.api('GET', list)).body.length;
    const [first] = await Promise.all([create(), create(), create()]).then((answers) => {
      expect(answers.map(({ status }) => status)).toEqual([201, 201, 201]);
      expect(new Set(answers.map((answer) => answer.body.api_key)).size).toBe(1);
      return answers;
    });
    expect([first.body[field], (await person.api('GET', list)).body.length]).toEqual([id, before + 1]);

    await person.api('DELETE', `${list}/${id}`);
    expect([(await create()).status, (await create('x')).status]).toEqual([410, 422]);
  },
);

test("a key's id is not enough to have its secret again", async () => {
  const person = await signedIn();
  const headers = { 'x-new-id': randomUUID() };
  const create = async (seed) => (await person.api('POST', '/keys', { name: 'Mine', seed }, headers)).status;
  expect([await create('a'.repeat(32)), await create('b'.repeat(32)), await create()]).toEqual([201, 410, 410]);
});

test('a request without the CSRF token, or from another site, does nothing and bills nothing', async () => {
  const account = await stack.account('solo');
  const person = await signedIn(account.account_id);
  const anothersToken = (await (await signedIn()).session()).csrf_token;
  for (const headers of [
    { 'x-csrf-token': '' },
    { 'x-csrf-token': anothersToken },
    { 'sec-fetch-site': 'same-site' },
  ]) {
    expect((await person.api('POST', '/keys', { name: 'Forged' }, headers)).status).toBe(403);
    expect((await person.api('GET', CHECK, undefined, headers)).status).toBe(403);
    expect((await person.api('DELETE', '/session', undefined, headers)).status).toBe(403);
  }
  expect((await person.api('POST', '/session', { token: 'x' }, { 'sec-fetch-site': 'cross-site' })).status).toBe(403);
  expect((await person.api('POST', '/session', { token: 'x' }, { 'content-type': 'text/plain' })).status).toBe(415);
  expect((await person.api('GET', '/keys')).body).toHaveLength(2);
  expect((await account.usage()).account_calls_this_month).toBe(0);
});

test('a session is no API key, and an API key is no session', async () => {
  expect((await (await signedIn()).send('GET', '/v1/usage')).status).toBe(401);
  expect((await stack.api.get('/portal/api/usage')).status).toBe(401);
});

test('a session holds at a second gateway, and signing out ends it at both', async () => {
  const person = await signedIn();
  const cookie = person.jar.get('assay_session');
  expect((await person.send('GET', `${secondUrl}/portal/api${CHECK}`)).body).toMatchObject({ dataset: 'starter' });
  expect((await person.send('DELETE', `${secondUrl}/portal/api/session`)).status).toBe(204);
  expect(person.jar.size).toBe(0);
  expect((await person.api('GET', '/keys', undefined, { cookie })).status).toBe(401);
});

test("an operator can end an account's sessions and links", async () => {
  const { account_id } = await stack.account('free');
  const [person, link] = [await signedIn(account_id), await linkFor(account_id)];
  expect(await stack.cli('account', 'sign-out', account_id)).toEqual({ sessions_ended: 1 });
  expect((await person.api('GET', '/keys')).status).toBe(401);
  expect((await person.openLink(link)).status).toBe(410);
});

test('the Portal key appears at the first sign-in, takes the bill and cannot be changed', async () => {
  const account = await stack.account('free');
  expect(await stack.cli('key', 'list', '--account', account.account_id)).toHaveLength(1);
  const [person] = await Promise.all([signedIn(account.account_id), signedIn(account.account_id)]);
  const keys = (await person.api('GET', '/keys')).body;
  expect(keys.map(({ name, built_in }) => [name, built_in])).toEqual([
    ['First key', false],
    ['Portal', true],
  ]);

  await person.api('GET', CHECK);
  const { key_id } = keys[1];
  expect((await person.api('GET', '/usage/daily')).body.daily).toMatchObject([{ key_id, calls: 1 }]);
  expect(await account.usage()).toMatchObject({ account_calls_this_month: 1, key_calls_this_month: 0 });
  expect((await person.api('DELETE', `/keys/${key_id}`)).status).toBe(409);
  expect((await person.api('PATCH', `/keys/${key_id}`, { name: 'Mine' })).status).toBe(409);
  expect((await stack.run(['key', 'revoke', key_id])).stderr).toContain('built in');
  expect((await person.api('POST', '/keys', { name: ' ' })).status).toBe(422);
});

test("one account can neither see nor change another's keys, usage or webhooks", async () => {
  const [owner, other] = [await stack.account('platform_starter'), await stack.account('platform_starter')];
  await owner.check('log4j', '2.14.1');
  const hook = (await owner.post('/v1/webhooks', { url: receiver.url, secret: 'sixteen characters' })).body;
  const delivery = (await owner.post(`/v1/webhooks/${hook.id}/test`)).body;
  const person = await signedIn(other.account_id);

  for (const path of ['/keys', '/usage/daily', '/webhooks']) {
    const { status, body } = await person.api('GET', `${path}?account_id=${owner.account_id}`);
    expect(status).toBe(200);
    for (const id of [owner.account_id, owner.key_id, hook.id]) expect(JSON.stringify(body)).not.toContain(id);
  }
  for (const [method, path, body] of [
    ['PATCH', `/keys/${owner.key_id}`, { name: 'Taken', account_id: owner.account_id }],
    ['DELETE', `/keys/${owner.key_id}`],
    ['GET', `/webhooks/${hook.id}/deliveries`],
    ['POST', `/webhooks/${hook.id}/test`],
    ['POST', `/webhooks/${hook.id}/deliveries/${delivery.id}/retry`],
    ['DELETE', `/webhooks/${hook.id}`],
  ])
    expect((await person.api(method, path, body)).status, path).toBe(404);
  expect((await owner.get('/v1/webhooks')).body).toHaveLength(1);
});

test('by default an identity gets in only while it is linked, and a rebuild keeps it in', async () => {
  const identity = { issuer: provider.issuer, subject: 'linked-user' };
  const options = ['--issuer', identity.issuer, '--subject', identity.subject];
  expect((await singleSignOn('linked-user')).found).toMatchObject({
    account: null,
    problem: { kind: 'no_account', ...identity },
  });
  expect(await stack.sql('SELECT FROM metering.identities')).toHaveLength(0);

  const { account_id } = await stack.account('solo');
  await stack.cli('account', 'link-identity', account_id, ...options);
  expect((await stack.run(['account', 'link-identity', stack.account_id, ...options])).stderr).toContain(
    'Another account',
  );
  const person = await singleSignOn('linked-user');
  expect(person.found.account).toMatchObject({ account_id });

  const link = await linkFor(account_id);
  await stack.cli('rebuild', 'metering');
  expect(await stack.cli('account', 'identities')).toEqual([{ account_id, ...identity }]);
  expect((await person.api('GET', CHECK)).status).toBe(200);
  expect((await visitor(stack.url).openLink(link)).status).toBe(204);

  await stack.cli('account', 'unlink-identity', ...options);
  expect((await person.api('GET', '/keys')).status).toBe(401);
});

test('first sign-ins at the same moment make one Free account', async () => {
  const people = await Promise.all([1, 2, 3].map(() => singleSignOn('new-user', secondUrl)));
  const made = await stack.sql(`SELECT account_id, name, tier FROM metering.accounts WHERE name LIKE 'new-user%'`);
  expect(made).toMatchObject([{ name: 'new-user@example.com', tier: 'free' }]);
  for (const { found } of people) expect(found.account).toEqual({ ...made[0], lacks_webhooks: true });
});

test.each(['state', 'nonce', 'verifier'])('a sign-in fails when its %s is not that of the attempt', async (part) => {
  const person = visitor(stack.url);
  const { pathname, search } = await person.atProvider('new-user');
  const attempt = JSON.parse(Buffer.from(person.jar.get('assay_oidc').split('=')[1], 'base64url'));
  const changed = Buffer.from(JSON.stringify({ ...attempt, [part]: 'x'.repeat(43) })).toString('base64url');
  person.jar.set('assay_oidc', `assay_oidc=${changed}`);
  await person.send('GET', secondUrl + pathname + search);
  expect(await person.session()).toMatchObject({ account: null, problem: { kind: 'failed' } });
});

test('a refusal by the provider, and a provider that does not answer, are told apart', async () => {
  expect((await singleSignOn('')).found.problem).toEqual({ kind: 'denied' });
  const person = visitor(httpsUrl);
  await person.send('GET', '/portal/oidc/start');
  expect((await person.session()).problem).toEqual({ kind: 'provider_down' });
});

/** Signs in at a gateway of its own, whose client the provider takes only by the registered method. */
async function signInAsClient(registered, env) {
  const port = await freePort();
  const PUBLIC_URL = `http://127.0.0.1:${port}`;
  const strict = await identityProvider([PUBLIC_URL], registered);
  onTestFinished(strict.close);
  await extraGateway(stack, port, { ...strict.env, PUBLIC_URL, ...env });
  const person = visitor(PUBLIC_URL);
  await person.send('GET', (await person.atProvider('stranger')).href);
  return (await person.session()).problem;
}

test.each([
  ['client_secret_basic', { OIDC_CLIENT_AUTH_METHOD: 'client_secret_basic' }],
  ['none', { OIDC_CLIENT_SECRET: '' }],
])('a client that is registered with %s learns who signs in, with %j', async (registered, env) => {
  expect(await signInAsClient(registered, env)).toMatchObject({ kind: 'no_account', subject: 'stranger' });
});

test('by default the secret is posted, and the log names the setting when the provider refuses that', async () => {
  expect(await signInAsClient('client_secret_basic', {})).toEqual({ kind: 'failed' });
  await eventually(() =>
    expect(stack.logs()).toMatch(/method client_secret_post\. Set OIDC_CLIENT_AUTH_METHOD.*invalid_client/),
  );
});

test.each([
  [{ OIDC_CLIENT_ID: 'assay', OIDC_CLIENT_AUTH_METHOD: 'client_secret_basic' }, 'OIDC_CLIENT_SECRET: is required'],
  [{ OIDC_ISSUER: 'http://provider.invalid' }, 'OIDC_ISSUER: must be https'],
  [{ OIDC_ISSUER: 'https://provider.invalid', OIDC_CLIENT_ID: 'assay' }, 'PUBLIC_URL: is required'],
])('the gateway does not start with %j', (env, problem) => {
  const { status, stderr } = spawnSync(process.execPath, [join(projectRoot(), 'services/gateway/dist/main.js')], {
    env: { ...env, NATS_URL: stack.nats_url, HOST: '127.0.0.1', PORT: '0', METRICS_PORT: '0' },
    encoding: 'utf8',
    timeout: 30_000,
  });
  expect([status, stderr]).toEqual([78, expect.stringContaining(problem)]);
});
