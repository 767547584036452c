import { createHmac } from 'node:crypto';
import { freePort } from '@assay/stack';
import { cycloneDx, eventually, testStack, webhookReceiver } from '@assay/testing';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launchBrowser, watchedPage } from './support/browser.ts';
import { extraGateway } from './support/extra-gateway.ts';
import { identityProvider } from './support/identity-provider.ts';
import { smallFeeds } from './support/small-feeds.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

if (!chromiumPath)
  process.stderr.write(
    "No chromium is on the PATH and CHROMIUM is not set, so the portal's browser tests are skipped.\n",
  );

describe.skipIf(!chromiumPath)('the portal in a browser', () => {
  let stack, browser, provider, receiver, closedUrl, page, apiKey;
  const faults = [];

  const newPage = () => watchedPage(browser, [stack.url, closedUrl, provider.issuer], faults);
  const press = (name, on = page) => on.getByRole('button', { name, exact: true }).click();
  const open = (name, on = page) => on.getByRole('navigation').getByRole('link', { name }).click();
  const row = (text) => page.getByRole('row').filter({ hasText: text });
  const sees = (text, on = page) => on.getByText(text).filter({ visible: true }).first().waitFor();
  const result = () => page.getByRole('region', { name: 'Result' });

  async function check(product, version) {
    await page.getByLabel('Package or product').fill(product);
    await page.getByLabel('Version').fill(version);
    await page.keyboard.press('Enter');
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

  test('an SBOM can be chosen or dropped, and a bad one is explained', async () => {
    const bom = JSON.stringify(cycloneDx(['pkg:npm/lodash@4.17.21', 'pkg:npm/minimist@1.2.5', 'pkg:deb/bash@5']));
    await page.getByLabel('drop an SBOM').setInputFiles({ name: 'bom.json', mimeType: '', buffer: Buffer.from(bom) });
    await sees('3 components, billed as 3 calls');
    expect(await result().getByRole('row').nth(1).innerText()).toMatch(/minimist.*Block.*1\.2\.6/s);
    await press('Details of minimist 1.2.5');
    await sees('CVE-2021-44906', page.getByRole('dialog'));
    await page.keyboard.press('Escape');

    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new globalThis.DataTransfer();
      transfer.items.add(new File(['{"name":"not an SBOM"}'], 'package.json'));
      return transfer;
    });
    await page.getByText('drop an SBOM').dispatchEvent('drop', { dataTransfer });
    expect(await page.getByRole('alert').innerText()).toContain('CycloneDX');
  });

  test("usage shows the portal's calls beside the key's", async () => {
    await open('Usage');
    await sees('99,992');
    await page.getByRole('img', { name: '8 calls in 30 days' }).waitFor();
    expect(await page.getByRole('table', { name: 'Calls by key' }).innerText()).toMatch(/Portal\s+7\s+Pipeline\s+1/);
  });

  test('a test webhook is delivered, and a failed one can be sent again', async () => {
    await open('Webhooks');
    await page.getByLabel('Endpoint URL').fill(`${receiver.url}/portal`);
    await page.getByRole('combobox', { name: 'Send' }).selectOption('Compromises and retractions');
    await page.getByRole('checkbox', { name: 'Maven' }).check();
    await press('Add endpoint');
    await sees('for npm, PyPI, Maven, takes retractions');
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

  test('coverage searches the catalogue, lists the feeds and credits them', async () => {
    await open('Coverage');
    await row('osv-npm').waitFor();
    await row('Rocky Linux').getByText('Not loaded').waitFor();
    await sees('This product uses data from the NVD API but is not endorsed or certified by the NVD.');
    await sees('See EPSS at https://www.first.org/epss');
    await page.getByLabel('Search the catalogue').fill('MINIMIST');
    await page.getByRole('link', { name: 'minimist', exact: true }).click();
    expect(await page.getByLabel('Package or product').inputValue()).toBe('minimist');
    expect(await page.getByLabel('Registry').inputValue()).toBe('npm');
  });

  test("markup in an advisory, an incident, a package's name or a key's name shows as text", async () => {
    const isText = async (text) => {
      await sees(text);
      expect(await page.locator('main img').count()).toBe(0);
    };
    await page.getByLabel('Registry').selectOption('Any');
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
});
