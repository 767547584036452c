import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { freePort } from '@assay/stack';
import { cycloneDx, eventually, testStack, webhookReceiver } from '@assay/testing';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launchBrowser, watchedPage } from './support/browser.ts';
import { extraGateway } from './support/extra-gateway.ts';
import { identityProvider } from './support/identity-provider.ts';
import { actionsOn, MARKUP } from './support/portal-page.ts';
import { smallFeeds } from './support/small-feeds.ts';

const ODD_NAME = `team/a b%2F+?x=1&q=#é日本😀 ${MARKUP}`;
const COMMIT = '0123456789abcdef0123456789abcdef01234567';

const npm = (name, version, ...locations) => ({ purl: `pkg:npm/${name}@${version}`, name, version, locations });
const file = 'web/package-lock.json';

const SHOP = {
  commit: COMMIT,
  files: [{ path: file, format: 'npm' }],
  components: [
    npm('lodash', '4.17.20', { file, direct: true }),
    npm('debug', '4.4.2', { file, direct: false, path: ['express@4.0.0', 'debug@4.4.2'] }, { file: MARKUP }),
    npm('redis', '3.0.0', { file, direct: true, development: true }),
  ],
  unchecked: [{ name: 'vendored', reason: `it is a folder ${MARKUP}`, locations: [{ file }] }],
  policy: {
    exceptions: [
      { id: 'CVE-2020-28500', reason: `Never called ${MARKUP}`, expires: '2131-01-01' },
      { id: 'CVE-2021-29469', package: 'redis', reason: 'Only in tests', expires: '2020-01-01' },
    ],
  },
};

if (!chromiumPath)
  process.stderr.write(
    "No chromium is on the PATH and CHROMIUM is not set, so the portal's browser tests are skipped.\n",
  );

