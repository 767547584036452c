import { contextOf, search } from '@assay/domain';
import { cpe, malware, nvdCve, osvRecord, VECTORS } from '@assay/testing';
import { describe, expect, test } from 'vitest';
import { adviceFor } from '../../../services/gateway/web/lib/advice.ts';
import { inProcess, libraryOf } from './support/in-process.ts';

let ids = 1000;
const product = (name, bounds = { fixed: '9.0' }, more = {}) => nvdCve(`CVE-2030-${ids++}`, [cpe(name, bounds)], more);
const flaw = (target, range = 'introduced 0 fixed 1.0.0', more = {}) =>
  osvRecord(`GHSA-${ids++}`, target, [range], more);
const key = ({ ecosystem, name }) => `${ecosystem ?? 'product'} ${name}`;

const FIXTURE = {
  nvd: [
    ...['kubernetes:kubernetes', 'jenkins:kubernetes', 'postgresql:postgresql', 'apache:kafka', 'apache:log4j'],
    ...['apache:http_server', 'microsoft:exchange_server', 'mongodb:mongodb', 'microsoft:windows_10', 'f5:nginx'],
    ...['microsoft:windows', 'lodash:lodash', 'fork:django', 'djangoproject:django', 'djangoproject:django'],
    ...Array.from({ length: 300 }, (_, n) => `vendor${n}:core`),
  ].map((name) => product(name)),
  osv: [
    ...['npm/lodash', 'npm/postgres', 'PyPI/kafka', 'PyPI/Flask-Cors', 'PyPI/zope.interface', 'npm/@babel/core'],
    ...['Maven/org.apache.logging.log4j:log4j-core', 'Maven/com.fasterxml.jackson.core:jackson-databind'],
    ...['Go/github.com/labstack/echo/v4', 'Go/golang.org/x/crypto', 'crates.io/serde_json', 'RubyGems/redis'],
    ...['NuGet/Newtonsoft.Json', 'Packagist/acme/core', 'Maven/org.acme:core', 'Debian:11/curl', 'Debian:12/curl'],
  ]
    .map((target) => flaw(target))
    .concat(
      malware('MAL-1', 'npm/debug', ['4.4.2']),
      malware('MAL-2', 'npm/lodash-stealer', []),
      malware('MAL-3', 'npm/lodash-miner', ['1.0.0']),
    ),
  popular: { npm: ['debug', 'lodash', 'JSONStream', 'core', 'exchange', 'mongo'], pypi: ['requests', 'kubernetes'] },
};
const library = libraryOf(FIXTURE);
const ask = inProcess(FIXTURE);

