import { cpe, kevFile, malware, nvdCve, nvdFile, osvRecord, testStack, VECTORS, writeFeeds } from '@assay/testing';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launchBrowser, watchedPage } from './support/browser.ts';
import { actionsOn, MARKUP, startSession } from './support/portal-page.ts';
import { NPM, NVD } from './support/small-feeds.ts';
import { visitor } from './support/visitor.ts';

const ADVISORY_URL = 'https://advisories.example/GHSA-bare';

const feeds = () =>
  writeFeeds({
    'nvd/nvdcve-2.0-2024.json.gz': nvdFile([
      ...NVD,
      nvdCve('CVE-2030-2001', [cpe('lodash:lodash', { fixed: '4.17.23' })], { vector: VECTORS.outage }),
      nvdCve('CVE-2030-2002', [cpe('openssl:openssl', { from: '1.0.1g', fixed: '1.0.2' })]),
      nvdCve('CVE-2030-2003', [cpe('openssl:openssl', { fixed: '1.0.1g' })], { vector: VECTORS.insider }),
    ]),
    'osv/npm/all.zip': [
      ...NPM,
      malware('MAL-debugger', 'npm/debug-stealer', []),
      osvRecord('GHSA-bare', 'npm/widget', ['introduced 0 fixed 2.0.0'], {
        summary: `Path traversal ${MARKUP}`,
        database_specific: { severity: 'HIGH' },
        references: [{ type: 'ADVISORY', url: ADVISORY_URL }],
      }),
    ],
    'kev/known_exploited_vulnerabilities.json': kevFile(['CVE-2021-44228']),
  });

describe.skipIf(!chromiumPath)('searching and reading results in a browser', () => {
  let stack, browser, page;
  const faults = [];

  const { row, sees, submitCheck } = actionsOn(() => page);
  const field = () => page.getByLabel('Search the catalogue');
  const link = (name) => page.getByRole('link', { name, exact: true });

  async function search(text) {
    await field().fill(text);
    await field().press('Enter');
    await page.waitForURL((url) => url.searchParams.get('q') === text);
  }

  async function check(product, version) {
    await page.goto(`${stack.url}/portal/check`);
    await submitCheck(product, version);
    await page.getByRole('heading', { name: `${product} ${version}` }).waitFor();
  }

  const queryOf = async (name) =>
    Object.fromEntries(new URL(await link(name).getAttribute('href'), stack.url).searchParams);

  beforeAll(async () => {
    [stack, browser] = await Promise.all([feeds().then((dir) => testStack({ feeds: dir })), launchBrowser()]);
    page = await watchedPage(browser, [stack.url], faults);
    await startSession(stack, page, stack);
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser?.close();
    await stack?.stop();
  });

  test('coverage says what is stale about each feed, and credits the feeds', async () => {
    await page.goto(`${stack.url}/portal/coverage`);
    expect(await row('osv-npm').innerText()).toMatch(/Old data\s+newest data is [\d,]+ days old/);
    await row('Rocky Linux').getByText('Not loaded').waitFor();
    await sees('This product uses data from the NVD API but is not endorsed or certified by the NVD.');
    await sees('See EPSS at https://www.first.org/epss');
  });

  test('a search has an address, which survives a reload and Back', async () => {
    await search('redis 3.0.0');
    await row('npm package').first().waitFor();
    expect(await page.getByRole('table', { name: 'Covered names' }).innerText()).toMatch(/Product.*npm package/s);

    await search('debug');
    await row('debug-stealer').getByText('Malware: every version').waitFor();
    await page.reload();
    await sees('Some versions compromised');
    await page.goBack();
    await link('redis').first().waitFor();
    expect(await field().inputValue()).toBe('redis 3.0.0');

    await row('npm package').first().getByRole('link').click();
    expect(await page.getByLabel('Package or product').inputValue()).toBe('redis');
    expect(await page.getByLabel('Registry').inputValue()).toBe('npm');
    await page.goBack();
    await sees('Follow one to check version 3.0.0');
  });

  test('an advisory is found by its id, and other text is only text', async () => {
    await search('cve-2021-44228');
    await sees('Logging a crafted string');
    expect(await queryOf('log4j')).toEqual({ product: 'log4j' });
    await search(MARKUP);
    await sees('No name in the loaded data matches');
  });

  test('an Allow shows its stale data, and it and its namesake lead to each other', async () => {
    await check('lodash', '4.17.21');
    await sees('This answer rests on stale data');
    await sees(/osv-npm: newest data is [\d,]+ days old/);
    expect(await page.getByRole('list', { name: 'Namesakes' }).innerText()).toMatch(/lodash:lodash\s+Block at 4.17.21/);
    expect(await queryOf('lodash:lodash')).toEqual({ product: 'lodash:lodash', version: '4.17.21' });

    await check('lodash:lodash', '4.17.21');
    expect(await queryOf('lodash')).toEqual({ product: 'lodash', version: '4.17.21', ecosystem: 'npm' });
  });

  test('the version that leads is not blocked, and levels are explained', async () => {
    await check('openssl', '1.0.1f');
    await sees('Move to 1.0.2');
    await sees('1.0.1g fixes these findings, but is itself blocked');
    await row('CVE-2030-2003').getByText('Lowered from critical: an attacker needs privileges').waitFor();
  });

  test('an advisory without a CVE is described, also when the result has only its id', async () => {
    const isDescribed = async () => {
      await sees(`Path traversal ${MARKUP}`);
      expect(await row('GHSA-bare').innerText()).toMatch(/high.*Fixed in 2\.0\.0/is);
      expect(await link('Read the advisory').getAttribute('href')).toBe(ADVISORY_URL);
    };
    await check('widget', '1.0.0');
    await isDescribed();

    const json = await stack.api.check('widget', '1.0.1');
    await page.route(/api\/check/, (route) => route.fulfill({ json }), { times: 1 });
    await check('widget', '1.0.1');
    await isDescribed();
  });

  test('a result stands when its context fails to load', async () => {
    await page.route(/api\/result-context/, (route) => route.abort(), { times: 1 });
    await check('lodash', '4.17.22');
    await sees('This answer rests on stale data');
    await page.getByRole('button', { name: 'Load them again' }).click();
    await link('lodash:lodash').waitFor();
  });

  test('lookups need a session, refuse bad input and are not billed', async () => {
    const user = visitor(stack.url);
    const statusOf = async (path) => (await user.api('GET', path)).status;
    expect(await statusOf('/search?q=lodash')).toBe(401);
    await user.openLink((await stack.cli('account', 'login-link')).url);

    const before = await user.api('GET', '/usage/daily');
    for (const path of ['/search?q=lodash', '/result-context?product=lodash&version=1.0.0&ecosystem=npm'])
      expect(await statusOf(path)).toBe(200);
    for (const path of [
      '/search',
      '/search?q=%00',
      `/search?q=${'a'.repeat(257)}`,
      '/result-context?product=a&ecosystem=b',
    ])
      expect(await statusOf(path)).toBe(422);
    expect((await user.api('GET', '/usage/daily')).body.daily).toEqual(before.body.daily);
  });
});
