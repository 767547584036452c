import { execFileSync } from 'node:child_process';
import { createHmac, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { CONSUMERS } from '@assay/contracts';
import {
  cycloneDx,
  eventually,
  kevFile,
  npmLock,
  osvRecord,
  sharedPath,
  testStack,
  VECTORS,
  webhookReceiver,
  writeFeeds,
  writeTree,
} from '@assay/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { smallFeeds } from './support/small-feeds.ts';

const SECRET = 'a secret of some length';
const EVENTS = ['project.exposed', 'project.cleared'];
const [CLEAN, VULNERABLE, MALWARE] = ['pkg:npm/lodash@4.17.21', 'pkg:npm/minimist@1.2.5', 'pkg:npm/debug@4.4.2'];
let stack, receiver;

beforeAll(async () => {
  receiver = await webhookReceiver();
  stack = await testStack({ feeds: await smallFeeds(), env: { ...receiver.env, PROJECTS_PER_ACCOUNT: '4' } });
});
afterAll(async () => {
  receiver?.close();
  await stack?.stop();
});

const pathOf = (name) => `/v1/projects/${encodeURIComponent(name)}`;
const report = (verb, name, versions, more) =>
  stack.nats.publish(`compromise.${verb}`, { ecosystem: 'npm', package: name, versions, source: 'pipeline', ...more });

/** Resolves when every change so far has become a delivery, if it ever will. */
async function drained() {
  await stack.bus.caughtUp(CONSUMERS.incidents, 30_000);
  await stack.api.get('/v1/projects');
  await eventually(async () =>
    expect(await stack.sql('SELECT FROM projects.due UNION ALL SELECT FROM projects.outbox')).toEqual([]),
  );
  for (const consumer of [CONSUMERS.projectChanges, CONSUMERS.fanOut]) await stack.bus.caughtUp(consumer, 30_000);
}

async function team(tier = 'platform_starter') {
  const api = await stack.account(tier);
  const remote = { ASSAY_URL: stack.url, ASSAY_API_KEY: api.api_key, GITHUB_SHA: '', CI_COMMIT_SHA: '' };
  return {
    ...api,
    put: (name, body, query = '') =>
      api.send('PUT', pathOf(name) + query, Array.isArray(body) ? cycloneDx(body) : body),
    project: async (name, query = '') => (await api.get(pathOf(name) + query)).body,
    history: async (name, query = '') => (await api.get(`${pathOf(name)}/history${query}`)).body,
    exposure: async (query) => (await api.get(`/v1/exposure?${new URLSearchParams(query)}`)).body,
    billed: async () => (await api.usage()).account_calls_this_month,
    run: (...args) => stack.run(args, remote),
    async subscribe(events = EVENTS) {
      const path = `/${randomUUID()}`;
      const { id } = (await api.post('/v1/webhooks', { url: receiver.url + path, secret: SECRET, events })).body;
      return {
        id,
        received: () => receiver.at(path),
        /** All that it gets, oldest first. */
        async heard() {
          await drained();
          const { deliveries } = (await api.get(`/v1/webhooks/${id}/deliveries`)).body;
          await eventually(() => expect(receiver.at(path)).toHaveLength(deliveries.length));
          return receiver.at(path).map(({ payload }) => payload);
        },
      };
    },
  };
}

const inBrief = (payloads) =>
  payloads.map(
    ({ event, project, cause, findings }) =>
      `${event} ${project} ${cause} ${findings.map(({ purl, id }) => `${purl} ${id}`)}`,
  );

describe('an inventory', () => {
  test('is judged like the same SBOM, billed per row, and read for nothing', async () => {
    const shop = await team();
    const purls = [CLEAN, VULNERABLE, MALWARE, CLEAN, 'pkg:swift/example.org/kit@1.0.0'];
    const dependencies = [
      { ref: 'root', dependsOn: ['ref-0'] },
      { ref: 'ref-0', dependsOn: ['ref-2'] },
    ];
    const metadata = { component: { 'bom-ref': 'root', name: 'shop' } };
    const { status, body } = await shop.put(
      'Acme/Shop',
      gzipSync(JSON.stringify(cycloneDx(purls, { metadata, dependencies }))),
      '?commit=abc123',
    );
    expect([status, body.billed_calls]).toEqual([200, 6]);

    const project = await shop.project('acme/shop');
    expect({ ...project, billed_calls: 6 }).toEqual(body);
    expect(project).toMatchObject({
      name: 'Acme/Shop',
      verdict: 'block',
      commit: 'abc123',
      counts: { components: 5, block: 2, warn: 0, unknown: 2, allow: 1, findings: 2, malware: 1 },
      findings: [
        {
          purl: MALWARE,
          kind: 'malware',
          ids: ['MAL-debug'],
          locations: [{ direct: false, path: ['lodash@4.17.21', 'debug@4.4.2'] }],
        },
        {
          purl: VULNERABLE,
          ids: ['CVE-2021-44906', 'GHSA-mini'],
          reason: 'risk state high or worse',
          move_to: '1.2.6',
        },
      ],
    });
    expect(project.note).toBeUndefined();
    expect(project.not_judged.map(({ reason }) => reason).sort()).toEqual([
      'it has no package URL',
      'its ecosystem is not covered',
    ]);
    const second = await shop.project('acme/shop', '?limit=1&cursor=1');
    expect([second.findings, second.next_cursor]).toEqual([[project.findings[1]], null]);

    const exported = (await shop.get(`${pathOf('acme/shop')}/sbom`)).body;
    await Promise.all([shop.history('acme/shop'), shop.exposure({ advisory: 'MAL-debug' }), shop.get('/v1/projects')]);
    expect(await shop.billed()).toBe(6);
    expect(exported).toMatchObject({ bomFormat: 'CycloneDX', metadata: { component: { name: 'shop' } } });
    expect((await shop.put('copy', exported)).body.counts).toEqual(project.counts);
  });

  test('that is refused changes nothing and costs nothing', async () => {
    const shop = await team('free');
    await shop.put('shop', [VULNERABLE]);
    const before = await shop.project('shop');
    const many = (count) => Array.from({ length: count }, (_, n) => `pkg:npm/part-${n}@1.0.0`);
    const kernels = Array.from({ length: 170 }, (_, n) => `pkg:generic/linux_kernel@4.${n}`);
    for (const [name, body, status, detail] of [
      ['shop', '{"bomFormat":"CycloneDX","specVersion":"1.5","components":[', 400, 'not valid JSON'],
      ['shop', npmLock({}), 400, 'package-lock.json'],
      ['shop', many(20_001), 413, '20,000 components'],
      ['shop', kernels, 413, '50,000 findings'],
      ['shop', gzipSync(' '.repeat(17 * 1024 ** 2)), 413, '16 MiB'],
      ['shop', many(1000), 429, 'needs 1000 calls'],
      ['a\nb', [CLEAN], 422, 'control characters'],
    ])
      expect(await shop.put(name, body)).toMatchObject({ status, body: { detail: expect.stringContaining(detail) } });
    expect([await shop.project('shop'), await shop.billed()]).toEqual([before, 1]);
  });

  test('may hold any text', async () => {
    const shop = await team();
    const [name, odd] = [`'; <b>.*> %00 é`, 'nul\0 half\ud800 \n"'];
    expect(
      (
        await shop.put(name, {
          ...cycloneDx([]),
          components: [
            { name: odd, version: odd },
            { name: 'x', purl: odd },
          ],
        })
      ).status,
    ).toBe(200);
    expect((await shop.project(name)).not_judged.map((each) => each.name).sort()).toEqual([odd, 'x']);
    expect((await shop.put(name, [])).body).toMatchObject({ name, verdict: 'unknown', counts: { components: 0 } });
    expect((await shop.history(name)).history[0].removed.items).toContain(odd);
  });

  test('projects are listed worst first, and their number is capped exactly', async () => {
    const shop = await team();
    const inventories = { a: [CLEAN], b: ['pkg:npm/sweetalert2@11.5.0'], c: [VULNERABLE], d: [MALWARE] };
    for (const [name, purls] of Object.entries(inventories)) await shop.put(name, purls);
    const first = (await shop.get('/v1/projects?limit=3')).body;
    const rest = (await shop.get(`/v1/projects?limit=3&cursor=${first.next_cursor}`)).body;
    expect([...first.projects, ...rest.projects].map(({ name, verdict }) => `${name} ${verdict}`)).toEqual([
      'd block',
      'c block',
      'b warn',
      'a allow',
    ]);
    expect(rest.next_cursor).toBeNull();

    expect((await shop.send('DELETE', pathOf('d'))).status).toBe(204);
    expect((await shop.exposure({ purl: MALWARE })).projects).toEqual([]);
    const racing = await Promise.all(['d', 'e', 'f'].map((name) => shop.put(name, [CLEAN])));
    expect(racing.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
    expect([(await shop.put('a', [CLEAN])).status, await shop.billed()]).toEqual([200, 6]);
  });
});

test('exposure finds present and past holders, by any spelling and by an advisory that came later', async () => {
  const shop = await team();
  await shop.put('old', ['pkg:npm/%40acme/widget@1.0.0', 'pkg:pypi/Py_YAML@5.3']);
  const { uploaded_at } = (await shop.put('old', ['pkg:npm/%40acme/widget@2.0.0', 'pkg:pypi/Py_YAML@5.3'])).body;
  await shop.put('new', ['pkg:npm/%40acme/widget@1.0.0', 'pkg:generic/log4j@2.14.1']);
  const holders = async (query) =>
    (await shop.exposure(query)).projects.map(({ project, purl, until }) => [project, purl.split('@')[1], until]);
  const atFirst = [
    ['new', '1.0.0', null],
    ['old', '1.0.0', uploaded_at],
  ];

  expect(await holders({ purl: 'pkg:npm/@acme/widget@v1.0.0' })).toEqual(atFirst);
  expect(await holders({ purl: 'pkg:npm/%40acme/widget' })).toEqual([atFirst[0], ['old', '2.0.0', null], atFirst[1]]);
  expect(await holders({ purl: 'pkg:npm/%40acme/widget', limit: 1, cursor: 2 })).toEqual([atFirst[1]]);
  expect(await holders({ purl: 'pkg:pypi/py.yaml@5.3.0' })).toEqual([['old', '5.3', null]]);
  expect(await holders({ advisory: 'cve-2021-44228' })).toEqual([['new', '2.14.1', null]]);
  expect((await shop.get('/v1/exposure?advisory=PIPE-1')).status).toBe(404);
  const debian = osvRecord('CVE-2032-0002', 'Debian:12/tool', ['introduced 0 fixed 2.0-1']);
  await stack.cli('feeds', 'import', await writeFeeds({ 'osv/Debian/all.zip': [debian] }));
  await shop.put(
    'image',
    ['1.0-1?distro=debian-12', '2.0-1?distro=debian-12', '3.0-1'].map((rest) => `pkg:deb/debian/tool@${rest}`),
  );
  const { projects, note } = await shop.exposure({ advisory: debian.id });
  expect(projects.map(({ purl, uncertain }) => `${purl.split('@')[1]} ${uncertain}`).sort()).toEqual([
    '1.0-1?distro=debian-12 undefined',
    '3.0-1 true',
  ]);
  expect(note).toContain('1 project has components that cannot be judged');
  await report('confirmed', '@acme/widget', ['1.0.0'], { osv_id: 'PIPE-1' });
  await drained();
  expect(await holders({ advisory: 'pipe-1' })).toEqual(atFirst);

  for (const query of [
    '',
    'purl=lodash',
    'purl=pkg:npm/lodash@latest',
    'purl=pkg:maven/log4j-core',
    `purl=${CLEAN}&advisory=CVE-2021-44228`,
  ])
    expect((await shop.get(`/v1/exposure?${query}`)).status).toBe(422);
  const { code, stdout } = await shop.run('exposure', 'pkg:npm/@acme/widget@1.0.0');
  expect(code).toBe(0);
  expect(stdout).toMatch(/new .* still held\nold .*Z\n\nHeld by 1 project now, and by 1 more in the past/);
});

describe('webhooks', () => {
  test('tell the owner of a compromise and its retraction, once for each project, and tell nobody else', async () => {
    const [shop, other] = [await team(), await team()];
    const [both, onlyExposed, released] = [
      await shop.subscribe(),
      await shop.subscribe([EVENTS[0]]),
      await shop.subscribe(['supply_chain.compromise']),
    ];
    const stranger = await other.subscribe();
    await shop.put('one', ['pkg:npm/hijacked@1.0.0', 'pkg:npm/hijacked@1.0.1', VULNERABLE]);
    await shop.put('two', ['pkg:npm/hijacked@2.0.0']);
    await other.put('one', [CLEAN]);

    const confirm = () => report('confirmed', 'hijacked', ['1.0.0', '1.0.1'], { osv_id: 'PIPE-2' });
    await confirm();
    const [delivery] = await eventually(() => (expect(both.received()).toHaveLength(1), both.received()));
    expect(delivery.payload).toMatchObject({
      event: 'project.exposed',
      project: 'one',
      verdict: 'block',
      cause: 'risk',
    });
    expect(
      delivery.payload.findings.map(({ purl, ids, reason, move_to }) => [purl, ids, reason, move_to]).sort(),
    ).toEqual(['1.0.0', '1.0.1'].map((version) => [`pkg:npm/hijacked@${version}`, ['PIPE-2'], 'malware', null]));
    expect(delivery.headers['x-service-signature']).toBe(
      `sha256=${createHmac('sha256', SECRET).update(delivery.body).digest('hex')}`,
    );
    expect(String(delivery.body)).toMatch(/^\{"at":.*"findings":\[\{"id":"malware","ids":/);
    stack.contract.assertFits(['components', 'schemas', 'ProjectPayload'], delivery.payload);

    await confirm();
    await drained();
    const stored = () =>
      Promise.all([shop.project('one'), shop.history('one'), shop.exposure({ purl: 'pkg:npm/hijacked' })]);
    const before = await stored();
    await stack.cli('rebuild', 'projects');
    expect(await stored()).toEqual(before);
    for (const { subject, text } of await stack.nats.stored('PROJECTS')) await stack.nats.publish(subject, text);
    await report('retracted', 'hijacked', ['1.0.1'], { osv_id: 'PIPE-2' });
    expect(inBrief(await both.heard()).slice(1)).toEqual(['project.cleared one risk pkg:npm/hijacked@1.0.1 malware']);
    expect(await onlyExposed.heard()).toEqual([delivery.payload]);
    expect((await released.heard()).map(({ event }) => event)).toEqual(Array(2).fill('supply_chain.compromise'));
    expect([await stranger.heard(), await shop.billed()]).toEqual([[], 4]);
  });

  test('follow an advisory, KEV and a later upload, and so does the history', async () => {
    const shop = await team();
    const subscription = await shop.subscribe();
    await shop.put('shop', ['pkg:npm/flawed@1.0.0']);
    const flaw = { aliases: ['CVE-2032-0001'], severity: [{ type: 'CVSS_V3', score: VECTORS.local }] };
    const load = async (files) => stack.cli('feeds', 'import', await writeFeeds(files));
    await load({ 'osv/npm/more.zip': [osvRecord('GHSA-flaw', 'npm/flawed', ['introduced 0 fixed 1.1.0'], flaw)] });
    expect([(await shop.project('shop')).verdict, await subscription.heard()]).toEqual(['warn', []]);

    // The index must find it, so the periodic evaluation that KEV also causes is put off.
    await stack.sql(`UPDATE projects.schedule SET reconciled_at = now() + interval '1 hour'`);
    await load({ 'kev/kev.json': kevFile(['CVE-2021-44228', 'CVE-2032-0001'], '2024-07-01T00:00:00.000Z') });
    await drained();
    await shop.put('shop', ['pkg:npm/flawed@1.1.0']);
    const heard = await subscription.heard();
    expect(inBrief(heard)).toEqual([
      'project.exposed shop risk pkg:npm/flawed@1.0.0 CVE-2032-0001',
      'project.cleared shop upload pkg:npm/flawed@1.0.0 CVE-2032-0001',
    ]);
    expect(heard).toMatchObject([
      { findings: [{ reason: 'exploited in the wild (KEV)', move_to: '1.1.0' }] },
      { verdict: 'allow' },
    ]);

    const page = await shop.history('shop', '?limit=3');
    expect([...page.history, ...(await shop.history('shop', `?cursor=${page.next_cursor}`)).history]).toMatchObject([
      { type: 'findings_changed', verdict: 'allow', went: { count: 1 } },
      { type: 'uploaded', added: { items: ['pkg:npm/flawed@1.1.0'] }, removed: { items: ['pkg:npm/flawed@1.0.0'] } },
      { type: 'findings_changed', verdict: 'block', changed: { count: 1 } },
      { type: 'findings_changed', verdict: 'warn', came: { items: [{ id: 'CVE-2032-0001' }] } },
      { type: 'uploaded', components: 1 },
    ]);
  });

  test('come although every message about the change is lost, and although the change itself is', async () => {
    const shop = await team();
    const subscription = await shop.subscribe();
    await shop.put('shop', ['pkg:npm/unannounced@1.0.0', 'pkg:npm/unlisted@1.0.0']);
    async function whileFrozen(name, lose) {
      stack.signal('projects', 'SIGSTOP');
      await report('confirmed', name, ['1.0.0']);
      await eventually(async () => expect((await stack.api.check(name, '1.0.0')).verdict).toBe('block'));
      await lose().finally(() => stack.restart('projects'));
    }
    await whileFrozen('unannounced', () => stack.nats.manager.streams.purge('RISK'));
    await eventually(() => expect(subscription.received()).toHaveLength(1));

    await whileFrozen('unlisted', () =>
      stack.sql(`UPDATE risk_query.changes SET subjects = '{}' WHERE 'npm:unlisted' = ANY(subjects)`),
    );
    expect(await subscription.heard()).toHaveLength(1);
    await stack.sql(
      `UPDATE projects.schedule SET reconciled_at = now() - interval '7 hours'; UPDATE projects.risk_cursor SET outdated_at = 'epoch', rescored_at = 'epoch'`,
    );
    await eventually(() => expect(subscription.received()).toHaveLength(2));
    expect(inBrief(await subscription.heard())).toEqual([
      'project.exposed shop risk pkg:npm/unannounced@1.0.0 malware',
      'project.exposed shop reconciliation pkg:npm/unlisted@1.0.0 malware',
    ]);
  });

  test('come for a compromise that lands while the first upload is being stored', async () => {
    const shop = await team();
    const subscription = await shop.subscribe();
    const waitingFor = (state) => stack.sql('SELECT pid FROM pg_stat_activity WHERE wait_event = $1', [state]);
    // The upload has its answers, and waits to write its history.
    const lock = stack.sql('LOCK projects.history IN SHARE MODE; SELECT pg_sleep(30)').catch(() => {});
    const [holder] = await eventually(
      async () => (expect(await waitingFor('PgSleep')).toHaveLength(1), waitingFor('PgSleep')),
    );
    const upload = shop.put('shop', ['pkg:npm/raced@1.0.0']);
    await eventually(async () => expect(await waitingFor('relation')).toHaveLength(1));
    await report('confirmed', 'raced', ['1.0.0']);
    await drained();
    await Promise.all([stack.sql('SELECT pg_cancel_backend($1)', [holder.pid]), lock]);
    expect((await upload).body.verdict).toBe('allow');
    expect(inBrief(await subscription.heard())).toEqual(['project.exposed shop risk pkg:npm/raced@1.0.0 malware']);
  });
});

test('a project is not cleared while risk-query cannot be asked', async () => {
  const shop = await team();
  await shop.put('shop', [CLEAN]);
  stack.signal('risk-query', 'SIGSTOP');
  const [project, list] = await Promise.all([shop.project('shop'), shop.get('/v1/projects')]).finally(() =>
    stack.signal('risk-query', 'SIGCONT'),
  );
  for (const shown of [project, list.body.projects[0]])
    expect(shown).toMatchObject({ verdict: 'unknown', note: expect.stringContaining('may not be applied') });
  await eventually(async () => expect((await shop.project('shop')).verdict).toBe('allow'));
});

test("another account's project is not found, and a key needs the scope", async () => {
  const [shop, other] = [await team(), await team()];
  await shop.put('secret', [MALWARE]);
  const routes = [
    ['GET', ''],
    ['GET', '/history'],
    ['GET', '/sbom'],
    ['DELETE', ''],
  ];
  const statuses = (api) =>
    Promise.all(routes.map(async ([method, rest]) => (await api.send(method, pathOf('secret') + rest)).status));
  expect(await statuses(other)).toEqual([404, 404, 404, 404]);
  for (const path of ['/v1/projects', `/v1/exposure?purl=${MALWARE}`, '/v1/exposure?advisory=MAL-debug'])
    expect([(await other.get(path)).body.projects.length, (await shop.get(path)).body.projects.length]).toEqual([0, 1]);
  await other.put('secret', [CLEAN]);
  expect((await shop.project('secret')).verdict).toBe('block');

  const [limited, { id }] = [await shop.another({ scopes: ['check', 'webhooks'] }), await shop.subscribe()];
  expect(await statuses(limited)).toEqual([403, 403, 403, 403]);
  expect((await limited.post('/v1/webhooks', { url: receiver.url, secret: SECRET, events: EVENTS })).status).toBe(403);
  expect((await limited.get(`/v1/webhooks/${id}/deliveries`)).status).toBe(403);
  expect((await shop.post(`/v1/webhooks/${id}/test`)).body.payload).toMatchObject({
    event: 'project.exposed',
    cause: 'test',
    findings: [],
  });
});

describe('assay scan --project', () => {
  test('stores the scan with its policy, VEX, paths and commit, and an exception runs out by itself', async () => {
    const shop = await team();
    const subscription = await shop.subscribe();
    const policy = (expires) => ({ exceptions: [{ id: 'GHSA-mini', reason: 'Not reached', expires }] });
    const statements = [
      {
        vulnerability: { name: 'CVE-2024-34351' },
        products: [{ '@id': 'pkg:npm/next' }],
        status: 'not_affected',
        justification: 'component_not_present',
      },
    ];
    const root = writeTree({
      'package-lock.json': npmLock({ minimist: '1.2.5', next: '14.0.0' }, { lodash: '4.17.21' }),
      'web/package-lock.json': npmLock({ lodash: '4.17.21' }),
      'requirements.txt': 'requests>=2\ngit+https://git.example/tool.git#egg=tool\n',
      'assay.yaml': policy('2099-01-01'),
      'vex.json': { '@context': 'https://openvex.dev/ns/v0.2.0', statements },
    });
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.org', ...args], {
        cwd: root,
        encoding: 'utf8',
      });
    git('init', '--quiet');
    git('commit', '--quiet', '--allow-empty', '--message', 'First');
    const scan = async (...args) =>
      JSON.parse((await shop.run('scan', root, '--vex', join(root, 'vex.json'), '--json', ...args)).stdout);

    const [plain, stored] = [await scan(), await scan('--project', 'shop')];
    const commit = git('rev-parse', 'HEAD').trim();
    expect(stored).toEqual({
      ...plain,
      summary: { ...plain.summary, project: { name: 'shop', verdict: 'unknown', commit } },
    });
    expect([plain.summary.billed_calls, await shop.billed()]).toEqual([4, 8]);
    const { components, allow, not_judged, accepted } = plain.summary;
    const project = await shop.project('shop');
    expect(project).toMatchObject({
      counts: { components, allow, unknown: not_judged, accepted },
      policy: policy('2099-01-01'),
    });
    expect(project.findings.map(({ accepted }) => accepted.by).sort()).toEqual(['exception', 'vex']);
    expect(project.findings[0].locations).toMatchObject([
      { file: expect.stringMatching(/package-lock.json$/), direct: true },
    ]);
    expect((await shop.exposure({ purl: 'pkg:pypi/requests@2.31.0' })).projects).toMatchObject([
      { purl: 'pkg:pypi/requests', uncertain: true },
    ]);

    await report('confirmed', 'requests', ['*'], { ecosystem: 'pypi' });
    await drained();
    expect((await shop.project('shop')).findings[0]).toMatchObject({ purl: 'pkg:pypi/requests', kind: 'malware' });

    expect((await shop.put('shop', [VULNERABLE])).body).toMatchObject({ verdict: 'allow', commit: null });
    const components1 = [{ purl: VULNERABLE, name: 'minimist', version: '1.2.5' }];
    const soon = new Date(Date.now() + 2500).toISOString();
    expect(
      (await shop.send('PUT', '/v1/projects/shop/scan', { components: components1, policy: policy(soon) })).body.project
        .verdict,
    ).toBe('allow');
    await eventually(() => expect(subscription.received()).toHaveLength(3));
    expect(inBrief(await subscription.heard()).slice(2)).toEqual([
      `project.exposed shop expiry ${VULNERABLE} CVE-2021-44906`,
    ]);
    expect((await shop.history('shop')).history.slice(0, 2)).toMatchObject([
      { type: 'findings_changed', cause: 'expiry', verdict: 'block' },
      { type: 'exception_expired', exception: { id: 'GHSA-mini', expires: soon } },
    ]);
  });

  test('stores more packages than an SBOM may have, and stores nothing of a scan that fails', async () => {
    const shop = await team();
    const many = Object.fromEntries(Array.from({ length: 2500 }, (_, n) => [`part-${n}`, '1.0.0']));
    expect(
      (
        await shop.run(
          'scan',
          writeTree({ 'package-lock.json': npmLock({ ...many, debug: '4.4.2' }) }),
          '--project',
          'large',
        )
      ).code,
    ).toBe(1);
    for (const files of [{}, { 'package-lock.json': npmLock({ a: '1.0.0' }), 'web/package-lock.json': '{' }])
      expect((await shop.run('scan', writeTree(files), '--project', 'large')).code).toBe(2);
    expect((await shop.run('scan', writeTree({}), '--project', '')).stderr).toContain('must not be empty');
    expect([(await shop.project('large')).counts, await shop.billed()]).toMatchObject([
      { components: 2501, malware: 1 },
      2501,
    ]);
  });
});

test.skipIf(!sharedPath('sboms'))(
  'every real SBOM that /v1/sbom takes becomes a project with the same verdicts',
  async () => {
    const shop = await team('platform');
    const files = readdirSync(sharedPath('sboms'), { recursive: true }).filter((name) => /\.json(\.gz)?$/.test(name));
    let taken = 0;
    for (const file of files.filter((_, at) => at % 4 === 0)) {
      const body = readFileSync(join(sharedPath('sboms'), file));
      const { status, body: checked } = await shop.post('/v1/sbom?coverage=all', body);
      if (status !== 200) continue;
      const { billed_calls, verdict } = (await shop.put('real', body)).body;
      const worst = Object.entries(checked.summary.verdict_counts).find(([, count]) => count > 0)?.[0] ?? 'unknown';
      expect({ file, billed_calls, verdict }).toEqual({
        file,
        billed_calls: checked.summary.billed_calls,
        verdict: worst,
      });
      taken++;
    }
    expect(taken).toBeGreaterThan(3);
  },
);