describe('a search', () => {
  test.each([
    ['kubernetes', 'product kubernetes:kubernetes', 'a program comes before a plug-in and a client'],
    ['postgres', 'product postgresql', 'an alias'],
    ['KAFKA', 'product apache_kafka', 'in any case'],
    ['apache httpd', 'product apache_httpd', 'with a space'],
    ['Apache HTTP Server', 'product apache_httpd', 'a title'],
    ['f5:nginx', 'product nginx', "a vendor's spelling answers for the whole product"],
    ['exchange', 'product microsoft_exchange', 'a word of a well-known product'],
    ['mongo', 'product mongodb', 'its beginning'],
    ['redis', 'product redis', 'a product without data still comes before its client'],
    ['django', 'product djangoproject:django', 'the larger of two products'],
    ['Flask_Cors', 'pypi flask-cors', 'PEP 503'],
    ['zope interface', 'pypi zope-interface', 'any punctuation'],
    ['jsonstream', 'npm JSONStream', 'capitals that a generator has lowered'],
    ['@babel/core', 'npm @babel/core', 'a scope'],
    ['jackson-databind', 'maven com.fasterxml.jackson.core:jackson-databind', 'an artifact without its group'],
    ['echo', 'go github.com/labstack/echo/v4', 'a module without its path and major version'],
    ['golang.org/x/crypto/ssh', 'go golang.org/x/crypto', 'a package in a module'],
    ['Serde_JSON', 'crates.io serde-json', "the registry's own spelling rule"],
    ['Newtonsoft.Json', 'nuget newtonsoft.json', 'a dot'],
    ['npm lodash', 'npm lodash', 'a registry beside the name'],
    ['pkg:deb/debian/curl', 'debian curl', 'a purl without a release'],
    ['pkg:maven/org.acme/unlisted@1.0', 'maven org.acme:unlisted', 'a purl is judged without any advisory'],
  ])('for %s leads with %s: %s', async (text, first) => {
    expect(key((await search(text, library)).hits[0])).toBe(first);
  });

  test.each([
    ['log4j 2.14.1', 'log4j', '2.14.1'],
    ['@babel/core@7.0.0', '@babel/core', '7.0.0'],
    ['flask-cors==3.0', 'flask-cors', '3.0'],
    ['flask-cors >= 3.0', 'flask-cors', undefined],
    ['@babel/core@^7.0.0', '@babel/core', undefined],
    ['org.acme:core:1.2', 'org.acme:core', '1.2'],
    ['log4j-core-2.14.1.jar', 'log4j', '2.14.1'],
    ['cpe:2.3:a:f5:nginx:1.18.0:*:*:*:*:*:*:*', 'nginx', '1.18.0'],
    ['windows 10', 'microsoft:windows_10', undefined],
  ])('reads %s as %s at %s', async (text, name, version) => {
    const found = await search(text, library);
    expect([found.hits[0].name, found.version]).toEqual([name, version]);
  });

  test('marks malware, and tells a hijacked package from a malicious one', async () => {
    const marks = async (text) => (await search(text, library)).hits.map((hit) => [hit.name, hit.malware]);
    expect(await marks('debug')).toEqual([['debug', 'some_versions']]);
    expect(await marks('lodash')).toEqual([
      ['lodash:lodash', undefined],
      ['lodash', undefined],
      ['lodash-miner', 'name'],
      ['lodash-stealer', 'every_version'],
    ]);
  });

  test('is bounded, and still lists the package that a check would find', async () => {
    const { hits, more } = await search('core', library);
    expect([hits.length, more, key(hits.at(-1))]).toEqual([51, true, 'npm core']);
  });

  test.each(['kubernetes', 'kafka', 'log4j-core', 'echo', 'curl 1.0'])(
    'for %s has hits that each check the very thing',
    async (text) => {
      const hits = (await search(text, library)).hits.filter(({ no_data }) => !no_data);
      expect(hits).not.toEqual([]);
      for (const { name, ecosystem, releases } of hits) {
        const results = releases?.map(({ purl }) => ask(purl, '', 'purl')) ?? [ask(name, '1.0.0', ecosystem)];
        for (const result of results) expect(result).toMatchObject({ supported: true, product: name, ecosystem });
      }
    },
  );

  test.each(['nobody:nothing', '(.*)[', '__proto__', '日本', 'é'.repeat(256)])(
    'for odd text %# finds nothing',
    async (text) => {
      expect(await search(text, library)).toMatchObject({ hits: [], more: false });
    },
  );

  test('offers the popular name for a misspelling', async () => {
    expect((await search('reqeusts', library)).resembles).toBe('requests');
  });
});

test.each([
  [{ product: 'lodash', ecosystem: 'npm' }, ['product lodash:lodash block']],
  [{ product: 'lodash:lodash' }, ['npm lodash']],
  [{ product: 'postgres', ecosystem: 'npm' }, ['product postgresql block']],
  [{ product: 'postgresql' }, ['npm postgres']],
  [{ product: 'log4j' }, ['maven org.apache.logging.log4j:log4j-core']],
  [{ product: 'org.apache.logging.log4j:log4j-core', ecosystem: 'maven' }, ['product log4j block']],
  [{ product: 'echo' }, ['go github.com/labstack/echo/v4']],
  [{ product: 'echo', ecosystem: 'go' }, ['go github.com/labstack/echo/v4']],
  [{ product: 'jackson-databind', ecosystem: 'maven' }, ['maven com.fasterxml.jackson.core:jackson-databind']],
  [{ product: '@babel/core', ecosystem: 'npm' }, []],
  [{ product: 'debug', ecosystem: 'npm' }, []],
])('the namesakes of %j are %j', async (subject, expected) => {
  const { namesakes } = await contextOf({ ...subject, version: '4.17.21' }, library);
  expect(namesakes.map((other) => `${key(other)} ${other.verdict ?? ''}`.trim())).toEqual(expected);
});

