// The released commit makes the data, and today's code opens it. The tests run in order, on one data folder.
// When a feature stores something new, make it in `populate` and read it in `snapshot`.
import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '@assay/stack';
import {
  bareNats,
  cliFor,
  cycloneDx,
  eventually,
  hasRelease,
  osvRecord,
  RELEASE,
  releasedCheckout,
  scratchDir,
  startCheckout,
  testStack,
  webhookReceiver,
  writeFeeds,
} from '@assay/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { extraGateway } from './support/extra-gateway.ts';
import { smallFeeds } from './support/small-feeds.ts';
import { visitor } from './support/visitor.ts';

const SECRET = 'a secret from before the upgrade';
const IDENTITY = ['--issuer', 'https://id.example', '--subject', 'someone'];
const LOGS = ['metering', 'risk-query', 'webhook-dispatcher'];
const REFUSED = {
  ecosystem: 'npm',
  package: 'lodash',
  versions: ['4.17.21'],
  source: 'ledger',
  advisory_url: '',
  backfill: true,
};
const PROJECT = ['pkg:npm/hijacked@3.0.0', 'pkg:npm/debug@4.4.2', 'pkg:maven/org.acme/gadget@1.0'];
const CHECKS = [
  ['log4j', '2.14.1'],
  ['PyYAML', '5.3'],
  ['debug', '4.4.2'],
  ['reqeusts', '1.0.0'],
  ['hijacked', '1.0.0'],
  ['hijacked', '1.0.1'],
  ['event-stream', '3.3.6'],
  ['lodash', '4.17.30'],
  ['lodash', '4.17.31'],
];

/** The release stores its npm entry, and leaves out the other. */
const sharedAdvisory = (day) => {
  const records = ['npm/jquery', 'Maven/org.webjars:jquery'].map((target) =>
    osvRecord('GHSA-shared', target, ['introduced 0 fixed 3.5.0'], { modified: `${day}T00:00:00Z` }),
  );
  return { ...records[0], affected: records.flatMap(({ affected }) => affected) };
};

/** What today's code must show of the released data. New fields may be added to it. */
const corrected = (released) => ({
  ...released,
  // The release allowed a name that is known only from malware, and a version that a pipeline's replacement dropped.
  checks: released.checks.map((check) =>
    (check.product === 'hijacked' || check.version === '4.17.30') && check.verdict === 'allow'
      ? { ...check, verdict: 'warn' }
      : check,
  ),
});

