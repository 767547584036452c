import { execFileSync, spawnSync } from 'node:child_process';
import { createHmac, randomBytes, randomUUID } from 'node:crypto';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONSUMERS, metering } from '@assay/contracts';
import {
  eventually,
  malware,
  scratchDir,
  selfSignedCertificate,
  sharedPath,
  testStack,
  webhookReceiver,
  writeFeeds,
} from '@assay/testing';
import { Webhook } from 'standardwebhooks';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { snippets } from './support/docs.ts';
import { smallFeeds } from './support/small-feeds.ts';

const SECRET = 'a secret of some length é';
const EVENTS = ['supply_chain.compromise'];
const LOOPBACK = ['IP:127.0.0.1'];
/** The stack trusts these, so each of the last two has only the one fault. */
const TRUSTED = {
  good: selfSignedCertificate('good', LOOPBACK),
  expired: selfSignedCertificate('expired', LOOPBACK, { expired: true }),
  misnamed: selfSignedCertificate('misnamed', ['DNS:other.example']),
};
let stack, receiver;
const made = [];

beforeAll(async () => {
  receiver = await webhookReceiver(TRUSTED.good);
  const NODE_EXTRA_CA_CERTS = join(scratchDir(), 'trusted.pem');
  writeFileSync(NODE_EXTRA_CA_CERTS, Buffer.concat(Object.values(TRUSTED).map(({ cert }) => cert)));
  stack = await testStack({ replicas: 2, env: { ...receiver.env, NODE_EXTRA_CA_CERTS, WEBHOOK_CYCLE_SECONDS: '0.2' } });
});
afterEach(() => Promise.all(made.splice(0).map(({ account, id }) => account.send('DELETE', `/v1/webhooks/${id}`))));
afterAll(async () => {
  receiver?.close();
  await stack?.stop();
});

async function subscribe(behaviour, account, events = EVENTS, ecosystems = undefined) {
  account ??= await stack.account('platform_starter');
  const path = `/${randomUUID()}`;
  if (behaviour) receiver.behaviours.set(path, behaviour);
  const { status, body } = await account.post('/v1/webhooks', {
    url: receiver.url + path,
    secret: SECRET,
    events,
    ecosystems,
  });
  expect(status).toBe(201);
  made.push({ account, id: body.id });
  const base = `/v1/webhooks/${body.id}`;
  const log = async (query = '') => (await account.get(`${base}/deliveries${query}`)).body;
  return {
    account,
    base,
    path,
    body,
    log,
    received: () => receiver.at(path),
    /** What has been queued, once the dispatchers have seen every event so far. */
    async queued() {
      await stack.bus.caughtUp(CONSUMERS.fanOut, 30_000);
      return (await log()).deliveries.map(({ payload }) => `${payload.package} ${payload.version}`).sort();
    },
  };
}
const confirm = (name, versions, more) =>
  stack.nats.publish('compromise.confirmed', {
    ecosystem: 'npm',
    package: name,
    versions,
    source: 'pipeline',
    ...more,
  });

