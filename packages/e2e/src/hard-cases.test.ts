// Raw records through ingest's readers and a check, in process. `cases.test.ts` runs the first table on real feeds.
import { cpe, malware, nvdCve, osvRecord } from '@assay/testing';
import { describe, expect, test } from 'vitest';
import { expectCase, finding, FLOATING, HARD_CASES, noting } from './support/hard-cases.ts';
import { bitnami, cna, HARD_FIXTURE } from './support/hard-fixture.ts';
import { inProcess } from './support/in-process.ts';

const [A, B, C] = ['CVE-2024-0001', 'CVE-2024-0002', 'CVE-2024-0003'];
const REFUSED = { supported: false, reason: 'unrecognized_version' };
const hard = inProcess(HARD_FIXTURE);
const each = (ask, cases) => test.each(cases)('%s %s', (...row) => expectCase(ask, row));

describe('the hard cases', () => each(hard, HARD_CASES));

describe('what programs print, and release tags', () => {
  test.each([
    ['gnu:bash', 'GNU bash, version 5.2.15(1)-release (x86_64-pc-linux-gnu)', '5.2.15'],
    ['gnu:bash', 'GNU bash, version 5.2.15(1)-release License GPLv3+: GNU GPL version 3 or later', '5.2.15'],
    ['vim', 'VIM - Vi IMproved 9.0 (2022 Jun 28) Included patches: 1-1378, 1499', '9.0.1378'],
    ['openssh', 'SSH-2.0-OpenSSH_8.9p1 Ubuntu-3ubuntu0.6', '8.9p1'],
    ['openssl', 'OpenSSH_9.2p1 Debian-2+deb12u6, OpenSSL 3.0.19 27 Jan 2026', '3.0.19'],
    ['openssl', 'OpenSSL_1_1_1k', '1.1.1k'],
    ['openssl', 'OpenSSL 1.0.2k-fips  26 Jan 2017', '1.0.2k'],
    ['postgresql', 'psql (PostgreSQL) 15.18 (Debian 15.18-0+deb12u1)', '15.18'],
    ['postgresql', 'REL_15_3', '15.3'],
    ['perl', 'This is perl 5, version 36, subversion 0 (v5.36.0) built for x86_64-linux', '5.36.0'],
    ['perl', '5.008008', '5.8.8'],
    ['mariadb', 'mysql  Ver 15.1 Distrib 10.11.6-MariaDB, for debian-linux-gnu', '10.11.6'],
    ['redis', 'Redis server v=7.0.15 sha=00000000:0 malloc=jemalloc-5.3.0 bits=64', '7.0.15'],
    ['redis', '7.2.4-debian-12-r9', '7.2.4'],
    ['go', 'go version go1.21rc2 linux/amd64', '1.21rc2'],
    ['python', 'python3.11.4', '3.11.4'],
    ['varnish', 'varnishd (varnish-7.1.1 revision 7cee1c5)', '7.1.1'],
    ['isc_bind', 'BIND 9.18.28-1~deb12u2-Debian (Extended Support Version) <id:>', '9.18.28'],
    ['linux_kernel', '6.1.0-18-cloud-amd64', '6.1.0'],
    ['k8s', 'Client Version: v1.27.4-eks-2d98532', '1.27.4'],
    ['tomcat', '9.0.80-jdk17-temurin', '9.0.80'],
    ['apache_kafka', 'kafka_2.12-2.8.1', '2.8.1'],
    ['openjdk', 'openjdk version "1.8.0_392"', '8.0.392'],
    ['openjdk', 'jdk8u292-b10', '8.0.292'],
    ['openjdk', '17.0.9_9-jre-alpine', '17.0.9'],
    ['openjdk', '21+35', '21.0.0'],
    ['vmware_esxi', 'VMware ESXi 8.0.1 build-21495797', '8.0u1'],
    ['vmware_esxi', '8.0 Update 2b', '8.0u2b'],
    ['mssql', 'Microsoft SQL Server 2019 (RTM-CU27) (KB5037331) - 15.0.4375.4 (X64)', '15.0.4375.4'],
    [
      'oracle_db',
      'Oracle Database 19c Enterprise Edition Release 19.0.0.0.0 - Production Version 19.21.0.0.0',
      '19.21',
    ],
  ])('%s: %j is %s', (name, printed, version) => {
    const other = { linux_kernel: 'linux:linux_kernel', vim: 'vim:vim' }[name];
    const ask = other ? inProcess({ nvd: [nvdCve(A, [cpe(other, { fixed: '6.1.5' })])] }) : hard;
    expect(ask(name, printed).note).toMatch(new RegExp(`Checked as (upstream )?version ${version}\\.( |$)`));
  });

  each(hard, [
    ['openssl', 'LibreSSL 3.3.6', { ...REFUSED, ...noting('If 3.3.6 is') }],
    ['nginx', 'nginx version: openresty/1.21.4.1', REFUSED],
    ['apache_httpd', 'Apache Tomcat/9.0.30', REFUSED],
    ['openssh', 'SSH-2.0-dropbear_2020.81', REFUSED],
    ['apache_kafka', '7.4.0-ccs', REFUSED],
    ['openjdk', '17.46.19', REFUSED],
    ['mssql', '2019 CU27', { ...REFUSED, ...noting('15.0.4382.1') }],
    ['nginx', '2024-01-01', REFUSED],
    ['nginx', 'nginx '.repeat(42), REFUSED],
    ...[
      '^1.2.3',
      '>= 1.2',
      '1.2.x',
      '1.0.0 - 2.0.0',
      '1.18.0, 1.20.1',
      'before 1.20',
      '1.18.0 or later',
      '3f9a1bc0de',
      'stable-alpine3.19',
    ].map((text) => ['nginx', text, REFUSED]),
    ['nodejs', '20', FLOATING],
    ['nodejs', '20.11-alpine3.19', FLOATING],
    ['erlang', 'Erlang/OTP 26 [erts-14.2.1]', FLOATING],
    ['nodejs', '20.11', { supported: true, ...noting('Checked as 20.11.0') }],
    ['vmware_esxi', '7.0.3', { has: 'CVE-2024-37085' }],
    ['vmware_esxi', '8.0 U3', { lacks: 'CVE-2024-37085' }],
    ['mssql', '12.0.6024.0', { has: 'CVE-2020-0618', lacks: 'CVE-2024-37336' }],
    ['mssql', '2014 SP2', { lacks: 'CVE-2020-0618' }],
    ['mssql', '2019', { has: 'CVE-2024-37336' }],
    ['microsoft_exchange', 'Exchange Server 2016 Cumulative Update 19', { has: 'CVE-2021-26855' }],
  ]);
});

