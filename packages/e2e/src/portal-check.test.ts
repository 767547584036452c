import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { cycloneDx, npmLock, testStack, writeTree } from '@assay/testing';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launchBrowser, watchedPage } from './support/browser.ts';
import { actionsOn, MARKUP, startSession } from './support/portal-page.ts';
import { smallFeeds } from './support/small-feeds.ts';

const YARN = '# yarn lockfile v1\n\nminimist@^1:\n  version "1.2.5"\n';
const fillers = (count) => Array.from({ length: count }, (_, n) => `pkg:npm/filler-${n}@1.0.0`);

describe.skipIf(!chromiumPath)('the Check page in a browser', () => {
  let stack, browser, page, account;
  const faults = [];

  const { press, open, sees, result, submitCheck } = actionsOn(() => page);
  const answerFor = (name) => result().getByRole('heading', { name }).waitFor();
  const rows = () => result().locator('tbody tr').allInnerTexts();
  const billed = async () => (await account.usage()).account_calls_this_month;

  async function enter() {
    await startSession(stack, page, account);
    await page.goto(`${stack.url}/portal`);
    await page.getByLabel('Package or product').waitFor();
  }

  /** Each test has an account and a browser profile of its own. */
  async function signIn(tier = 'platform_starter') {
    [account, page] = await Promise.all([stack.account(tier), watchedPage(browser, [stack.url], faults)]);
    await enter();
  }

  function choose(files) {
    const root = writeTree(files);
    return page.getByLabel('drop an SBOM').setInputFiles(Object.keys(files).map((name) => join(root, name)));
  }

  /** As from a file manager. A script cannot put a folder in a drop. */
  async function drop(path) {
    const devtools = await page.context().newCDPSession(page);
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'])
      await devtools.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data });
  }

  async function exported(name) {
    const [download] = await Promise.all([page.waitForEvent('download'), press(name)]);
    return readFileSync(await download.path(), 'utf8');
  }

  beforeAll(async () => {
    [stack, browser] = await Promise.all([testStack({ feeds: await smallFeeds() }), launchBrowser()]);
  });
  afterEach(async () => {
    await page.context().close();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    await stack?.stop();
  });

  test('an address runs its check, and coming back to it bills nothing', async () => {
    await signIn();
    await page.goto(`${stack.url}/portal/check?product=lodash&version=4.17.20`);
    await answerFor('lodash 4.17.20');
    await submitCheck('log4j', '2.14.1');
    await answerFor('log4j 2.14.1');
    expect(page.url()).toBe(`${stack.url}/portal/check?product=log4j&version=2.14.1`);

    await page.reload();
    await sees('This is the answer from then');
    await page.goBack();
    await answerFor('lodash 4.17.20');
    expect(await page.getByLabel('Version').inputValue()).toBe('4.17.20');
    await page.goForward();
    await open('Usage');
    await page.goBack();
    await answerFor('log4j 2.14.1');
    await open('Check');
    await page.getByRole('link', { name: 'lodash 4.17.20' }).click();
    await sees('This is the answer from then');
    expect(await billed()).toBe(2);

    await page.getByRole('button', { name: 'Check', exact: true }).dblclick({ delay: 100 });
    await page.getByText('This is the answer from then').waitFor({ state: 'detached' });
    await answerFor('lodash 4.17.20');
    await page.goto(`${stack.url}/portal/check?product=lodash&ecosystem=npm`);
    await sees('Recent answers');
    expect(await page.getByLabel('Registry').inputValue()).toBe('npm');
    expect(await billed()).toBe(3);
  });

  test('a newer question is answered, and a late answer does not take its place', async () => {
    await signIn();
    const held = [];
    await page.route(/api\/check.*4\.17\.20/, (route) => held.push(route));
    await submitCheck('lodash', '4.17.20');
    await page.keyboard.press('Enter');
    await expect.poll(() => held.length, { timeout: 20_000 }).toBe(1);
    await submitCheck('lodash', '4.17.21');
    await answerFor('lodash 4.17.21');
    await Promise.all([page.waitForEvent('requestfinished'), held[0].continue()]);
    expect(await billed()).toBe(2);
    expect(await result().innerText()).toMatch(/Allow\s+lodash 4.17.21/);

    await page.getByLabel('Version').fill('4.17.19');
    await result().waitFor({ state: 'detached' });
    await page.goBack();
    await answerFor('lodash 4.17.20');
    expect(held).toHaveLength(1);
  });

  test('a large SBOM shows its malware first, and its filter and search survive until sign-out', async () => {
    await signIn();
    const repeated = Array(2).fill('pkg:npm/minimist@1.2.5');
    const purls = [...fillers(2074), ...repeated, 'pkg:generic/log4j@2.14.1', `pkg:hex/${MARKUP}@1`];
    await choose({ 'bom.json': cycloneDx([...purls, 'pkg:npm/debug@4.4.2']) });
    await sees('2,079 components, billed as 2,078 calls');
    expect((await rows()).slice(0, 3)).toEqual([
      expect.stringMatching(/^debug.*Malware/s),
      expect.stringMatching(/^log4j.*Exploited/s),
      expect.stringMatching(/^minimist.*Listed 2 times.*1\.2\.6/s),
    ]);
    await press('Details of minimist 1.2.5');
    await page.getByRole('dialog').getByText('CVE-2021-44906').first().waitFor();
    await page.keyboard.press('Escape');

    await press(/^Not judged/);
    await page.getByLabel('Search the report').fill('onerror');
    await page.reload();
    await answerFor('bom.json');
    await open('Usage');
    await page.goBack();
    await answerFor('bom.json');
    expect(await rows()).toEqual([expect.stringMatching(/^<img src.*Not judged.*not covered/s)]);
    expect((await exported('CSV')).split('\r\n')).toHaveLength(2080);
    expect(await billed()).toBe(2078);

    const address = page.url();
    await press('Sign out');
    await result().waitFor({ state: 'detached' });
    await enter();
    await page.goto(address);
    await sees('This browser does not hold that report');
  });

  test('a dropped folder gets the report that `assay scan` gives', async () => {
    await signIn();
    const root = writeTree({
      'shop/web/package.json': { devDependencies: { minimist: '^1' } },
      'shop/web/yarn.lock': YARN,
      'shop/web/node_modules/a/package-lock.json': '{',
      'shop/api/requirements.txt': '-r base.txt\nflask',
      'shop/api/base.txt': Buffer.from('\uFEFFDjango==2.2\r\n', 'utf16le'),
      'shop/old.json.gz': gzipSync(JSON.stringify(npmLock({ lodash: '4.17.20' }))),
      'shop/pom.xml': '<dependency>',
    });
    await drop(join(root, 'shop'));
    await answerFor('shop');
    const gate = await stack.cli('scan', join(root, 'shop'), '--fail-on', 'never');
    const { summary, ...report } = JSON.parse(await exported('JSON'));
    expect(gate.results).toHaveLength(3);
    expect({ ...report, summary: { ...summary, fail_on: 'never', failed: false } }).toEqual(
      JSON.parse(JSON.stringify(gate).replaceAll(`${root}/`, '')),
    );
    expect(JSON.parse(await exported('SARIF')).runs[0].results).toHaveLength(3);
  });

  test('a wrong file is told what to do, and bills nothing', async () => {
    await signIn();
    await drop(join(writeTree({ 'package.json': { dependencies: { a: '1' } } }), 'package.json'));
    expect(await page.getByRole('alert').innerText()).toMatch(/package.json: .*npm install --package-lock-only/);
    expect(await billed()).toBe(0);
  });

  test('a quota that runs out halfway is no pass, and the rest can be checked later', async () => {
    await signIn('solo');
    await choose({ 'bom.json': cycloneDx(fillers(10_050)) });
    await sees('Not finished: 50 of 10,050 packages');
    expect(await result().innerText()).toMatch(/This is no pass.*monthly quota/s);

    await stack.cli('account', 'set-tier', account.account_id, 'platform');
    await page.reload();
    await press('Check the rest (50 calls)');
    await sees('billed as 10,050 calls');
    expect(await billed()).toBe(10_050);
  });

  test('a scan waits out a rate limit, can be stopped, and is billed again only on request', async () => {
    await signIn();
    const held = [];
    await page.route('**/api/sbom*', (route) => held.push(route), { times: 2 });
    await choose({ 'bom.json': cycloneDx(fillers(2001)) });
    await expect.poll(() => held.length, { timeout: 20_000 }).toBe(1);
    await held[0].fulfill({ status: 429, headers: { 'Retry-After': '0' } });
    await press('Stop');
    await expect.poll(() => held.length, { timeout: 20_000 }).toBe(2);
    await held[1].continue();
    await sees('Not finished: 1 of 2,001 packages');

    await page.getByRole('button', { name: 'Check again' }).dblclick();
    await sees('billed as 2,001 calls');
    expect(await billed()).toBe(4001);
  });

  test('without storage the answer still shows, and a reload bills nothing', async () => {
    await signIn();
    await page.addInitScript('delete globalThis.indexedDB');
    await page.reload();
    await submitCheck('lodash', '4.17.20');
    await answerFor('lodash 4.17.20');
    await page.reload();
    await sees('This browser holds no answer for lodash 4.17.20');
    expect(await billed()).toBe(1);
  });
});