describe.skipIf(!hasRelease())(`an upgrade from ${RELEASE}`, () => {
  const dataDir = scratchDir();
  let release, released, receiver, env, feeds, stack, made, before;

  function file(content) {
    const path = join(scratchDir(), 'input.json');
    writeFileSync(path, JSON.stringify(content));
    return path;
  }
  const incident = (name, versions) => file({ ecosystem: 'npm', package: name, versions, source: 'pipeline' });
  const deliveries = async (key, id) => (await stack.client(key).get(`/v1/webhooks/${id}/deliveries`)).body.deliveries;
  const subscribe = async (key, path) =>
    (await stack.client(key).post('/v1/webhooks', { url: receiver.url + path, secret: SECRET })).body.id;
  const refuse = (path) => receiver.behaviours.set(path, (response) => response.writeHead(500).end());

  /** The statuses that a key gets on a route of each scope. */
  const rightsOf = ({ api_key }, url = stack.url) =>
    Promise.all(
      ['/v1/usage', '/v1/webhooks'].map(async (path) => (await stack.client(api_key).at(url).get(path)).status),
    );

  async function populate() {
    const { cli } = released;
    const create = (name, ...tier) => cli('account', 'create', '--name', name, '--tier', ...tier);
    const team = await create('Team', 'platform_starter');
    const late = await create('Late', 'platform_starter');
    const free = await create('Free', 'solo');
    const reader = await create('Reader', 'platform', '--included-calls', '5');
    await cli('account', 'set-tier', free.account_id, 'free');
    await cli('account', 'set-included-calls', reader.account_id, '7');
    await cli('account', 'link-identity', team.account_id, ...IDENTITY);

    const revoked = await cli('key', 'create', '--account', team.account_id);
    const retired = await cli('key', 'create', '--account', team.account_id);
    await stack.client(revoked.api_key).check('lodash', '4.17.20');
    await cli('key', 'revoke', revoked.key_id);
    await cli('key', 'retire', retired.key_id);
    await stack.client(team.api_key).post('/v1/sbom', cycloneDx(['pkg:npm/a@1.0.0', 'pkg:npm/b@1.0.0']));
    await stack.client(free.api_key).check('lodash', '4.17.20');
    const browser = visitor(stack.url);
    await browser.openLink((await cli('account', 'login-link', team.account_id)).url);
    await browser.api('PATCH', `/keys/${team.key_id}`, { name: 'Renamed' });

    refuse('/deleted');
    const [subscription, deleted] = [await subscribe(team.api_key, '/team'), await subscribe(team.api_key, '/deleted')];
    await cli('compromise', 'publish', incident('hijacked', ['1.0.0', '1.0.1']));
    await eventually(async () => {
      expect(await deliveries(team.api_key, subscription)).toMatchObject(Array(2).fill({ status: 'delivered' }));
      expect((await deliveries(team.api_key, deleted)).map(({ attempts }) => attempts.length)).not.toContain(0);
    });
    await stack.client(team.api_key).send('DELETE', `/v1/webhooks/${deleted}`);
    await cli('compromise', 'retract', incident('hijacked', ['1.0.1']));
    const fromFeed = { ecosystem: 'npm', package: 'event-stream', source: 'osv', osv_id: 'GHSA-even' };
    await cli('compromise', 'retract', file({ ...fromFeed, versions: ['*'] }));
    const replacing = { ecosystem: 'npm', package: 'lodash', source: 'pipeline', osv_id: 'PIPE-1', backfill: true };
    for (const version of ['4.17.30', '4.17.31'])
      await cli('compromise', 'publish', file({ ...replacing, versions: [version] }));

    const nats = await bareNats(stack.nats_url);
    await nats.publish('compromise.confirmed', '{"this is cut off');
    await nats.publish('compromise.confirmed', REFUSED).finally(nats.close);
    await eventually(async () => expect(await cli('dead-letters', 'list')).toHaveLength(2));
    return { team, late, free, reader, revoked, retired, subscription, deleted, cookies: browser.jar };
  }

  /** All that the stack holds, as the released command and the API show it. Only Reader is billed for looking. */
  async function snapshot() {
    const { cli } = released;
    const { team, free, reader, revoked, retired, subscription, deleted, cookies } = made;
    const api = stack.client(reader.api_key);
    const browser = visitor(stack.url);
    for (const [name, cookie] of cookies) browser.jar.set(name, cookie);
    const state = {
      accounts: await cli('account', 'list'),
      keys: await cli('key', 'list', '--account', team.account_id),
      identities: await cli('account', 'identities'),
      session: await browser.session(),
      statuses: await Promise.all(
        [team, revoked, retired].map(async ({ api_key }) => (await stack.client(api_key).get('/v1/usage')).status),
      ),
      usage: await cli('usage', 'export', '--account', team.account_id),
      quotaLeft: (await stack.client(free.api_key).get('/v1/usage')).headers.get('x-ratelimit-remaining'),
      subscriptions: (await stack.client(team.api_key).get('/v1/webhooks')).body,
      deliveries: await deliveries(team.api_key, subscription),
      cancelled: await stack.sql('SELECT status FROM webhook_dispatcher.deliveries WHERE subscription_id = $1', [
        deleted,
      ]),
      deadLetters: await cli('dead-letters', 'list'),
      feeds: (await cli('feeds', 'status')).feeds.map(({ feed, records, complete }) => ({ feed, records, complete })),
      checks: await Promise.all(CHECKS.map((item) => api.check(...item, { include: 'cves' }))),
    };
    // These two move when feeds are read or applied again.
    const moving = ['last_updated', 'first_served_at'];
    return JSON.parse(JSON.stringify(state, (name, value) => (moving.includes(name) ? undefined : value)));
  }

  beforeAll(async () => {
    release = await releasedCheckout();
    released = cliFor(dataDir, release);
    receiver = await webhookReceiver();
    env = { ...receiver.env, WEBHOOK_CYCLE_SECONDS: '8' };
    feeds = await writeFeeds({ 'osv/npm/shared.jsonl': [sharedAdvisory('2024-06-01')] }, await smallFeeds());
    stack = await startCheckout(release, { dataDir, env, feeds });
    made = await populate();
    before = await snapshot();

    refuse('/late');
    made.pending = await subscribe(made.late.api_key, '/late');
    await stack.client(made.late.api_key).send('POST', `/v1/webhooks/${made.pending}/test`);
    await eventually(() => expect(receiver.at('/late')).toHaveLength(1));
    await stack.stop();

    made.refusedAttempts = receiver.at('/late').length;
    receiver.behaviours.delete('/late');
    stack = await testStack({ dataDir, env });
  }, 600_000);
  afterAll(async () => {
    await stack?.stop();
    receiver?.close();
  });

  test('the release stored what the tests below rely on', () => {
    expect(before).toMatchObject({
      accounts: ['Local', 'Team', 'Late', 'Free', 'Reader'].map((name) => ({ name })),
      keys: [{ name: 'Renamed' }, { status: 'revoked' }, { status: 'retired' }, { name: 'Portal' }],
      identities: [{ subject: 'someone' }],
      session: { account: { name: 'Team' } },
      statuses: [200, 401, 410],
      usage: [{ calls: 3 }],
      quotaLeft: '999',
      subscriptions: [{ id: made.subscription }],
      cancelled: Array(2).fill({ status: 'cancelled' }),
      deadLetters: [{ payload: '{"this is cut off' }, { reason: expect.stringContaining('advisory_url') }],
      checks: ['block', 'block', 'block', 'warn', 'block', 'allow', 'allow', 'allow', 'block'].map((verdict) => ({
        verdict,
      })),
    });
  });

  test('everything is there', async () => {
    expect(await snapshot()).toMatchObject(corrected(before));
  });

  test('the released records get their summaries, and are served by any id, with no import', async () => {
    const api = stack.client(made.reader.api_key);
    await eventually(async () => {
      const { cves } = await api.check('log4j', '2.14.1', { include: 'cves' });
      expect(cves).toMatchObject([{ summary: expect.stringContaining('crafted string'), fixed_version: '2.15.0' }]);
      expect((await api.get('/v1/advisories/GHSA-yaml')).body.aliases).toEqual(['CVE-2020-1747', 'PYSEC-yaml']);
    });
  });

  test('an import adds Maven, also to an advisory that the release stored, and npm is answered throughout', async () => {
    const api = stack.client(made.reader.api_key);
    const jquery = async (version) => (await api.get(`/v1/check?purl=pkg:maven/org.webjars/jquery@${version}`)).body;
    expect((await jquery('3.4.0')).verdict).toBe('unknown');

    let isImporting = true;
    const folder = await writeFeeds({ 'osv/Maven/all.zip': [sharedAdvisory('2024-05-01')] });
    const imported = stack.cli('feeds', 'import', folder).finally(() => (isImporting = false));
    const answers = new Set();
    while (isImporting) {
      const { status, body } = await api.get('/v1/check?ecosystem=npm&product=lodash&version=4.17.21');
      answers.add(`${status} ${body.verdict}`);
    }
    await imported;
    expect([...answers]).toEqual(['200 allow']);
    expect([await jquery('3.4.0'), await jquery('3.5.0')]).toMatchObject([
      { advisory_ids: ['GHSA-shared'] },
      { verdict: 'allow' },
    ]);
    const { feeds: now } = await snapshot();
    expect(now.filter(({ feed }) => feed !== 'osv-maven')).toEqual(before.feeds);
    before.feeds = now;
  });

  test('the same folder is read again for what the release left out, and no retraction is undone', async () => {
    const api = stack.client(made.reader.api_key);
    expect((await api.get('/v1/advisories/MAL-debug')).status).toBe(404);
    await stack.cli('feeds', 'import', feeds);
    expect((await api.get('/v1/advisories/MAL-debug')).body).toMatchObject({ malware: true });
    expect(await snapshot()).toMatchObject(corrected(before));
  });

  test('the pending delivery arrives under its id, signed with the old secret', async () => {
    await eventually(async () =>
      expect(await deliveries(made.late.api_key, made.pending)).toMatchObject([{ status: 'delivered' }]),
    );
    const [first, ...later] = receiver.at('/late');
    expect(later).toHaveLength(made.refusedAttempts);
    expect(later.at(-1).body).toEqual(first.body);
    expect(later.at(-1).headers).toMatchObject({
      'x-service-delivery': first.headers['x-service-delivery'],
      'x-service-signature': `sha256=${createHmac('sha256', SECRET).update(first.body).digest('hex')}`,
    });
  });

  test("today's projections, rebuilt from the released logs, hold the same", async () => {
    for (const service of LOGS) await released.cli('rebuild', service);
    expect(await eventually(snapshot)).toMatchObject(corrected(before));
  });

  test('the released command checks and scans against the new server', async () => {
    const remote = { ASSAY_DATA: scratchDir(), ASSAY_URL: stack.url, ASSAY_API_KEY: made.reader.api_key };
    const outcome = async (...args) => {
      const { code, stdout } = await released.run([...args, '--json'], remote);
      return { code, ...JSON.parse(stdout || '{}') };
    };
    const sbom = cycloneDx([
      ...['pkg:npm/debug@4.4.2', 'pkg:npm/lodash@4.17.21', 'pkg:pypi/reqeusts@1.0', 'pkg:npm/lodash@latest'],
      ...['pkg:deb/debian/curl@8', 'pkg:maven/org.example/library@1.0', 'pkg:generic/nothing@1', 'no purl'],
    ]);
    expect(await outcome('check', 'log4j', '2.14.1')).toMatchObject({ code: 1, cve_ids: ['CVE-2021-44228'] });
    expect(await outcome('check', 'redis', '9.0.0')).toMatchObject({ code: 0, also_in: ['npm', 'pypi'] });
    expect(await outcome('scan', file(sbom))).toMatchObject({
      code: 1,
      summary: { block: 1, warn: 1, allow: 1, not_judged: 5 },
    });
  });

  test('the released command administers it, and what was announced before is not announced again', async () => {
    const { api_key, key_id } = await released.cli('key', 'create', '--account', made.late.account_id);
    await released.cli('compromise', 'publish', incident('hijacked', ['1.0.0', '2.0.0']));
    expect((await stack.client(api_key).check('hijacked', '2.0.0')).verdict).toBe('block');
    await eventually(async () =>
      expect(await deliveries(made.team.api_key, made.subscription)).toMatchObject(
        Array(3).fill({ status: 'delivered' }),
      ),
    );
    expect(receiver.at('/team').at(-1).payload.version).toBe('2.0.0');
    expect(await released.cli('key', 'revoke', key_id)).toMatchObject({ status: 'revoked' });
    expect(await released.cli('dead-letters', 'drop', '--all')).toEqual({
      dropped: before.deadLetters.map(({ id }) => id),
    });
  });

  test('a released account gains projects, and its subscription gets what it always got', async () => {
    const [team, watcher] = [stack.client(made.team.api_key), await stack.account('platform_starter')];
    const events = ['project.exposed'];
    const { id } = (await watcher.post('/v1/webhooks', { url: `${receiver.url}/projects`, secret: SECRET, events }))
      .body;
    for (const api of [team, watcher]) await api.send('PUT', '/v1/projects/shop', cycloneDx(PROJECT));
    await released.cli('compromise', 'publish', incident('hijacked', ['3.0.0']));
    await eventually(async () => {
      expect(receiver.at('/projects')).toMatchObject([{ payload: { findings: [{ purl: PROJECT[0] }] } }]);
      expect(await deliveries(made.team.api_key, made.subscription)).toMatchObject(
        Array(4).fill({ status: 'delivered' }),
      );
    });
    expect((await team.get('/v1/projects/shop')).body).toMatchObject({ verdict: 'block', counts: { malware: 2 } });
    // Its body is that of the release's own delivery, but for the version.
    const [first, last] = [receiver.at('/team')[0], receiver.at('/team').at(-1)];
    expect(String(last.body)).toBe(String(first.body).replace(first.payload.version, '3.0.0'));
    expect(Object.keys(last.headers).sort()).toEqual(Object.keys(first.headers).sort());

    await stack.cli('rebuild', 'risk-query');
    await eventually(async () => expect((await watcher.get('/v1/projects/shop')).body.note).toBeUndefined());
    expect((await watcher.get('/v1/projects/shop/history')).body.history).toHaveLength(3);
    await watcher.send('DELETE', `/v1/webhooks/${id}`);
  });

  test('the released dead letters are in PostgreSQL, and the one with an empty advisory_url blocks on a retry', async () => {
    const verdict = async () => (await stack.client(made.reader.api_key).check('lodash', '4.17.21')).verdict;
    // Each consumer made a copy, at a time of its own.
    const [cutOff, refused] = before.deadLetters.map((letter) => ({ ...letter, time: expect.any(String) }));
    expect([await stack.nats.stored('DEAD_LETTERS'), await verdict()]).toEqual([[], 'allow']);
    expect(await stack.cli('dead-letters', 'list')).toEqual([cutOff, refused]);
    expect(await stack.cli('dead-letters', 'retry', refused.id)).toEqual({ retried: [refused.id], kept: [] });
    expect([await stack.cli('dead-letters', 'list'), await verdict()]).toEqual([[cutOff], 'block']);
  });

  test('a released key keeps all rights, and a limited one is unknown at the released gateway', async () => {
    const create = (...limits) => stack.cli('key', 'create', '--account', made.late.account_id, ...limits);
    const [releasedGateway, scoped, expiring] = await Promise.all([
      extraGateway(stack, await freePort(), {}, release),
      create('--scope', 'check'),
      create('--expires', '1d'),
    ]);
    Object.assign(made, { scoped, expiring });
    for (const url of [stack.url, releasedGateway]) expect(await rightsOf(made.team, url)).toEqual([200, 200]);
    expect(await rightsOf(scoped)).toEqual([200, 403]);
    expect(await rightsOf(expiring)).toEqual([200, 200]);
    for (const key of [scoped, expiring]) expect(await rightsOf(key, releasedGateway)).toEqual([401, 401]);
  });

  test('a released subscription is held off its tier, and gets what it missed after a move back', async () => {
    const { team, subscription } = made;
    const heard = () => receiver.at('/team').filter(({ payload }) => payload.package === 'held-back');
    await released.cli('account', 'set-tier', team.account_id, 'solo');
    await stack.cli('compromise', 'publish', incident('held-back', ['1.0.0']));
    await eventually(async () => expect(await stack.sql('TABLE webhook_dispatcher.holds')).toHaveLength(1));
    expect(heard()).toEqual([]);
    await released.cli('account', 'set-tier', team.account_id, 'platform_starter');
    await eventually(async () => expect((await deliveries(team.api_key, subscription))[0].status).toBe('delivered'));
    expect(heard()).toHaveLength(1);
  });

  test("a rollback opens what today's code has added, and can rebuild from it", async () => {
    refuse('/cancelled');
    made.deleted = await subscribe(made.team.api_key, '/cancelled');
    await stack.client(made.team.api_key).send('POST', `/v1/webhooks/${made.deleted}/test`);
    await eventually(async () =>
      expect((await deliveries(made.team.api_key, made.deleted))[0].attempts).not.toEqual([]),
    );
    await stack.client(made.team.api_key).send('DELETE', `/v1/webhooks/${made.deleted}`);
    const unlimited = await stack.cli('key', 'create', '--account', made.team.account_id);
    const events = ['supply_chain.compromise', 'supply_chain.retracted'];
    await stack
      .client(made.late.api_key)
      .post('/v1/webhooks', { url: `${receiver.url}/wordy`, secret: SECRET, events });
    const wordy = {
      ecosystem: 'npm',
      package: 'wordy',
      versions: ['1.0.0'],
      source: 'pipeline',
      description: 'é'.repeat(500),
    };
    for (const verb of ['publish', 'retract']) await stack.cli('compromise', verb, file(wordy));
    await eventually(async () => {
      expect(receiver.at('/wordy')).toHaveLength(2);
      expect((await deliveries(made.team.api_key, made.subscription))[0].status).toBe('delivered');
    });
    // The release must be able to rebuild from these, although it cannot compare their versions.
    const url = `${receiver.url}/maven`;
    await stack.client(made.late.api_key).post('/v1/webhooks', { url, secret: SECRET, events, ecosystems: ['maven'] });
    const widget = { ecosystem: 'maven', package: 'org.acme:Widget', source: 'pipeline' };
    await stack.cli('compromise', 'publish', file({ ...widget, ranges: [{ introduced: '1.0', fixed: '2.0' }] }));
    await stack.cli('compromise', 'retract', file({ ...widget, versions: ['1.5'] }));
    await eventually(() => expect(receiver.at('/maven')).toHaveLength(2));
    const upgraded = await snapshot();
    // The release knows nothing of a long description that is stored apart from its deliveries.
    upgraded.deliveries[0].payload.description = null;
    expect(upgraded.cancelled).toEqual([{ status: 'cancelled' }]);
    await stack.stop();

    stack = await startCheckout(release, { dataDir, env });
    const rights = async () =>
      (await Promise.all([unlimited, made.scoped, made.expiring].map((key) => rightsOf(key)))).flat();
    expect(await rights()).toEqual([200, 200, 401, 401, 401, 401]);
    for (const service of LOGS) await released.cli('rebuild', service);
    expect(upgraded).toMatchObject(corrected(await eventually(snapshot)));
    expect(await rights()).toEqual([200, 200, 401, 401, 401, 401]);
    expect(
      await cliFor(dataDir).run(['key', 'create', '--account', made.late.account_id, '--scope', 'check']),
    ).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('up to date') });
  }, 180_000);

  test('what the release buried about other registries is applied and delivered, in order, after the upgrade', async () => {
    const nats = await bareNats(stack.nats_url);
    const gadget = { ecosystem: 'maven', package: 'org.acme:gadget', source: 'pipeline' };
    await nats.publish('compromise.confirmed', { ...gadget, versions: ['1.0', '1.1'] });
    await nats.publish('compromise.retracted', { ...gadget, versions: ['1.1'] }).finally(nats.close);
    const buried = async (cli) =>
      (await cli('dead-letters', 'list')).filter(({ payload }) => payload.includes('gadget'));
    await eventually(async () => expect(await buried(released.cli)).toHaveLength(2));
    await stack.stop();

    stack = await testStack({ dataDir, env });
    const isBlocked = async ([name, version]) =>
      (await stack.client(made.team.api_key).check(`org.acme:${name}`, version, { ecosystem: 'maven' })).verdict ===
      'block';
    const versions = ['gadget 1.0', 'gadget 1.1', 'widget 1.4', 'widget 1.5', 'widget 2.0'].map((text) =>
      text.split(' '),
    );
    expect(await Promise.all(versions.map(isBlocked))).toEqual([true, false, true, false, false]);
    const heard = (path) => receiver.at(path).filter(({ payload }) => payload.package === gadget.package);
    await eventually(() => expect(heard('/maven')).toHaveLength(3));
    expect(heard('/maven').at(-1).payload).toMatchObject({ event: 'supply_chain.retracted', version: '1.1' });
    expect([heard('/team'), heard('/wordy'), await buried(stack.cli)]).toEqual([[], [], []]);
    // The project has come through the rollback, and has caught up.
    const project = async () => (await stack.client(made.team.api_key).get('/v1/projects/shop')).body;
    await eventually(async () =>
      expect((await project()).findings.map(({ purl }) => purl).sort()).toEqual(PROJECT.toSorted()),
    );
  }, 180_000);
});