describe('subscriptions', () => {
  test('are created, listed and deleted, and belong to one account', async () => {
    const { account, base, body, path } = await subscribe();
    expect(body).toEqual({
      id: expect.stringMatching(/^[0-9a-f-]{36}$/),
      url: receiver.url + path,
      events: EVENTS,
      created_at: expect.stringMatching(/Z$/),
    });
    expect((await account.get('/v1/webhooks')).body).toEqual([body]);

    const other = await stack.account('platform_starter');
    expect((await other.get('/v1/webhooks')).body).toEqual([]);
    for (const [method, tail] of [
      ['DELETE', ''],
      ['POST', '/test'],
      ['GET', '/deliveries'],
      ['POST', `/deliveries/${randomUUID()}/retry`],
    ]) {
      expect((await other.send(method, base + tail)).status).toBe(404);
      expect((await stack.client().send(method, base + tail)).status).toBe(401);
    }
    expect(await account.send('DELETE', base)).toMatchObject({ status: 204, body: undefined });
    expect([
      (await account.send('DELETE', base)).status,
      (await account.send('DELETE', '/v1/webhooks/x')).status,
    ]).toEqual([404, 404]);
    expect([(await account.get('/v1/webhooks')).body, (await account.usage()).account_calls_this_month]).toEqual([
      [],
      0,
    ]);
  });

  test.each(['free', 'solo', 'platform'])('are forbidden on %s', async (tier) => {
    const account = await stack.account(tier);
    expect([(await account.get('/v1/webhooks')).status, (await account.post('/v1/webhooks', {})).status]).toEqual([
      403, 403,
    ]);
  });

  // Registering connects to nothing, and the addresses that a broken guard would let through are on loopback.
  test.each([
    [{ url: 'http://127.0.0.1/' }, 'HTTPS'],
    [{ url: 'https://user:pass@127.0.0.1/' }, 'credentials'],
    [{ url: 'https://127.0.0.2/' }, 'loopback'],
    [{ url: undefined }, 'url'],
    [{ secret: 'x'.repeat(15) }, '16 to 64'],
    [{ secret: 'x'.repeat(65) }, '16 to 64'],
    [{ events: ['cve.published'] }, 'events[0]'],
    [{ events: [] }, 'events'],
  ])('%j gets 400', async (fields, cause) => {
    const answer = await stack.api.post('/v1/webhooks', {
      url: receiver.url,
      secret: SECRET,
      events: EVENTS,
      ...fields,
    });
    expect(answer).toMatchObject({ status: 400, body: { detail: expect.stringContaining(cause) } });
  });

  test('ten at once leave five', async () => {
    const account = await stack.account('platform_starter');
    const create = (n) =>
      account
        .at(stack.urls[n % 2])
        .post('/v1/webhooks', { url: `${receiver.url}/${n}`, secret: 'x'.repeat(n % 2 ? 16 : 64), events: EVENTS });
    const answers = await Promise.all(Array.from({ length: 10 }, (_, n) => create(n)));
    expect(answers.map(({ status }) => status).sort()).toEqual([...Array(5).fill(201), ...Array(5).fill(400)]);
    const { body } = await account.get('/v1/webhooks');
    expect(body).toHaveLength(5);
    made.push(...body.map(({ id }) => ({ account, id })));
  });
});