test.each([
  [5.3, VECTORS.outage, 'high', 'Raised from medium: it is reachable over a network without privileges.'],
  [7.2, VECTORS.insider, 'elevated', 'Lowered from high: an attacker needs privileges.'],
  [9.8, VECTORS.takeover, 'high', 'Lowered from critical: it is not known to be exploited.'],
  [7.8, VECTORS.local, 'low', 'Lowered from high: it is not reachable over a routed network.'],
  [7.5, VECTORS.outage, 'high', 'It is reachable over a network without privileges.'],
  [7.8, VECTORS.local, 'critical', 'Raised from high: it is exploited in the wild.'],
])('CVSS %s with %s is %s. %s', async (baseScore, vectorString, risk_state, reason) => {
  const metrics = { cvssMetricV31: [{ type: 'Primary', cvssData: { vectorString, baseScore } }] };
  const record = product('acme:tool', { fixed: '2.0' }, { metrics });
  const fixture = { nvd: [record], kev: risk_state === 'critical' ? [record.cve.id] : [] };
  const { levels } = await contextOf({ product: 'acme:tool', version: '1.0' }, libraryOf(fixture));
  expect(levels).toEqual([{ risk_state, reason, ids: [record.cve.id] }]);
});

describe('the version to move to', () => {
  const rated = (score) => (range) => flaw('npm/tool', range, { severity: [{ type: 'CVSS_V3', score }] });
  const [severe, mild] = [rated(VECTORS.takeover), rated(VECTORS.local)];
  const first = severe('introduced 0 fixed 2.0.0');
  const second = severe('introduced 2.0.0 fixed 3.0.0');

  test.each([
    ['a clear fix', [first], '2.0.0', 'Free of every known advisory'],
    ['a fix that is blocked', [first, second], '3.0.0', '2.0.0 fixes these findings, but is itself blocked'],
    ['none is clear', [first, second, mild('introduced 2.0.0')], '3.0.0', 'Not blocked, but'],
    ['a mild flaw has no fix', [first, mild('introduced 0')], '2.0.0', 'Not blocked, but'],
    ['a clear one lies further', [first, second, mild('introduced 2.0.0 fixed 4.0.0')], '4.0.0', '3.0.0 is nearer'],
    ['all are blocked', [first, severe('introduced 2.0.0')], undefined, 'Every known fix is itself blocked'],
    ['a warning leads to a block', [mild('introduced 0 fixed 2.0.0'), severe('introduced 2.0.0')], undefined, 'Every'],
    ['no fix', [severe('introduced 0')], undefined, 'No later version is known that is not blocked'],
  ])('with %s', async (_, osv, moveTo, words) => {
    const subject = { product: 'tool', version: '1.0.0', ecosystem: 'npm' };
    const { upgrade } = await contextOf(subject, libraryOf({ osv }));
    const advice = adviceFor(inProcess({ osv })('tool', '1.0.0'), upgrade);
    expect(advice.moveTo).toBe(moveTo);
    expect([advice.headline, ...advice.remarks].join(' ')).toContain(words);
  });

  test.each([
    ['is the same software', true, '4.0.0', '2.0.0 is blocked as org.acme:tool.'],
    ['only shares its name', false, '2.0.0', 'Free of every known advisory.'],
  ])('of a product, when a package that is blocked there %s', async (_, sharesFlaw, moveTo, remark) => {
    const record = product('acme:tool', { fixed: '2.0.0' });
    const severity = [{ type: 'CVSS_V3', score: VECTORS.takeover }];
    const osv = [
      flaw('Maven/org.acme:tool', 'introduced 0 fixed 2.0.0', { severity, aliases: sharesFlaw ? [record.cve.id] : [] }),
      flaw('Maven/org.acme:tool', 'introduced 0 fixed 3.0.0', { severity }),
    ];
    const fixture = { nvd: [record, product('acme:tool', { from: '3.0.0', fixed: '4.0.0' })], osv };
    const { upgrade, dispute } = await contextOf({ product: 'acme:tool', version: '1.0.0' }, libraryOf(fixture));
    const advice = adviceFor(inProcess(fixture)('acme:tool', '1.0.0'), upgrade, dispute);
    expect([advice.moveTo, advice.remarks[0]]).toEqual([moveTo, remark]);
  });

  test('is never a doubtful one while the context is missing, or is of other data', () => {
    const result = inProcess({ osv: [first, severe('introduced 2.0.0')] })('tool', '1.0.0');
    for (const upgrade of [undefined, { fixed_version: '5.0.0', fixed_is_blocked: false, unblocked_version: '5.0.0' }])
      expect(adviceFor(result, upgrade).headline).toBe('No version is known to be clear.');
  });
});