describe('a number that is not what it seems', () => {
  const flaw = (id, product, range) => nvdCve(id, [cpe(product, range)]);
  const ask = inProcess({
    nvd: [
      flaw(A, 'gnu:bash', { through: '4.3' }),
      flaw(B, 'gnu:bash:5.0:patch11'),
      flaw(C, 'gnu:bash:5.1'),
      flaw('CVE-2023-1001', 'openssl:openssl', { from: '1.1.1', fixed: '1.1.1k' }),
      flaw('CVE-2023-1002', 'openssl:openssl', { from: '3.0.0', fixed: '3.0.7' }),
      flaw('CVE-2023-1003', 'imagemagick:imagemagick', { fixed: '7.1.2-15' }),
      flaw('CVE-2023-1004', 'exim:exim', { fixed: '4.90.1' }),
      flaw('CVE-2023-1005', 'python:python', { fixed: '3.11.5' }),
      flaw('CVE-2023-1007', 'python:python:2.7.2150'),
      flaw('CVE-2023-1006', 'juniper:junos:21.4:r3'),
      ...[41, 42, 43, 44, 45, 46, 47, 48].map((n) => flaw(`CVE-2022-10${n}`, 'a:b', { fixed: `2.4.${n}` })),
    ],
  });
  each(ask, [
    ['bash', '4.3.11(1)-release', { cve_ids: [A] }],
    ['bash', '4.4.0', { cve_ids: [] }],
    ['bash', '5.0.11', { cve_ids: [B] }],
    ['bash', '5.1.4', { cve_ids: [C] }],
    ['openssl', '1.1.1.7', REFUSED],
    ['openssl', '1.1.1.0', { has: 'CVE-2023-1001' }],
    ['openssl', '3.0.6.1', { has: 'CVE-2023-1002' }],
    ['imagemagick', '7.1.2.8-r0', { has: 'CVE-2023-1003' }],
    ['imagemagick', '8:7.1.2.15+dfsg1-1', { cve_ids: [] }],
    ['exim', '4.90_1', { cve_ids: [] }],
    ['python', '3.11.4150.0', { has: 'CVE-2023-1005' }],
    ['python', '2.7.2', { has: 'CVE-2023-1007' }],
    ['juniper:junos', '21.4R3.15', { has: 'CVE-2023-1006' }],
    ['a:b', '2.4.490', noting('far beyond 2.4.48')],
    ['a:b', '24.4.9', noting('far beyond 2.4,')],
  ]);
  each(hard, [
    ['openjdk', '1.17.0', REFUSED],
    ['openjdk', '8.392.08-r0', noting('8.0.392')],
  ]);
  test('a release somewhat past the advisories gets no note', () => expect(ask('a:b', '2.4.99').note).toBeUndefined());
});

