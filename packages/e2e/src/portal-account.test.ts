import { CONSUMERS, metering, newToken } from '@assay/contracts';
import { cycloneDx, eventually, testStack, webhookReceiver } from '@assay/testing';
import { Webhook } from 'standardwebhooks';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launchBrowser, watchedPage } from './support/browser.ts';
import { actionsOn, startSession } from './support/portal-page.ts';
import { smallFeeds } from './support/small-feeds.ts';

const SECRET = 'sixteen characters';

describe.skipIf(!chromiumPath)("the portal's account pages", () => {
  let stack, browser, receiver, page;
  const faults = [];

  const { press, open, sees } = actionsOn(() => page);
  const signIn = (account) => startSession(stack, page, account);
  const alert = () => page.getByRole('alert');
  const gone = (locator) => locator.waitFor({ state: 'detached' });
  const region = (name) => page.getByRole('region', { name, exact: true });
  const secretIn = (name) => region(name).locator('code').first().innerText();
  /** As when the person comes back to the tab, which spares a wait for the next refresh. */
  const comeBack = () => page.evaluate(`dispatchEvent(new Event('focus'))`);
  const move = ({ account_id }, tier) => stack.bus.request(metering.setTier, { account_id, tier });
  const subscribe = async (account, path) =>
    (await account.post('/v1/webhooks', { url: receiver.url + path, secret: SECRET })).body;

  async function visit(path, account) {
    page = await watchedPage(browser, [stack.url], faults);
    if (account) await signIn(account);
    await page.goto(stack.url + path);
    return account;
  }
  const visitAsNew = async (name, tier = 'platform_starter') => visit(`/portal/${name}`, await stack.account(tier));

  /** Lets the next POST reach the server, and drops its reply. */
  async function loseNextReply() {
    let lost = false;
    await page.route(/portal\/api/, async (route) => {
      if (lost || route.request().method() !== 'POST') return route.fallback();
      lost = true;
      await route.fetch();
      await route.abort();
    });
  }

  beforeAll(async () => {
    receiver = await webhookReceiver();
    const env = { ...receiver.env, WEBHOOK_CYCLE_SECONDS: '0.05' };
    [stack, browser] = await Promise.all([testStack({ feeds: await smallFeeds(), env }), launchBrowser()]);
  });
  afterEach(async () => {
    await page.context().close();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    await stack?.stop();
    receiver?.close();
  });

  const KEYS = {
    kind: 'keys',
    fill: (name) => page.getByLabel('Name of a new key').fill(name),
    button: 'Create key',
    card: (name) => `Your key “${name}”`,
    live: async ({ account_id }) =>
      (await stack.bus.request(metering.listKeys, { account_id })).slice(2).filter(({ status }) => status === 'active'),
    verify: async (_, secret) => expect((await stack.client(secret).get('/v1/usage')).status).toBe(200),
    removeHere: (name) => press(`Revoke ${name}`).then(() => press('Revoke key')),
    removeElsewhere: (_, { key_id }) =>
      stack.bus.request(metering.changeKey, { key_id, change: { status: 'revoked' } }),
  };
  const ENDPOINTS = {
    kind: 'webhooks',
    fill: (name) => page.getByLabel('Endpoint URL').fill(`${receiver.url}/${name}`),
    button: 'Add endpoint',
    card: (name) => `The signing secret of ${receiver.url}/${name}`,
    live: async (account) => (await account.get('/v1/webhooks')).body,
    async verify(name, secret) {
      await press('Send a test', region(`${receiver.url}/${name}`));
      await eventually(() => expect(receiver.at(`/${name}`)).toHaveLength(1));
      const [{ body, headers }] = receiver.at(`/${name}`);
      expect(secret).toMatch(/^whsec_/);
      expect(new Webhook(secret).verify(body, headers)).toMatchObject({ source: 'test' });
    },
    removeHere: (name) => press('Remove', region(`${receiver.url}/${name}`)).then(() => press('Remove endpoint')),
    removeElsewhere: (account, { id }) => account.send('DELETE', `/v1/webhooks/${id}`),
  };

  describe.each([KEYS, ENDPOINTS])('a secret on $kind', ({ kind, fill, button, card, live, verify, ...remove }) => {
    const submit = (name) => fill(name).then(() => press(button));

    async function submitUnanswered(name) {
      await loseNextReply();
      await submit(name);
      await sees('may have been made all the same');
    }

    test('names its owner, outlasts the next one and a look at another page, and goes with its owner', async () => {
      const account = await visitAsNew(kind);
      const secrets = [];
      for (const name of ['one', 'two', 'three']) secrets.push(await submit(name).then(() => secretIn(card(name))));
      await open('Usage');
      await page.goBack();
      expect(await secretIn(card('one'))).toBe(secrets[0]);

      await remove.removeHere('one');
      await gone(region(card('one')));
      await remove.removeElsewhere(account, (await live(account))[0]);
      await comeBack();
      await gone(region(card('two')));
      await verify('three', secrets[2]);
      await press('I have saved it');
      await gone(region(card('three')));
    });

    test('is shown after a lost reply, whether the form is sent again, changed or reloaded', async () => {
      const account = await visitAsNew(kind);
      await submitUnanswered('again');
      await press(button);
      await verify('again', await secretIn(card('again')));
      expect(await live(account)).toHaveLength(1);

      await submitUnanswered('before');
      await submit('after');
      for (const name of ['before', 'after']) await verify(name, await secretIn(card(name)));

      await submitUnanswered('reloaded');
      await page.reload();
      await verify('reloaded', await secretIn(card('reloaded')));
      expect([(await live(account)).length, await page.evaluate('sessionStorage.length')]).toEqual([4, 0]);
    });

    test('is a new one when what the lost request made has been removed', async () => {
      const account = await visitAsNew(kind);
      await submitUnanswered('anew');
      await remove.removeElsewhere(account, (await live(account))[0]);
      await press(button);
      await verify('anew', await secretIn(card('anew')));
    });
  });

  test('what is pasted is refused and never cut, and the refusal goes when the field is changed', async () => {
    const account = await visitAsNew('webhooks');
    const paste = async (label, text) => {
      await page.getByLabel(label).clear();
      await gone(alert());
      await page.keyboard.insertText(text);
      await page.keyboard.press('Enter');
    };
    await ENDPOINTS.fill('pasted');
    for (const [secret, refusal] of [
      ['s'.repeat(88), 'this one has 88 characters'],
      [`${SECRET} `, 'ends with a space'],
    ])
      await paste('Signing secret', secret).then(() => sees(refusal));
    expect(await ENDPOINTS.live(account)).toEqual([]);
    await paste('Signing secret', '😀'.repeat(64));
    await region(`${receiver.url}/pasted`).waitFor();

    await open('Keys');
    await paste('Name of a new key', 'n'.repeat(257));
    await sees('at most 256 characters');
    await open('Projects');
    await paste('Who runs this?', 'w'.repeat(3000));
    await sees('neither a package URL');
    expect(await page.getByLabel('Who runs this?').inputValue()).toHaveLength(3000);
    await page.getByLabel('Who runs this?').clear();
    await gone(alert());
  });

  test('an error goes with its cause', async () => {
    const account = await stack.account('platform_starter');
    for (let n = 0; n < 5; n++) await subscribe(account, `/full-${n}`);
    await visit('/portal/webhooks', account);
    await ENDPOINTS.fill('sixth');
    await press('Add endpoint');
    await sees('Delete one first');
    await ENDPOINTS.removeHere('full-0');
    await gone(alert());

    await page.context().setOffline(true);
    await press('Sign out');
    await sees('cannot be reached');
    await open('Projects');
    await page.getByRole('button', { name: 'Try again' }).waitFor();
    expect(await alert().count()).toBe(1);
    await page.context().setOffline(false);
    await sees('No projects yet');
    expect(await alert().count()).toBe(0);
  });

  test('off the tier, the header follows, and endpoints are listed with their held deliveries and removed', async () => {
    const account = await stack.account('platform_starter');
    await subscribe(account, '/held');
    await visit('/portal/webhooks', account);
    await sees('Nothing has been sent');
    await move(account, 'free');
    await stack.nats.publish('compromise.confirmed', {
      ecosystem: 'npm',
      package: 'held',
      versions: ['1.0.0'],
      source: 'me',
    });
    await comeBack();
    await sees('Free', page.getByRole('banner'));
    await sees('Nothing is sent to these endpoints');
    await sees('The free tier has no webhooks');
    expect(await page.getByRole('button', { name: /Send a test|Add endpoint/ }).count()).toBe(0);
    await ENDPOINTS.removeHere('held');
    await gone(region(`${receiver.url}/held`));
    expect(receiver.at('/held')).toEqual([]);
  });

  test('usage tells keys of one name apart, and gives Platform no end of calls', async () => {
    const account = await stack.account('platform');
    await stack.bus.request(metering.setIncludedCalls, { account_id: account.account_id, included_calls: 1 });
    for (const key of [await account.another(), await account.another()]) await key.check('lodash', '4.17.21');
    await visit('/portal/usage', account);
    expect(await region('Quota').innerText()).toMatch(/Calls left\s+Unlimited.*1 call above/s);
    for (const { prefix } of (await stack.bus.request(metering.listKeys, { account_id: account.account_id })).slice(
      1,
      3,
    ))
      for (const place of [
        page.getByRole('figure').locator('figcaption'),
        page.getByRole('table', { name: 'Calls by key' }),
      ])
        await sees(`Another (${prefix}…)`, place);
  });

  test("the log gives a redirect's reason, and it and its dialog follow a delivery that is sent again", async () => {
    const account = await stack.account('platform_starter');
    await subscribe(account, '/moved');
    receiver.behaviours.set('/moved', (response) => response.writeHead(308, { location: '/' }).end());
    await visit('/portal/webhooks', account);
    await press('Send a test');
    await sees('Failed');
    await sees('HTTP 308: redirects are not followed');

    // With the page's clock in hand, the log gets less than its idle ten seconds to show the outcome.
    await page.clock.install();
    await page.reload();
    const waiting = new Promise((resolve) => receiver.behaviours.set('/moved', resolve));
    await press('Send again');
    const response = await waiting;
    await press('Details of Test delivery');
    await sees('Pending', page.getByRole('dialog'));
    await page.clock.pauseAt((await page.evaluate('Date.now()')) + 60_000);
    response.writeHead(204).end();
    let seconds = 0;
    async function aSecondLater() {
      if (++seconds < 10) await page.clock.runFor(1000);
      return page.getByRole('dialog').innerText();
    }
    await expect.poll(aSecondLater, { interval: 700, timeout: 20_000 }).toMatch(/Delivered.*HTTP 204/s);
  });

  test('an older tab carries on after a new sign-in, but never as another account', async () => {
    const [account, other] = [await visitAsNew('keys'), await stack.account('solo', 'Another team')];
    await KEYS.fill('Mine');
    await signIn(account);
    await press('Create key');
    await region(KEYS.card('Mine')).waitFor();

    await KEYS.fill('Misplaced');
    await signIn(other);
    await press('Create key');
    await sees('Another tab has signed in to Another team');
    await sees('Built in');
    expect([await KEYS.live(other), (await KEYS.live(account)).length]).toEqual([[], 1]);
    expect(await page.getByRole('main').innerText()).not.toContain('Mine');
  });

  test('an expired session is told which link to ask for, and its tab recovers after a new sign-in', async () => {
    const account = await visitAsNew('keys');
    await sees('Built in');
    await stack.sql('UPDATE metering.sessions SET expires_at = now() WHERE account_id = $1', [account.account_id]);
    await open('Usage');
    await sees('Your session has ended');
    await sees(`assay account login-link ${account.account_id}`);
    await signIn(account);
    await comeBack();
    await sees('No calls yet');
  });

  test('the root leads to the sign-in page, where a place on the page is no link', async () => {
    await visit('/');
    await sees('assay account login-link ACCOUNT_ID');
    await page.goto(`${stack.url}/portal/sign-in#main`);
    await sees('assay account login-link ACCOUNT_ID');
    expect(await page.getByRole('button', { name: 'Sign in' }).count()).toBe(0);
  });

  test('no page scrolls sideways, with long names, empty or in error', async () => {
    const LONG = 'W'.repeat(120);
    const tooWide = [];
    async function measure(what) {
      await expect.poll(() => page.getByText('Loading…').count(), { timeout: 20_000 }).toBe(0);
      for (const width of [1280, 840, 768, 710, 360]) {
        await page.setViewportSize({ width, height: 800 });
        const spills = `[document.documentElement, ...document.querySelectorAll('.card, dialog')].some((box) => box.scrollWidth > box.clientWidth)`;
        if (await page.evaluate(spills)) tooWide.push(`${what} at ${width}`);
      }
    }
    async function measurePages(state) {
      for (const name of ['Check', 'Projects', 'Keys', 'Usage', 'Webhooks', 'Coverage']) {
        await open(name);
        await page.getByRole('heading', { name, level: 1 }).waitFor();
        await measure(`${name}, ${state}`);
      }
    }

    await visit('/portal');
    await sees('one-time link');
    await measure('signed out');
    const account = await stack.account('platform_starter', LONG);
    await signIn(account);
    await page.goto(`${stack.url}/portal/sign-in#${newToken().token}`);
    await sees('You are signed in to');
    await press('Sign in');
    await sees('has been used or has expired');
    await measure('a spent link');
    await page.goto(`${stack.url}/portal`);
    await measurePages('empty');

    await account.send('PUT', `/v1/projects/${LONG}`, cycloneDx(['pkg:npm/lodash@4.17.20', `pkg:npm/${LONG}@1.0.0`]));
    const limits = { scopes: ['check', 'webhooks', 'projects'], expires_at: '2131-09-30T00:00:00Z' };
    for (const key of [await account.another(limits), await account.another()]) await key.check('lodash', '4.17.21');
    await open('Keys');
    await KEYS.fill(LONG).then(() => press(KEYS.button));
    await stack.client(await secretIn(KEYS.card(LONG))).check('lodash', '4.17.21');
    await press('Revoke First key').then(() => press('Revoke key'));
    await stack.bus.caughtUp(CONSUMERS.ledger, 30_000);
    await stack.sql(`UPDATE metering.usage_days SET last_at = now() - interval '48 minutes'`);
    await open('Webhooks');
    receiver.behaviours.set(`/${LONG}`, (response) => response.writeHead(301).end());
    await ENDPOINTS.fill(LONG).then(() => press(ENDPOINTS.button));
    await press('Send a test');
    await sees('Failed');
    await press('Details of Test delivery');
    await measure('a delivery');
    await press('Close');
    await measurePages('with data');
    await open('Projects');
    await page.getByRole('link', { name: LONG }).click();
    await region('Overview').waitFor();
    await measure('a project');

    await page.route(/portal\/api\/(?!session)/, (route) => route.fulfill({ status: 503, json: { detail: LONG } }));
    await measurePages('in error');
    expect(tooWide).toEqual([]);
  });
});