describe.skipIf(!chromiumPath)('the portal in a browser', () => {
  let stack, browser, provider, receiver, closedUrl, page, apiKey;
  const faults = [];

  const { press, open, row, sees, result, submitCheck } = actionsOn(() => page);
  const newPage = () => watchedPage(browser, [stack.url, closedUrl, provider.issuer], faults);

  async function check(product, version) {
    await submitCheck(product, version);
    await result()
      .getByRole('heading', { name: `${product} ${version}` })
      .waitFor();
    return result().innerText();
  }

  async function singleSignOn(url, user) {
    const visitor = await newPage();
    await visitor.goto(`${url}/portal`);
    await visitor.getByRole('link', { name: 'Sign in with single sign-on' }).click();
    await visitor.getByLabel('User').fill(user);
    await press('Continue', visitor);
    return visitor;
  }

  beforeAll(async () => {
    const [port, closedPort] = [await freePort(), await freePort()];
    provider = await identityProvider([port, closedPort].map((each) => `http://127.0.0.1:${each}`));
    receiver = await webhookReceiver();
    const env = { ...provider.env, ...receiver.env, OIDC_AUTO_CREATE_ACCOUNTS: 'true', WEBHOOK_CYCLE_SECONDS: '0.1' };
    stack = await testStack({ port, feeds: await smallFeeds(), env });
    [browser, closedUrl] = await Promise.all([
      launchBrowser(),
      extraGateway(stack, closedPort, { ...provider.env, PUBLIC_URL: `http://127.0.0.1:${closedPort}` }),
    ]);
    page = await newPage();
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser?.close();
    await stack?.stop();
    provider?.close();
    receiver?.close();
  });

  test('a link signs in once, and only when its button is pressed', async () => {
    const { url } = await stack.cli('account', 'login-link');
    const preview = await newPage();
    await preview.goto(url);
    await sees('This link works once', preview);

    await page.goto(url);
    await press('Sign in');
    await page.getByRole('heading', { name: 'Check' }).waitFor();
    expect(page.url()).toBe(`${stack.url}/portal`);
    expect(await page.evaluate('document.cookie')).toBe('');

    await press('Sign in', preview);
    await sees('has been used or has expired', preview);
    await preview.close();
  });

  test('a new key is shown once, works, and shows its use', async () => {
    await open('Keys');
    await page.getByLabel('Name of a new key').fill('Pipeline');
    await press('Create key');
    apiKey = await page.getByRole('group', { name: 'API key' }).locator('code').innerText();
    await row('Pipeline').getByText('Never').waitFor();
    expect((await stack.client(apiKey).check('lodash', '4.17.20')).verdict).toBe('block');
    expect((await stack.client(apiKey).usage()).key_calls_this_month).toBe(1);

    await page.reload();
    await row('Pipeline').getByText('just now').waitFor();
    expect(await page.content()).not.toContain(apiKey);
    expect(await row('Built in').getByRole('button').count()).toBe(0);
  });

  test('a check gives the verdict, its evidence and the version to move to', async () => {
    await open('Check');
    const shown = await check('log4j', '2.14.1');
    for (const part of ['Block', 'CVE-2021-44228', '2.13.0', 'Exploited', '97.6%', 'Move to 2.15.0'])
      expect(shown).toContain(part);
    expect(await check('debug', '4.4.2')).toContain('This version is malicious');
    expect(await check('reqeusts', '1.0.0')).toContain('Did you mean requests');

    await page.getByLabel('Package or product').fill('pkg:deb/debian/libc6@2.36-9?upstream=glibc&distro=debian-12');
    await page.getByLabel('Version').fill('');
    await page.keyboard.press('Enter');
    await sees('libc6 2.36-9 on Debian 12');
    await sees('the source package glibc 2.36-9');
  });

  test("usage shows the portal's calls beside the key's", async () => {
    await open('Usage');
    await sees('99,995');
    await page.getByRole('img', { name: '5 calls in 30 days' }).waitFor();
    expect(await page.getByRole('table', { name: 'Calls by key' }).innerText()).toMatch(/Portal\s+4\s+Pipeline\s+1/);
  });

  test('a test webhook is delivered, and a failed one can be sent again', async () => {
    await open('Webhooks');
    await page.getByLabel('Endpoint URL').fill(`${receiver.url}/portal`);
    await page.getByRole('checkbox', { name: 'supply_chain.retracted' }).check();
    await page.getByRole('checkbox', { name: 'Maven' }).check();
    await press('Add endpoint');
    await sees('for npm, PyPI, Maven');
    expect(await page.getByRole('group', { name: 'Subscribed events' }).innerText()).toMatch(
      /^supply_chain.compromise\s+supply_chain.retracted$/,
    );
    const secret = await page.getByRole('group', { name: 'Generated secret' }).locator('code').innerText();
    await press('Send a test');
    await row('Delivered').waitFor();
    const [{ headers, body, payload }] = receiver.at('/portal');
    expect(payload.source).toBe('test');
    expect(headers['x-service-signature']).toBe(`sha256=${createHmac('sha256', secret).update(body).digest('hex')}`);

    receiver.behaviours.set('/portal', (response) => response.writeHead(500).end());
    await press('Send a test');
    await row('Failed').getByText('HTTP 500').waitFor();
    receiver.behaviours.clear();
    await press('Send again');
    await row('Delivered').nth(1).waitFor();
  });

  test("markup in an advisory, an incident, a package's name or a key's name shows as text", async () => {
    const isText = async (text) => {
      await sees(text);
      expect(await page.locator('main img').count()).toBe(0);
    };
    await open('Check');
    await check('acme:local_tool', '1.0');
    await page.getByText('CVE-2030-1000').click();
    await isText(`${MARKUP} is text.`);

    const incident = { ecosystem: 'npm', package: 'portal-test-package', versions: ['1.0.0'], source: 'a-pipeline' };
    await stack.nats.publish('compromise.confirmed', {
      ...incident,
      description: `${MARKUP} stole tokens`,
      advisory_url: `${receiver.url}/advisory`,
    });
    await eventually(async () => expect((await stack.api.check(incident.package, '1.0.0')).verdict).toBe('block'));
    await check(incident.package, '1.0.0');
    await isText(`${MARKUP} stole tokens`);
    expect(await result().getByRole('link').getAttribute('href')).toBe(`${receiver.url}/advisory`);

    // The service takes no such URL, so the page's own guard is shown one in a changed answer.
    const answer = await stack.api.check(incident.package, '1.0.0');
    const supply_chain = { ...answer.supply_chain, advisory_url: 'javascript:alert(1)' };
    await page.route(/api\/check/, (route) => route.fulfill({ json: { ...answer, version: '2', supply_chain } }), {
      times: 1,
    });
    await check(incident.package, '2');
    expect(await result().getByRole('link').count()).toBe(0);

    await check(MARKUP, '1');
    await isText(`${MARKUP} 1`);

    await open('Keys');
    await press('Rename Pipeline');
    await page.getByLabel('New name').fill(MARKUP);
    await press('Save');
    await isText(MARKUP);
    await open('Usage');
    await page.getByRole('figure').waitFor();
    await isText(MARKUP);
  });

  test('a key gets the scopes and the expiry that are chosen, and an unclear expiry is explained', async () => {
    await open('Keys');
    await page.getByLabel('Name of a new key').fill('Gate');
    await page
      .getByRole('group', { name: 'Scopes' })
      .getByRole('checkbox', { name: /^check/ })
      .check();
    await page.getByLabel('Expires').fill('01/02/2131');
    await press('Create key');
    expect(await page.getByRole('alert').innerText()).toContain('more than one date');

    await page.getByLabel('Expires').fill('2131-02-01');
    await press('Create key');
    const gate = stack.client(await page.getByRole('group', { name: 'API key' }).locator('code').innerText());
    expect(await row('Gate').innerText()).toMatch(/Active\s+check\s+Until Feb 1, 2131/);
    expect([(await gate.get('/v1/usage')).status, (await gate.get('/v1/webhooks')).status]).toEqual([200, 403]);

    await stack.sql('UPDATE metering.key_limits SET expires_at = now()');
    await page.reload();
    await row('Gate').getByText('Expired').waitFor();
    await open('Usage');
  });

  test("single sign-on makes a Free account, which sees nothing of another's", async () => {
    const visitor = await singleSignOn(stack.url, 'first-user');
    await sees('first-user@example.com', visitor);
    await open('Keys', visitor);
    await sees('Built in', visitor);
    expect(await visitor.getByRole('row').count()).toBe(2);
    await open('Usage', visitor);
    await sees('No calls yet', visitor);
    await sees('0 of 1,000 included calls', visitor);
    await open('Webhooks', visitor);
    await sees('This account is on Free', visitor);

    await stack.sql('UPDATE metering.sessions SET expires_at = now() WHERE subject = $1', ['first-user']);
    await open('Keys', visitor);
    await sees('Your session has ended', visitor);
    await visitor.close();
  });

  test('without automatic accounts, the refusal says what to ask for', async () => {
    const visitor = await singleSignOn(closedUrl, 'second-user');
    await sees(`link-identity ACCOUNT_ID --issuer '${provider.issuer}' --subject 'second-user'`, visitor);
    await visitor.close();
  });

  test('a revoked key stops working, an endpoint is removed, and signing out ends the session', async () => {
    await open('Keys');
    await press(`Revoke ${MARKUP}`);
    await press('Revoke key');
    await row('Revoked').waitFor();
    expect((await stack.client(apiKey).get('/v1/usage')).status).toBe(401);

    await open('Webhooks');
    await press('Remove');
    await press('Remove endpoint');
    await sees('No endpoints yet');

    await press('Sign out');
    await page.getByRole('heading', { name: 'Sign in' }).waitFor();
    expect(await page.context().cookies()).toEqual([]);
  });

  describe('projects', () => {
    let owner;

    const follow = (name, on = page) => on.getByRole('link', { name, exact: true }).first().click();
    const titled = (name) => page.getByRole('heading', { name, exact: true, level: 1 }).waitFor();
    const region = (name) => page.getByRole('region', { name, exact: true });
    const visit = (query = {}) => page.goto(`${stack.url}/portal/projects?${new URLSearchParams(query)}`);
    const pathOf = (name) => `/v1/projects/${encodeURIComponent(name)}`;

    async function rowsOf(name) {
      const rows = region(name).locator('tbody tr');
      await rows.first().waitFor();
      return (await rows.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
    }

    async function put(path, body) {
      expect(await owner.send('PUT', path, body)).toMatchObject({ status: 200 });
    }

    async function search(text) {
      await page.getByLabel('Who runs this?').fill(text);
      await page.keyboard.press('Enter');
    }

    async function signInTo({ account_id }) {
      await page.goto((await stack.cli('account', 'login-link', account_id)).url);
      await press('Sign in');
      await titled('Check');
    }

    /** Changes the next answer at `url`, for the states that take days or thousands of uploads to reach. */
    const alter = (url, change) =>
      page.route(url, async (route) => route.fulfill({ json: change(await (await route.fetch()).json()) }), {
        times: 1,
      });
    const fail = (url) =>
      page.route(url, (route) => route.fulfill({ status: 503, json: { detail: 'Not now.' } }), { times: 1 });

    beforeAll(async () => {
      owner = await stack.account('platform_starter');
      await put(`${pathOf('shop')}/scan`, { ...SHOP, components: [npm('minimist', '1.2.5')], commit: 'v1' });
      await put(`${pathOf('shop')}/scan`, SHOP);
      await put(pathOf('clean'), cycloneDx(['pkg:npm/lodash@4.17.21']));
      await put(pathOf(ODD_NAME), cycloneDx(['pkg:npm/minimist@1.2.5']));
      await eventually(async () => expect((await owner.get(pathOf('clean'))).body.verdict).toBe('allow'));
      await signInTo(owner);
    });
    afterEach(async () => expect(await page.locator('main img').count()).toBe(0));

    test('the list is worst first, with counts, commit and times', async () => {
      await follow('Projects');
      expect(await rowsOf('Projects')).toEqual([
        'shop 0123456789ab Uploaded just now Evaluated just now Block 1 0 3 4 1 4',
        `${ODD_NAME} Uploaded just now Evaluated just now Block 0 0 1 1 0 1`,
        'clean Uploaded just now Evaluated just now Allow 0 0 0 0 0 1',
      ]);
    });

    test('the list recovers from a failure, has more pages, and says when its data is in doubt', async () => {
      await fail(/api\/projects\?/);
      await page.reload();
      await sees('Not now.');
      const { body } = await owner.get('/v1/projects?limit=1');
      const doubts = { note: 'A change is not applied.', stale: true, dataset: 'starter' };
      await alter(/api\/projects\?/, () => ({ ...body, projects: [{ ...body.projects[0], ...doubts }] }));
      await press('Try again');
      for (const text of [doubts.note, 'The data is stale', 'This is the starter sample']) await sees(text);

      await press('More projects');
      await sees('clean');
      expect((await rowsOf('Projects')).map((row) => row.includes('Behind'))).toEqual([true, false, false]);
      expect(await page.getByRole('button', { name: 'More projects' }).count()).toBe(0);
    });

    test('a search finds present and past holders, at an address that survives reload and Back', async () => {
      await search(' pkg:npm/minimist ');
      await sees('2 projects hold or have held pkg:npm/minimist.');
      expect(await rowsOf('Search')).toEqual([
        expect.stringMatching(/^team.* pkg:npm\/minimist@1.2.5 .* UTC Still held$/),
        expect.stringMatching(/^shop pkg:npm\/minimist@1.2.5 .* UTC .* UTC$/),
      ]);

      await search('cve-2021-23337');
      await sees('1 project holds');
      await page.reload();
      expect(await rowsOf('Search')).toEqual([expect.stringMatching(/^shop pkg:npm\/lodash@4.17.20/)]);
      await follow('shop', region('Search'));
      await titled('shop');
      await page.goBack();
      await sees('cve-2021-23337 affects');
      await page.goBack();
      await sees('2 projects hold');
      expect(await page.getByLabel('Who runs this?').inputValue()).toBe('pkg:npm/minimist');
    });

    test.each([
      ['pkg:npm/minimist@1.2.6', 'No project holds or has held pkg:npm/minimist@1.2.6.'],
      ['CVE-2099-1', 'CVE-2099-1 is not in the database'],
      ['pkg:npm/lodash@latest', 'purl has a version that cannot be read'],
      ['lodash', 'neither a package URL nor an advisory id. Give a package URL such as pkg:npm/lodash'],
      ['left-pad', 'Give a package URL such as pkg:npm/lodash'],
    ])('a search for %s is told: %s', async (text, answer) => {
      await search(text);
      await expect.poll(() => region('Search').innerText(), { timeout: 20_000 }).toContain(answer);
      expect(await region('Search').getByRole('table').count()).toBe(0);
    });

    test('a slow answer never shows under a later search, and an incomplete one says so', async () => {
      const held = new Promise((resolve) => void page.route(/exposure.*debug/, resolve));
      await search('pkg:npm/debug');
      const slow = await held;
      await alter(/exposure.*next/, (answer) => ({ ...answer, complete_since: '2026-03-04T05:06:07Z' }));
      await search('pkg:npm/next');
      await sees('complete only since Mar 4, 2026, 05:06 UTC');

      await Promise.all([page.waitForEvent('requestfinished', (each) => each === slow.request()), slow.continue()]);
      await page.evaluate('new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))');
      expect(await region('Search').getByRole('status').innerText()).toBe('No project holds pkg:npm/next.');
    });

    test('a project shows its findings with their paths, its policy and its history', async () => {
      await visit({ name: 'SHOP' });
      await titled('shop');
      await page.getByText('1 other place').click();
      const findings = await rowsOf('Findings');
      expect(findings).toHaveLength(4);
      for (const part of ['debug 4.4.2', 'MAL-debug', `${file} Indirect express@4.0.0 → debug@4.4.2`, MARKUP, 'Block'])
        expect(findings[0]).toContain(part);
      expect(findings.find((row) => row.startsWith('redis'))).toMatch(
        /CVE-2021-29469.*GHSA-redi.*Direct, development Block Risk state high or worse Its exception expired on 2020-01-01 3.1.1 just now/,
      );
      expect(findings[3]).toContain(`Accepted By an exception until 2131-01-01: Never called ${MARKUP}`);
      expect(await region('Overview').innerText()).toContain(COMMIT);
      expect(await rowsOf('Not judged')).toEqual([`vendored ${file} it is a folder ${MARKUP}`]);
      expect(await region('Policy').innerText()).toMatch(/exposure.*risk_state: high.*CVE-2021-29469 in redis/s);
      expect(await rowsOf('Files')).toEqual([`${file} npm`]);

      await page.getByText('1 finding went').click();
      await sees('CVE-2021-44906 in pkg:npm/minimist@1.2.5');
      expect(await region('History').innerText()).toMatch(
        /4 findings came.*Uploaded 4 components at 0123456789ab.*1 package removed.*Uploaded 2 components at v1/s,
      );

      await page.setViewportSize({ width: 375, height: 800 });
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);
      await page.setViewportSize({ width: 1280, height: 720 });
    });

    test('the inventory is exported as a download', async () => {
      const [download] = await Promise.all([page.waitForEvent('download'), press('Export CycloneDX')]);
      expect(download.suggestedFilename()).toBe('shop.cdx.json');
      expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toEqual(
        (await owner.get(`${pathOf('shop')}/sbom`)).body,
      );
    });

    test('long findings and history come in pages, and pages of different uploads are not mixed', async () => {
      const upload = (versions) =>
        put(pathOf('large'), cycloneDx(Array.from({ length: versions }, (_, n) => `pkg:npm/lodash@3.0.${n}`)));
      for (let versions = 1; versions <= 10; versions++) await upload(versions);
      await upload(150);
      await visit({ name: 'large' });
      await sees('Showing 25 of 300');
      await press('More findings');
      await sees('Showing 275 of 300');
      expect(new Set(await rowsOf('Findings')).size).toBe(275);

      const { body } = await owner.get(`${pathOf('large')}/history?limit=100`);
      const exception = { id: '*', package: 'lodash', reason: 'Waiting', expires: '2026-01-01' };
      const expired = { at: '2026-01-02T00:00:00Z', type: 'exception_expired', exception };
      await alter(/history.*cursor/, (older) => ({ ...older, history: [...older.history, expired] }));
      await press('Older entries');
      await sees('An exception expired: Every vulnerability in lodash');
      expect(await region('History').locator('time').count()).toBe(body.history.length + 1);

      await upload(140);
      await press('More findings');
      await press('Load it again');
      await sees('Showing 25 of 280');
    });

    test.each(['nowhere', '.', 'a\u0000b'])('%j is no such project', async (name) => {
      await visit({ name });
      await titled('No such project');
      expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
    });

    test("an endpoint can take only a project's events, and its log describes them", async () => {
      await follow('Webhooks');
      await page.getByLabel('Endpoint URL').fill(`${receiver.url}/projects`);
      await page.getByLabel('supply_chain.compromise').uncheck();
      await press('Add endpoint');
      await sees('Choose at least one event');
      await page.getByLabel('project.exposed').check();
      await page.getByLabel('project.cleared').check();
      await press('Add endpoint');
      await sees('project.cleared', page.getByRole('group', { name: 'Subscribed events' }));
      const [subscription] = (await owner.get('/v1/webhooks')).body;
      expect(subscription.events).toEqual(['project.exposed', 'project.cleared']);
      expect(await page.getByRole('checkbox', { checked: true }).count()).toBe(3); // Compromises, of npm and PyPI.

      await put(pathOf(ODD_NAME), cycloneDx(['pkg:npm/debug@4.4.2']));
      await eventually(() => expect(receiver.at('/projects')).toHaveLength(2));
      await press('Send a test');
      await sees('Test delivery');
      await sees(`${ODD_NAME} cleared`);
      await sees(
        'Ceased to block after an upload: CVE-2021-44906 in pkg:npm/minimist@1.2.5. The project’s verdict: Block.',
      );
      await sees(`${ODD_NAME} exposed`);
      await sees('Began to block after an upload: MAL-debug in pkg:npm/debug@4.4.2.');
    });

    test('any name has an address, and a project is deleted only after a confirmation', async () => {
      await follow(ODD_NAME);
      await region('Overview').waitFor();
      await page.reload();
      await titled(ODD_NAME);
      await sees('1 package removed');

      await press('Delete');
      await press('Cancel');
      await fail(/api\/projects\/team/);
      await press('Delete');
      await press('Delete project');
      await sees('Not now.', page.getByRole('dialog'));
      expect((await owner.get(pathOf(ODD_NAME))).status).toBe(200);

      await press('Delete project');
      expect((await rowsOf('Projects')).map((row) => row.split(' ')[0])).toEqual(['shop', 'large', 'clean']);
      expect((await owner.get(pathOf(ODD_NAME))).status).toBe(404);
    });

    test("a second account sees none of the first one's projects", async () => {
      await signInTo(await stack.account('platform_starter'));
      await follow('Projects');
      await sees('assay scan --project NAME');
      for (const text of ['pkg:npm/lodash', 'CVE-2021-23337']) {
        await search(text);
        await sees(new RegExp(`No project holds .*${text}`));
      }
      expect(await page.getByRole('main').innerText()).not.toMatch(/shop|clean|large/);
      await visit({ name: 'shop' });
      await titled('No such project');
      await follow('Webhooks');
      await sees('No endpoints yet');
    });
  });
});