describe('a delivery', () => {
  test("has the contract's headers, body and signature, and the manual's snippets verify it", async () => {
    const { received } = await subscribe();
    await confirm('signed', ['1.0.0'], { description: 'naïve \x7f 😀 \0', unknown_field: 1 });
    const [{ method, headers, body }] = await eventually(() => (expect(received()).toHaveLength(1), received()));
    expect(body.toString()).toBe(
      '{"advisory_url":null,"description":"na\\u00efve \\u007f \\ud83d\\ude00 \\u0000","ecosystem":"npm","event":"supply_chain.compromise",' +
        '"malware_type":null,"osv_id":null,"package":"signed","source":"pipeline","version":"1.0.0"}',
    );
    const hmac = (text, encoding) => createHmac('sha256', SECRET).update(text).digest(encoding);
    expect({ method, ...headers }).toMatchObject({
      method: 'POST',
      'content-type': 'application/json',
      'user-agent': 'Service-Webhooks/1.0',
      'x-service-signature': `sha256=${hmac(body, 'hex')}`,
      'webhook-id': headers['x-service-delivery'],
      'webhook-signature': `v1,${hmac(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`, 'base64')}`,
    });

    stack.contract.assertFits(
      ['webhooks', EVENTS[0], 'post', 'requestBody', 'content', 'application/json', 'schema'],
      JSON.parse(body),
    );

    const file = join(scratchDir(), 'verify.mjs');
    writeFileSync(file, snippets('docs/webhooks.md', 'js')[0]);
    const { isAuthentic } = await import(file);
    const signature = headers['x-service-signature'];
    expect([
      isAuthentic(body, signature, SECRET),
      isAuthentic(`${body} `, signature, SECRET),
      isAuthentic(body, undefined, SECRET),
    ]).toEqual([true, false, false]);
    const python = `${snippets('docs/webhooks.md', 'python')[0]}\nimport sys\nprint(is_authentic(sys.argv[1].encode(), sys.argv[2], sys.argv[3]))`;
    if (!spawnSync('python3', ['-V']).error)
      expect(execFileSync('python3', ['-c', python, `${body}`, signature, SECRET], { encoding: 'utf8' })).toBe(
        'True\n',
      );
  });

  test('can be a test, and the log of them is paged', async () => {
    const { account, base, log, received } = await subscribe();
    const ids = [];
    for (let n = 0; n < 3; n++) ids.unshift((await account.send('POST', `${base}/test`)).body.id);
    await eventually(async () => expect((await log('?status=delivered')).deliveries).toHaveLength(3));
    expect(received()[0].payload).toMatchObject({
      source: 'test',
      malware_type: null,
      advisory_url: null,
      osv_id: null,
      description: expect.stringContaining('test delivery'),
    });
    const first = await log('?limit=2');
    const second = await log(`?limit=2&cursor=${first.next_cursor}`);
    expect([[...first.deliveries, ...second.deliveries].map(({ id }) => id), second.next_cursor]).toEqual([ids, null]);
  });

  test('that is redirected gets exactly five attempts under one id, and can be sent again', async () => {
    const { account, base, path, log, received } = await subscribe((response) =>
      response.writeHead(307, { location: '/elsewhere' }).end(),
    );
    const { id } = (await account.send('POST', `${base}/test`)).body;
    await eventually(async () =>
      expect((await log()).deliveries).toMatchObject([
        { status: 'failed', attempts: Array(5).fill({ status_code: 307 }) },
      ]),
    );
    expect([received().map(({ headers }) => headers['x-service-delivery']), receiver.at('/elsewhere')]).toEqual([
      Array(5).fill(id),
      [],
    ]);
    for (const [at, { atMs }] of received().slice(1).entries())
      expect(atMs - received()[at].atMs).toBeGreaterThanOrEqual(195);

    receiver.behaviours.delete(path);
    const retry = () => account.send('POST', `${base}/deliveries/${id}/retry`);
    expect((await retry()).status).toBe(202);
    await eventually(async () => expect((await log()).deliveries[0].status).toBe('delivered'));
    expect([received().length, (await retry()).status]).toEqual([6, 409]);
  });

  test.each([
    ['self-signed', selfSignedCertificate('stranger', LOOPBACK), /self-signed certificate/],
    ['expired', TRUSTED.expired, /certificate has expired/],
    ['for another name', TRUSTED.misnamed, /does not match certificate/],
  ])('is not made to a certificate that is %s, and can be sent once that is mended', async (_, certificate, reason) => {
    const endpoint = await webhookReceiver(certificate);
    onTestFinished(endpoint.close);
    const account = await stack.account('platform_starter');
    const { id } = (await account.post('/v1/webhooks', { url: endpoint.url, secret: SECRET })).body;
    made.push({ account, id });
    const delivery = (await account.send('POST', `/v1/webhooks/${id}/test`)).body;
    const attempts = Array(5).fill({ status_code: null, error: expect.stringMatching(reason) });
    await eventually(async () =>
      expect((await account.get(`/v1/webhooks/${id}/deliveries`)).body.deliveries).toMatchObject([
        { status: 'failed', attempts },
      ]),
    );
    expect(endpoint.received).toEqual([]);

    endpoint.present(TRUSTED.good);
    await account.send('POST', `/v1/webhooks/${id}/deliveries/${delivery.id}/retry`);
    await eventually(() => expect(endpoint.received).toHaveLength(1));
  });

  test("under a whsec_ secret verifies with Standard Webhooks' library, and as it does under any other", async () => {
    const account = await stack.account('platform_starter');
    const secret = `whsec_${randomBytes(32).toString('base64')}`;
    const { id } = (await account.post('/v1/webhooks', { url: `${receiver.url}/standard`, secret })).body;
    made.push({ account, id });
    await account.send('POST', `/v1/webhooks/${id}/test`);
    await eventually(() => expect(receiver.at('/standard')).toHaveLength(1));
    const [{ body, headers, payload }] = receiver.at('/standard');
    expect(new Webhook(secret).verify(body, headers)).toEqual(payload);
    expect(new Webhook(Buffer.from(secret), { format: 'raw' }).verify(body, headers)).toEqual(payload);
    expect(headers['x-service-signature']).toBe(`sha256=${createHmac('sha256', secret).update(body).digest('hex')}`);
  });

  test('that is pending is cancelled by DELETE', async () => {
    const held = [];
    const { account, base, body, received } = await subscribe((response) => held.push(response));
    await account.send('POST', `${base}/test`);
    await eventually(() => expect(held).toHaveLength(1));
    await account.send('DELETE', base);
    held[0].writeHead(500).end();
    const rows = () =>
      stack.sql(
        'SELECT status, json_array_length(attempts) AS attempts, next_attempt_at FROM webhook_dispatcher.deliveries WHERE subscription_id = $1',
        [body.id],
      );
    await eventually(async () =>
      expect(await rows()).toEqual([{ status: 'cancelled', attempts: 1, next_attempt_at: null }]),
    );
    expect(received()).toHaveLength(1);
  });
});

describe('after a move to a tier without webhooks', () => {
  const move = ({ account_id }, tier) => stack.bus.request(metering.setTier, { account_id, tier });
  const untilHeld = ({ account_id }) =>
    eventually(async () =>
      expect(await stack.sql('SELECT FROM webhook_dispatcher.holds WHERE account_id = $1', [account_id])).toHaveLength(
        1,
      ),
    );

  test.each(['free', 'platform'])(
    'to %s, deliveries are held with the reason, and go out after a move back',
    async (tier) => {
      const [{ account, base, log, received }, other] = [await subscribe(), await subscribe()];
      await move(account, tier);
      await confirm(`held-on-${tier}`, ['1.0.0', '1.0.1']);
      await untilHeld(account);
      await eventually(() => expect(other.received()).toHaveLength(2));

      const held = {
        status: 'pending',
        attempts: [],
        next_attempt_at: null,
        hold_reason: expect.stringContaining(tier),
      };
      expect([received(), (await log('?any_tier=true')).deliveries]).toMatchObject([[], [held, held]]);
      expect((await account.send('POST', `${base}/test?any_tier=true`)).status).toBe(403);
      expect(await stack.metrics('webhook-dispatcher')).toMatch(/^assay_webhook_overdue_seconds\S* 0$/m);

      await move(account, 'platform_starter');
      await eventually(async () => expect((await log('?status=delivered')).deliveries).toHaveLength(2));
      expect(received()).toHaveLength(2);
    },
  );

  test('subscriptions are listed for a client that asks, and can be deleted', async () => {
    const { account, base, body } = await subscribe();
    await move(account, 'solo');
    expect(await account.get('/v1/webhooks')).toMatchObject({
      status: 403,
      body: { detail: expect.stringContaining('any_tier=true') },
    });
    expect((await account.get('/v1/webhooks?any_tier=true')).body).toEqual([body]);
    expect((await account.send('DELETE', base)).status).toBe(204);
    expect((await account.get('/v1/webhooks?any_tier=true')).body).toEqual([]);
  });

  test('while metering does not answer, a hold stays and other accounts get their deliveries', async () => {
    const [held, other] = [await subscribe(), await subscribe()];
    await move(held.account, 'free');
    await confirm('before-the-outage', ['1.0.0']);
    await untilHeld(held.account);
    const replicas = Object.keys(stack.supervisor.pids).filter((name) => name.startsWith('metering'));
    for (const name of replicas) stack.signal(name, 'SIGSTOP');
    try {
      await confirm('in-the-outage', ['1.0.0']);
      await eventually(() => expect(other.received()).toHaveLength(2));
    } finally {
      for (const name of replicas) stack.signal(name, 'SIGCONT');
    }
    expect(held.received()).toEqual([]);
  });
});

test("only a version's first confirmation sends, and only to subscriptions older than it", async () => {
  const { queued } = await subscribe();
  await confirm('firsts', ['1.0.0', '1.0.1']);
  await confirm('firsts', ['v1.0.0', '1.0.2'], { source: 'another' });
  await confirm('firsts', ['2.0.0'], { backfill: true });
  await confirm('firsts', ['2.0.0']);
  await confirm('firsts', ['3.0.0'], { time: '2020-01-01T00:00:00Z' });
  await confirm('firsts', [], { ranges: [{ introduced: '4.0.0', fixed: '4.1.0' }] });
  await confirm('Whole_Name', ['*'], { ecosystem: 'pypi' });
  expect(await queued()).toEqual([
    'firsts 1.0.0',
    'firsts 1.0.1',
    'firsts 1.0.2',
    'firsts >=4.0.0 <4.1.0',
    'whole-name *',
  ]);
});

test("a subscription that asks hears of a version's last retraction, and of its next confirmation, in order", async () => {
  const plain = await subscribe();
  const both = await subscribe(undefined, undefined, [...EVENTS, 'supply_chain.retracted']);
  const retract = (versions, source) =>
    stack.nats.publish('compromise.retracted', { ecosystem: 'npm', package: 'disputed', versions, source });
  await confirm('disputed', ['1.0.0']);
  await confirm('disputed', ['1.0.0'], { source: 'another' });
  await retract(['1.0.0', '2.0.0'], 'another');
  await retract(['*'], 'pipeline');
  await confirm('disputed', ['1.0.0'], { source: 'a third' });

  await eventually(() =>
    expect(both.received().map(({ payload }) => [payload.event, payload.version, payload.source])).toEqual([
      ['supply_chain.compromise', '1.0.0', 'pipeline'],
      ['supply_chain.retracted', '1.0.0', 'pipeline'],
      ['supply_chain.compromise', '1.0.0', 'a third'],
    ]),
  );
  expect(await plain.queued()).toEqual(['disputed 1.0.0']);
});

test('a subscription hears of the registries that it names, and of npm and PyPI when it names none', async () => {
  const account = await stack.account('platform_starter');
  const both = [...EVENTS, 'supply_chain.retracted'];
  const plain = await subscribe(undefined, account, both);
  const named = await subscribe(undefined, account, both, ['golang', 'maven', 'go']);
  const all = await subscribe(undefined, account, EVENTS, ['all']);
  expect((await account.get('/v1/webhooks')).body.map(({ ecosystems }) => ecosystems)).toEqual([
    undefined,
    ['go', 'maven'],
    ['all'],
  ]);
  for (const ecosystems of [[], ['debian'], 'maven'])
    expect(await account.post('/v1/webhooks', { url: receiver.url, secret: SECRET, ecosystems })).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining('ecosystems') },
    });

  const event = { ecosystem: 'java', package: 'org.acme:Widget:1.2', source: 'pipeline' };
  for (const kind of ['confirmed', 'retracted', 'confirmed']) await stack.nats.publish(`compromise.${kind}`, event);
  await confirm('chosen', ['1.0.0'], { ecosystem: 'nuget' });
  await confirm('chosen', ['1.0.0']);
  const heard = ({ received }) => received().map(({ payload }) => `${payload.event} ${payload.ecosystem}`);
  await eventually(() => {
    expect(heard(named)).toEqual([...both, ...EVENTS].map((kind) => `${kind} maven`));
    expect(heard(all).sort()).toEqual(['maven', 'npm', 'nuget'].map((id) => `${EVENTS[0]} ${id}`));
  });
  expect(await plain.queued()).toEqual(['chosen 1.0.0']);
  expect(await named.queued()).toEqual(Array(3).fill('org.acme:widget 1.2'));
});

test('a long description arrives whole and signed with every version, and so does the next event', async () => {
  const { received, log } = await subscribe();
  const description = '毒'.repeat(20_000);
  await confirm(
    'wordy',
    Array.from({ length: 20 }, (_, n) => `1.0.${n}`),
    { description },
  );
  await confirm('terse', ['1.0.0']);
  await eventually(() => expect(received()).toHaveLength(21));
  const wordy = received().filter(({ payload }) => payload.description === description);
  expect(new Set(wordy.map(({ payload }) => payload.version)).size).toBe(20);
  const [{ body, payload, headers }] = wordy;
  expect(body.toString()).toBe(JSON.stringify(payload, Object.keys(payload).sort()).replaceAll('毒', '\\u6bd2'));
  expect(headers['x-service-signature']).toBe(`sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`);
  expect((await log()).deliveries.map((delivery) => delivery.payload)).toContainEqual(payload);
});

test('feeds send for news only: not for a first import, edits, late old records, replays or a rebuild', async () => {
  const { queued, received } = await subscribe();
  const now = () => ({ published: new Date().toISOString(), modified: new Date().toISOString() });
  const load = async (records) => stack.cli('feeds', 'import', await writeFeeds({ 'osv/npm/all.zip': records }));
  await load([malware('MAL-in-first-import', 'npm/fresh-but-first', ['1.0.0'], now())]);
  await stack.cli('feeds', 'import', await smallFeeds());
  if (sharedPath('feeds')) {
    // Real reports of malware. The other feeds have none, and npm's main one takes a minute.
    const real = scratchDir();
    for (const feed of ['osv/PyPI', 'osv-other'])
      cpSync(sharedPath(`feeds/${feed}`), join(real, feed), { recursive: true });
    await stack.cli('feeds', 'import', real);
  }
  expect(await queued()).toEqual([]);

  const old = Array.from({ length: 3000 }, (_, n) => malware(`MAL-old-${n}`, `npm/long-gone-${n}`, []));
  await load([malware('MAL-news', 'npm/just-found', ['1.0.0', '1.0.1'], now()), ...old]);
  await eventually(() => expect(received()).toHaveLength(2));
  expect(received()[0].payload).toMatchObject({
    source: 'osv',
    osv_id: 'MAL-news',
    advisory_url: expect.stringContaining('MAL-news'),
  });

  await load([
    malware('MAL-news', 'npm/just-found', ['1.0.0', '1.0.1'], { ...now(), summary: 'Reworded' }),
    malware('MAL-old-0', 'npm/long-gone-0', ['1.0.0'], now()),
  ]);
  for (const { subject, text } of (await stack.nats.stored('COMPROMISE')).slice(-10))
    await stack.nats.publish(subject, text);
  await stack.cli('rebuild', 'webhook-dispatcher');
  await confirm('just-found', ['1.0.0']);
  expect([await queued(), received().length]).toEqual([['just-found 1.0.0', 'just-found 1.0.1'], 2]);
}, 240_000);

test('a dispatcher killed in a fan-out to 1,000 subscriptions, a tenth of which hang, loses no delivery', async () => {
  const hanging = [];
  const all = [];
  for (let round = 0; round < 10; round++) {
    const accounts = await Promise.all(Array.from({ length: 20 }, () => stack.account('platform_starter')));
    const fill = async (account, at) => {
      for (let n = 0; n < 5; n++)
        all.push(await subscribe(n === 0 && at % 2 ? (response) => hanging.push(response) : undefined, account));
    };
    await Promise.all(accounts.map(fill));
  }
  const before = receiver.received.length;
  await confirm('fanned-out', ['1.0.0']);
  await eventually(() => expect(receiver.received.length - before).toBeGreaterThan(100));
  stack.signal('webhook-dispatcher', 'SIGKILL');

  await eventually(() => expect(new Set(receiver.received.slice(before).map(({ path }) => path)).size).toBe(1000));
  receiver.behaviours.clear();
  for (const response of hanging) response.writeHead(500).end();
  const statuses = () =>
    stack.sql(
      `SELECT status, count(*)::int FROM webhook_dispatcher.deliveries WHERE body LIKE '%fanned-out%' GROUP BY 1`,
    );
  await eventually(async () => expect(await statuses()).toEqual([{ status: 'delivered', count: 1000 }]));
  expect(receiver.received.length - before).toBeGreaterThan(1000);
  for (const { received } of all)
    expect(new Set(received().map(({ headers }) => headers['x-service-delivery'])).size).toBe(1);
  made.length = 0;
}, 180_000);

test('the secret is in no log and no column', async () => {
  const rows = await stack.sql(
    `SELECT data::text FROM webhook_dispatcher.events WHERE type = 'Subscribed' UNION ALL SELECT s::text FROM webhook_dispatcher.subscriptions s`,
  );
  expect(rows.length).toBeGreaterThan(0);
  const everything = JSON.stringify(rows) + stack.logs();
  for (const encoding of ['utf8', 'base64', 'hex'])
    expect(everything.includes(Buffer.from(SECRET).toString(encoding).slice(0, 16))).toBe(false);
});