describe('a name that several things have', () => {
  const flaw = (id, product, fixed = '2.0.0') => nvdCve(id, [cpe(product, { fixed })]);
  const ask = inProcess({
    nvd: [
      ...[flaw(A, 'one:twin'), flaw(B, 'other:twin'), flaw(C, 'jenkins:plug:*:*:*:*:*:jenkins')],
      ...[1, 2, 3, 4].map((n) => flaw(`CVE-2023-100${n}`, 'main:mostly')),
      ...[flaw('CVE-2023-2000', 'minor:mostly', '9.0.0'), flaw('CVE-2023-3000', 'acme:widget', '9.0.0')],
      ...[flaw('CVE-2023-4000', 'acme:gadget', '9.0.0'), flaw('CVE-2023-5000', 'gnu:wget')],
      ...[flaw('CVE-2023-6000', 'microsoft:exchange_server'), flaw('CVE-2023-7000', 'other:wget', '9.0.0')],
      flaw('CVE-2023-8000', 'acme:wiki'),
      ...[1, 2].map((n) => flaw(`CVE-2023-800${n}`, 'acme:wiki_server', '9.0.0')),
      flaw('CVE-2023-8003', 'acme:wiki_mobile', '12.0.0'),
      ...[1, 2, 3].map((n) => flaw(`CVE-2023-900${n}`, 'acme:flow', '9.0.0')),
    ],
    osv: [
      osvRecord('GHSA-w', 'npm/widget', ['introduced 0 fixed 2.0.0'], { aliases: ['CVE-2023-3000'] }),
      osvRecord('GHSA-f', 'PyPI/flow', ['introduced 0 fixed 2.0.0'], { aliases: ['CVE-2023-9001'] }),
    ],
    popular: { npm: ['gadget', 'plug', 'diff'], pypi: ['make', 'wget'] },
  });
  each(ask, [
    ['twin', '3.0.0', { verdict: 'unknown', supported: false, suggestions: ['one:twin', 'other:twin'] }],
    ['mostly', '1.0.0', { has: 'CVE-2023-1001', suggestions: ['minor:mostly'] }],
    ['mostly', '3.0.0', { verdict: 'unknown', ...noting('minor:mostly') }],
    ['mostly', '9.0.0', { verdict: 'allow' }],
    ['widget', '3.0.0', { verdict: 'allow', suggestions: ['acme:widget'] }],
    ['gadget', '3.0.0', { verdict: 'unknown', ecosystem: 'npm', ...noting('acme:gadget.*ecosystem=npm') }],
    ['npm/gadget', '3.0.0', { verdict: 'allow' }],
    ['flow', '3.0.0', { verdict: 'unknown', ...noting('acme:flow') }],
    ['wiki', '3.0.0', { verdict: 'unknown', ...noting('acme:wiki_server') }],
    ['wiki', '9.0.0', { verdict: 'allow' }],
    ['plug', '1.0.0', { verdict: 'allow' }],
    ['make', '4.3', { verdict: 'unknown', ...noting('gnu:make') }],
    ['diff', '5.2.0', { verdict: 'allow' }],
    ['wget', 'GNU Wget 1.21.3 built on linux-gnu.', { has: 'CVE-2023-5000', ecosystem: null }],
    ['sort', 'sort (GNU coreutils) 9.1', { verdict: 'unknown', ...noting('output of gnu:coreutils') }],
    ['gadget', 'gadget from util-linux 2.38.1', { verdict: 'unknown', ...noting('output of kernel:util-linux') }],
    ['gadget', 'gadget 1.2 from /usr/lib (python 3.11)', noting('If 1.2 is')],
    ['wget', 'GNU Wget 2.1.0', { verdict: 'allow' }],
    ['make', 'GNU Make 4.3', { verdict: 'unknown', ...noting('gnu:make') }],
    ['wget', '>= 1.21', { verdict: 'unknown', ecosystem: 'pypi' }],
    ['wrong:twin', '1.0.0', { verdict: 'unknown', suggestions: ['one:twin', 'other:twin'] }],
    ['exchange', '2019', { verdict: 'unknown', suggestions: ['microsoft_exchange'] }],
    ['nothing', '1.0.0', { verdict: 'unknown', ...noting('/v1/products') }],
  ]);
});

