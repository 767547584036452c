import { readFileSync } from 'node:fs';
import { cycloneDx, scratchDir, sharedPath, testStack } from '@assay/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { expectCase, HARD_CASES } from './support/hard-cases.ts';
import { idsIn, PURL_CASES, purlsAt } from './support/purl-cases.ts';
import { SCAN_CASES } from './support/scan-cases.ts';
import { smallFeeds } from './support/small-feeds.ts';

/** The real feeds take minutes to import while another file's stack shares the cores. */
const IMPORT_MS = 480_000;
const npm = { ecosystem: 'npm' };
const pypi = { ecosystem: 'pypi' };

// Mistakes that users have reported in other scanners, on a small fixture and on real feeds.
describe.each([
  ['a small fixture', smallFeeds],
  ['real feeds', sharedPath('feeds') && (() => sharedPath('feeds'))],
])('%s', (_, feedsOf) => {
  describe.skipIf(!feedsOf)('cases', () => {
    let stack, feeds;
    const dataDir = scratchDir();
    beforeAll(async () => {
      feeds = await feedsOf();
      stack = await testStack({ feeds, dataDir });
    }, IMPORT_MS);
    afterAll(() => stack?.stop());

    test.each([
      [
        'log4j',
        {},
        'CVE-2021-44228',
        '2.14.1 2.0-beta9',
        '2.0-beta8 2.12.2',
        'the update field, and a fix on an older line',
      ],
      ['openssh', {}, 'CVE-2023-38408', '9.3p1', '9.3p2', 'patch levels'],
      ['openssh', {}, 'CVE-2024-6387', '9.6p1 1:9.2p1-2+deb12u3', '9.8p1 7.4p1', 'two ranges'],
      ['openssh', {}, 'CVE-2018-15473', '7.7p1', '7.8p1', 'an inclusive bound'],
      ['openssh', {}, 'CVE-2008-3844', '', '9.8p1', 'a * with no bounds'],
      ['realtek:realtek_sdk', {}, 'CVE-2014-8361', '1.0', '', 'only - entries'],
      ['openssl', {}, 'CVE-2014-0160', '1.0.1f', '1.0.1g', 'letters'],
      ['nginx', {}, 'CVE-2021-23017', '1.20.0', '1.20.1', 'several vendors'],
      ['nginx:nginx', {}, 'CVE-2021-23017', '1.20.0', '1.20.1', 'any one of them'],
      ['jenkins', {}, 'CVE-2024-23897', '2.426.2 2.441', '2.426.3 2.442', 'release lines'],
      ['xz', {}, 'CVE-2024-3094', '5.6.1', '5.4.6', 'exact versions'],
      ['linux_kernel', {}, 'CVE-2018-1458', '', '4.14', 'only the platform'],
      ['next', npm, 'CVE-2024-34351', '14.1.1-canary.0', '14.1.1', 'pre-releases inside ranges'],
      ['django', pypi, 'CVE-2019-19844', '2.2.8', '6.0.4', 'two intervals in one list'],
      ['twisted', pypi, 'CVE-2022-39348', '22.8.0', '22.10.0', 'a fix in a release candidate'],
      ['PyYAML', pypi, 'CVE-2020-1747', '5.3', '5.3.1', 'letter case, and two records of one flaw'],
    ])('%s %j %s is in "%s" and not in "%s": %s', async (product, more, cve, affected, clear) => {
      for (const [versions, count] of [
        [affected, 1],
        [clear, 0],
      ]) {
        for (const version of versions.split(' ').filter(Boolean)) {
          const { cve_ids } = await stack.api.check(product, version, more);
          expect(
            cve_ids.filter((id) => id === cve),
            version,
          ).toHaveLength(count);
        }
      }
    });

    test.each([
      [
        'log4j',
        '2.14.1',
        {},
        { risk_state: 'critical', verdict: 'block', fixed_version: expect.stringMatching(/^2\.(1[5-9]|2\d)\./) },
      ],
      ['realtek:realtek_sdk', '1.0', {}, { risk_state: 'critical' }],
      ['openssl', '1.0.1f', {}, { risk_state: 'critical' }],
      ['openssh', '9.8p1', {}, { unconfirmed_cve_ids: expect.arrayContaining(['CVE-2008-3844']) }],
      ['minimist', '1.2.5', npm, { fixed_version: '1.2.6' }],
      ['minimist', '0.2.3', npm, { fixed_version: '0.2.4' }],
      ['lodash', '4.17.20', npm, { cve_ids: ['CVE-2020-28500', 'CVE-2021-23337'], fixed_version: '4.17.21' }],
      ['redis', '3.1.0', npm, { cve_ids: ['CVE-2021-29469'] }],
      [
        'redis',
        '3.1.0',
        {},
        {
          ecosystem: null,
          also_in: expect.arrayContaining(['npm', 'pypi']),
          cve_ids: expect.arrayContaining(['CVE-2018-11218']),
        },
      ],
      ['lodash', 'latest', npm, { supported: false, verdict: 'unknown', reason: 'unrecognized_version' }],
    ])('%s %s %j', async (product, version, more, expected) => {
      expect(await stack.api.check(product, version, more)).toMatchObject(expected);
    });

    test.each([
      ['debug', '4.4.2', npm, true, 'a list of versions with no range'],
      ['debug', '4.4.1', npm, false, 'another version'],
      ['ua-parser-js', '0.7.29', npm, true, 'malware filed as an advisory'],
      ['event-stream', '3.3.6', npm, true, 'filed under CWE-506'],
      ['ultralytics', '8.3.41', pypi, true, 'said only in the text'],
      ['@ctrl/tinycolor', '4.1.1', npm, true, 'the true range'],
      ['@ctrl/tinycolor', '4.1.0', npm, false, 'a stray "every version" beside it'],
      ['sweetalert2', '11.6.13', npm, undefined, 'unwanted behaviour'],
      ['react', '35.0.0', npm, undefined, 'a withdrawn record'],
      ['beautifulsoup4', '4.12.3', {}, undefined, "PyPI's is the popular one"],
      ['beautifulsoup4', '4.12.3', npm, true, "npm's is malware"],
    ])('%s %s %j is compromised: %s (%s)', async (product, version, more, compromised) => {
      const { supported, supply_chain, verdict } = await stack.api.check(product, version, more);
      expect([supported, supply_chain?.compromised]).toEqual([true, compromised]);
      if (compromised) expect(verdict).toBe('block');
    });

    test.each([
      ['sweetalert2', '11.6.13', npm, { advisory_ids: expect.arrayContaining([expect.stringMatching(/^GHSA/)]) }],
      ['beautifulsoup4', '4.12.3', {}, { ecosystem: 'pypi', also_in: ['npm'] }],
      ['reqeusts', '1.0.0', pypi, { typosquat: { kind: 'typosquat', resembles: 'requests' } }],
      ['lodahs', '1.0.0', npm, { typosquat: { kind: 'typosquat', resembles: 'lodash' } }],
      [
        'react-codeshift',
        '1.0.0',
        npm,
        { typosquat: { kind: 'hallucination', likely_intended: expect.arrayContaining(['jscodeshift']) } },
      ],
      ['preact', '10.0.0', npm, { typosquat: null }],
    ])('the name %s %s %j', async (product, version, more, expected) => {
      expect(await stack.api.check(product, version, more)).toMatchObject(expected);
    });

    // On a fixture these run in process, in hard-cases.test.ts.
    test.each(feedsOf === smallFeeds ? [] : HARD_CASES)('%s %s', (...row) =>
      expectCase(
        (name, version, ecosystem) =>
          stack.api.check(name, version, { include: 'cves', ...(ecosystem && { ecosystem }) }),
        row,
      ),
    );

    // The rules behind these run in process, in purls.test.ts.
    test.each(feedsOf === smallFeeds ? [] : PURL_CASES)(
      '%s has %s in "%s" and not in "%s"',
      async (purl, id, ...versions) => {
        const [affected, clear] = versions.map((listed) => purlsAt(purl, listed));
        const items = [...affected, ...clear].map((one) => ({ purl: one }));
        const { body } = await stack.api.post('/v1/check/batch?include=cves', { items });
        expect(
          body.results.map(({ result }) => [
            result.supported,
            idsIn(result).filter((other) => other === id).length > 0,
          ]),
        ).toEqual(items.map((_item, at) => [true, at < affected.length]));
      },
    );

    test('a scoped package is looked up with its scope', async () => {
      const components = [
        { group: '@aws-sdk', name: 'client-lambda', purl: 'pkg:npm/%40aws-sdk/client-lambda@3.600.0' },
      ];
      const { body } = await stack.api.post('/v1/sbom', cycloneDx([], { components }));
      expect(body.results[0].result).toMatchObject({
        product: '@aws-sdk/client-lambda',
        supported: true,
        supply_chain: null,
      });
    });

    describe.skipIf(!sharedPath('sboms'))('real SBOMs', () => {
      const post = (file) => stack.api.post('/v1/sbom', readFileSync(sharedPath(`sboms/${file}`)));
      const findings = async (file) =>
        Object.fromEntries(
          (await post(file)).body.results
            .filter(({ result }) => result && result.verdict !== 'unknown')
            .map(({ name, version, result }) => [
              `${name.toLowerCase()} ${version}`,
              { ...result, product: undefined },
            ]),
        );

      test('each gives its rows, or a refusal that fits it', async () => {
        const expected = Object.entries(JSON.parse(readFileSync(sharedPath('sboms/expected.json'), 'utf8')));
        expect(expected.length).toBeGreaterThan(200);
        for (const [file, { spec_version, rows }] of expected) {
          const { status, body } = await post(file);
          if (!/^(1\.[3-7]|SPDX-2\.[23])$/.test(spec_version) || file.includes('invalid-bomformat'))
            expect(status, file).toBe(400);
          else if (rows > 2001) expect(status, file).toBe(413);
          else expect([status, body.results?.length, body.summary?.billed_calls], file).toEqual([200, rows, rows]);
        }
      });

      test('generators and encodings make no difference to the findings', async () => {
        const reference = await findings('apps/cdxgen-shop-api.cdx.json');
        expect(Object.values(reference).filter(({ verdict }) => verdict === 'block').length).toBeGreaterThan(0);
        for (const generator of ['npm-sbom', 'syft', 'trivy'])
          expect(await findings(`apps/${generator}-shop-api.cdx.json`), generator).toEqual(reference);
        for (const encoding of ['utf16le-crlf', 'utf8-byte-order-mark']) {
          expect(await findings(`encodings/${encoding}.cdx.json`)).toEqual(
            await findings('apps/trivy-ml-service.cdx.json'),
          );
        }
        expect((await findings('images/syft-alpine-binaries.cdx.json'))['nginx 1.31.1']).toMatchObject({
          supported: true,
          ecosystem: null,
        });
      });
    });

    test.each(feedsOf === smallFeeds || !sharedPath('inputs') ? [] : SCAN_CASES)(
      '`assay scan %s` exits %d',
      async (line, code, pattern) => {
        const args = line.split(' ').map((word) => sharedPath(`inputs/${word}`) ?? word);
        expect(await stack.run(['scan', ...args])).toMatchObject({ code, stdout: expect.stringMatching(pattern) });
      },
    );

    test('a CVE is found in any letter case, and a rejected one is not', async () => {
      expect((await stack.api.get('/v1/cve/cve-2021-44228')).status).toBe(200);
      expect((await stack.api.get('/v1/cve/CVE-2018-0143')).status).toBe(404);
    });

    test('a batch of 100 kernels with their CVEs answers in full', async () => {
      const items = Array.from({ length: 100 }, (_, n) => ({ product: 'linux_kernel', version: `4.14.${n}` }));
      const { status, headers, body } = await stack.api.post('/v1/check/batch?include=cves', { items });
      expect([status, body.count]).toEqual([200, 100]);
      expect(headers.get('transfer-encoding')).toBe('chunked');
      for (const { result } of body.results) expect(result.cves.map(({ cve_id }) => cve_id)).toEqual(result.cve_ids);
      expect(body.results[99].result.cve_ids.length).toBeGreaterThan(200);
    });

    test('a second start on the same data imports nothing, and keeps the key', async () => {
      const before = {
        key: stack.api_key,
        stream: (await stack.nats.manager.streams.info('ADVISORIES')).state.last_seq,
      };
      await stack.stop();
      stack = await testStack({ feeds, dataDir });
      expect(stack.jobs[0].feeds.filter(({ changed }) => changed > 0)).toEqual([]);
      expect({
        key: stack.api_key,
        stream: (await stack.nats.manager.streams.info('ADVISORIES')).state.last_seq,
      }).toEqual(before);
      expect((await stack.api.check('log4j', '2.14.1')).risk_state).toBe('critical');
    });
  });
});