describe('ranges that cannot be taken at their word', () => {
  const other = (product) => nvdCve(B, [cpe(product, { fixed: '0.1.1' })]);
  const unconfirmed = { cve_ids: [], unconfirmed_cve_ids: [A] };
  const osv = (id, target, ranges, more = {}) => osvRecord(id, target, ranges, { aliases: [A], ...more });

  test.each([
    [
      'an inverted range',
      { nvd: [nvdCve(A, [cpe('a:b', { from: '3.1', fixed: '2.1' })]), other('a:b')] },
      'a:b',
      '2.5',
      unconfirmed,
    ],
    [
      'one in KEV',
      { nvd: [nvdCve(A, [cpe('a:b:-')]), other('a:b')], kev: [A] },
      'a:b',
      '2.5',
      { verdict: 'warn', ...noting(A) },
    ],
    ['a date', { nvd: [nvdCve(A, [cpe('a:b', { fixed: '2023-10-10' })]), other('a:b')] }, 'a:b', '2.5', unconfirmed],
    [
      'an inverted pair among good ones',
      { osv: [bitnami('redis', A, 'introduced 8.0.0 fixed 8.1.5 introduced 9.4.0 fixed 9.3.4')] },
      'redis',
      '9.5.0',
      unconfirmed,
    ],
    [
      'a project that went from small numbers to years',
      {
        osv: [
          osv('GHSA-a', 'PyPI/b', ['introduced 0 fixed 2024.1']),
          osvRecord('GHSA-b', 'PyPI/b', ['introduced 0 fixed 0.5'], { aliases: ['CVE-2018-0001'] }),
        ],
      },
      'pypi/b',
      '0.67',
      { has: A, fixed_version: '2024.1' },
    ],
    [
      "no end, beside another record's fix",
      { osv: [osv('PYSEC-1', 'PyPI/b', ['introduced 0']), osv('GHSA-a', 'PyPI/b', ['introduced 1.0 fixed 2.0'])] },
      'pypi/b',
      '2.0',
      { verdict: 'allow' },
    ],
    [
      'no end, and a fix only of an older line',
      { osv: [osv('GHSA-a', 'npm/b', ['introduced 0 fixed 1.5.0', 'introduced 2.0.0'])] },
      'npm/b',
      '9.0.0',
      { has: A },
    ],
    [
      'no end, and a text that says there is no fix',
      { osv: [osv('GHSA-a', 'npm/b', ['introduced 0'], { details: 'Its fork before 2.6.2; all versions of b.' })] },
      'npm/b',
      '3.0.0',
      { has: A },
    ],
    [
      'no end, and the fix of another edition',
      { nvd: [nvdCve(A, [cpe('a:b:*:*:*:*:pro', { from: '1.0' }), cpe('a:b:*:*:*:*:free', { fixed: '2.1' })])] },
      'a:b',
      '3.0',
      { has: A },
    ],
    [
      'an empty range, whose text names the fix',
      { osv: [bitnami('gitlab', A, 'introduced 17.8.0 fixed 17.8.0', { details: 'In 17.8 prior to 17.8.2.' })] },
      'gitlab',
      '17.8.1',
      { has: A, fixed_version: '17.8.2' },
    ],
    [
      "single versions, beside the CNA's range",
      { nvd: [nvdCve(A, [cpe('acme:tool:1.5.1')], cna('Acme Corp', 'Tool', '< 1.6.1'))] },
      'acme:tool',
      '1.2.1',
      finding(A, { matched: { source: 'cna', record: A, range: '<1.6.1' } }),
    ],
    [
      "NVD's range, beside the CNA's",
      { nvd: [nvdCve(A, [cpe('acme:tool', { from: '1.5', fixed: '1.6.1' })], cna('Acme', 'Tool', '< 1.6.1'))] },
      'acme:tool',
      '1.2.1',
      { cve_ids: [] },
    ],
    [
      "the last of a CNA's list",
      { nvd: [nvdCve(A, [], cna('Acme', 'Tool', '1.2.1, 1.3.1, and 1.4.1'))] },
      'acme:tool',
      '1.4.1',
      { has: A },
    ],
    [
      "a CNA's part of a product",
      { nvd: [nvdCve(A, [], cna('Go standard library', 'net/http', '< 1.26.5'))] },
      'go',
      '1.26.4',
      { has: A },
    ],
    [
      'the last patch level, in the text',
      { nvd: [nvdCve(A, [cpe('a:b', { through: '7.2' })], { text: 'In b through 7.2p1.' })] },
      'a:b',
      '7.2p2',
      { cve_ids: [] },
    ],
    [
      'an empty range',
      { osv: [bitnami('grafana', A, 'introduced 11.2.0 fixed 11.5.3 introduced 11.6.0 fixed 11.6.0')] },
      'grafana',
      '11.6.0',
      unconfirmed,
    ],
    [
      'a range from a number to a date',
      { nvd: [nvdCve(A, [cpe('a:b', { fixed: '1.2.6' }), cpe('a:b', { from: '1.3', through: '2020-08-19' })])] },
      'a:b',
      '1.3.1',
      unconfirmed,
    ],
    [
      'an inverted range with no CVE',
      { osv: [osvRecord('GHSA-a', 'npm/b', ['introduced 2.0.0 fixed 1.0.0'])] },
      'npm/b',
      '2.0.0',
      { advisory_ids: [], ...noting('GHSA-a') },
    ],
    [
      'three last affected versions',
      { osv: [osv('PYSEC-1', 'PyPI/b', ['introduced 0 last_affected 1.0 last_affected 2.0 last_affected 3.0'])] },
      'pypi/b',
      '3.0',
      { has: A },
    ],
    [
      'a listed version past the fix that closes its range',
      {
        osv: [
          osv('PYSEC-1', 'PyPI/b', ['introduced 0'], { versions: ['2.1'] }),
          osv('GHSA-a', 'PyPI/b', ['introduced 0 fixed 2.0']),
        ],
      },
      'pypi/b',
      '2.1',
      { has: A },
    ],
    [
      'a release with a name and no number',
      { nvd: [nvdCve(A, [cpe('a:b:utah:patch_1')]), other('a:b')] },
      'a:b',
      'Utah Patch 1',
      { cve_ids: [A], unconfirmed_cve_ids: [B] },
    ],
    [
      "malware that one database's words do not show",
      {
        osv: [
          malware('MAL-1', 'npm/b', ['1.0.0'], { aliases: [A] }),
          osv('GHSA-a', 'npm/b', [], { versions: ['1.0.0'] }),
        ],
      },
      'npm/b',
      '2.0.0',
      { verdict: 'warn' },
    ],
    [
      'a product with no slug, in Bitnami alone',
      { osv: [bitnami('spark', A, 'introduced 3.2.0 fixed 3.2.2')] },
      'apache:spark',
      '3.2.0',
      { has: A },
    ],
    ...[
      ['In b on Windows, a path escapes.', [{ kind: 'platform', text: expect.stringContaining('Windows') }]],
      ['In b on Windows and Linux, a path escapes.', []],
    ].map(([text, conditions]) => [
      text,
      { nvd: [nvdCve(A, [cpe('a:b', { fixed: '2.0' })], { text })] },
      'a:b',
      '1.0',
      finding(A, { conditions }),
    ]),
    [
      'a rejected CVE',
      { nvd: [nvdCve(A, [], { vulnStatus: 'Rejected' })], osv: [osv('GHSA-a', 'npm/b', ['introduced 0'])] },
      'npm/b',
      '1.0.0',
      { cve_ids: [], advisory_ids: ['GHSA-a'] },
    ],
    [
      'no end, for malware that is not popular',
      { osv: [osvRecord('MAL-1', 'npm/b', ['introduced 1.0.0'], { versions: ['1.0.0'] })] },
      'npm/b',
      '2.0.0',
      { verdict: 'block', compromised_versions: ['1.0.0', '>=1.0.0'] },
    ],
    [
      'malware with a CVE, and nothing else',
      { osv: [malware('MAL-1', 'npm/b', ['1.0.0'], { aliases: [A] })] },
      'npm/b',
      '2.0.0',
      { verdict: 'warn' },
    ],
    [
      'malware beside an ordinary advisory',
      { osv: [malware('MAL-1', 'npm/b', ['1.0.0']), osv('GHSA-a', 'npm/b', ['introduced 0 fixed 1.0.0'])] },
      'npm/b',
      '2.0.0',
      { verdict: 'allow' },
    ],
  ])('%s', (_, fixture, ...row) => expectCase(inProcess(fixture), row));
});

test('every finding says why, and names its own fix', () => {
  const references = [
    { type: 'WEB', url: 'https://blog.example/post' },
    { type: 'WEB', url: 'javascript:alert(1)' },
    { type: 'ADVISORY', url: 'https://advisories.example/1' },
  ];
  const { cves, advisories, fixed_version } = inProcess({
    nvd: [nvdCve(A, [])],
    osv: [
      osvRecord('GHSA-a', 'npm/b', ['introduced 0 fixed 1.1.0', 'introduced 1.1.0 fixed 1.2.0'], {
        aliases: [A],
        summary: 'First',
      }),
      osvRecord('GHSA-b', 'npm/b', ['introduced 0 fixed 3.0.0'], {
        summary: 'Second',
        references,
        database_specific: { severity: 'MODERATE' },
      }),
    ],
  })('b', '1.0.0', 'npm');
  expect(fixed_version).toBe('3.0.0');
  expect(cves).toMatchObject([
    { cve_id: A, aliases: ['GHSA-a'], summary: 'First', severity: 'critical', fixed_version: '1.2.0', conditions: [] },
  ]);
  expect(advisories).toMatchObject([
    {
      id: 'GHSA-b',
      summary: 'Second',
      severity: 'medium',
      fixed_version: '3.0.0',
      references: [references[2].url, references[0].url],
    },
  ]);
});
