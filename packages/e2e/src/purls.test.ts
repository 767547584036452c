// Raw records through ingest's reader and a check by purl, in process. `cases.test.ts` has such cases on real feeds.
import { malware, nvdCve, osvRecord, VECTORS } from '@assay/testing';
import { describe, expect, test } from 'vitest';
import { inProcess } from './support/in-process.ts';

const [A, B, C] = ['CVE-2024-0001', 'CVE-2024-0002', 'CVE-2024-0003'];
const scored = (score) => ({ severity: [{ type: 'CVSS_V3', score }] });
const fixedIn = (version) => [`introduced 0 fixed ${version}`];
const UNFIXED = ['introduced 0'];
const noting = (text) => expect.stringContaining(text);
const conditions = ({ cves, advisories }) =>
  [...cves, ...advisories].map((one) => one.conditions.map(({ kind }) => kind));

/** One record with the entries of several, each of which gets the fields of `entry`. */
const joined = (records, entry = {}) => ({
  ...records[0],
  affected: records.flatMap(({ affected }) => affected).map((one) => ({ ...one, ...entry })),
});

function asking(osv, more = {}) {
  const ask = inProcess({ osv, ...more });
  return (purl, scope = 'purl') => ask(`pkg:${purl}`, '', scope);
}

describe('registries', () => {
  const records = [
    osvRecord('GHSA-m', 'Maven/org.acme:Widget', fixedIn('2.0'), { aliases: [A] }),
    joined([osvRecord('GHSA-d', '', fixedIn('2.0'))], {
      package: { ecosystem: 'Packagist:https://registry.example/8', name: 'acme/theme' },
    }),
    osvRecord('GO-1', 'Go/example.com/Acme/kit', UNFIXED, { aliases: [A] }),
    osvRecord('GO-2', 'Go/example.com/acme/kit/v2', fixedIn('2.1.0'), { aliases: [B] }),
    osvRecord('GO-3', 'Go/example.com/acme/kit/store', fixedIn('1.1.0'), { aliases: [C] }),
    joined([
      osvRecord('GO-5', 'Go/example.com/acme/rest', fixedIn('2.16.0+incompatible'), { aliases: [A] }),
      osvRecord('GO-5', 'Go/example.com/acme/rest/v2', UNFIXED),
    ]),
    osvRecord('GO-4', 'Go/stdlib', fixedIn('1.21.3'), { aliases: [C] }),
    osvRecord('GHSA-g', 'Go/example.com/acme/kit', fixedIn('1.0.0'), { aliases: [A] }),
    osvRecord('GHSA-r', 'NuGet/Acme.Runtime.linux-x64', fixedIn('6.0.1'), { aliases: [A] }),
    osvRecord('GHSA-n', 'npm/lodash', fixedIn('4.17.21'), { aliases: [A] }),
    malware('MAL-1', 'npm/my-docs', []),
    malware('MAL-2', 'npm/lodash', ['4.18.0']),
  ];
  const ask = asking(records, { popular: { npm: ['lodash', 'typescript'] } });

  test.each([
    ['maven/org.acme/widget@1.9?type=jar', { product: 'org.acme:widget', ecosystem: 'maven', cve_ids: [A] }],
    ['maven/org.acme/other@1.9', { verdict: 'allow', supply_chain_monitored: true }],
    ['maven/widget@1.9', { verdict: 'unknown', note: noting('not a whole Maven name') }],
    ['maven/widget/widget@1.9', { verdict: 'unknown', note: noting('org.acme:widget') }],
    ['maven/gadget/gadget@1.9', { verdict: 'allow' }],
    ['maven/org.acme/other@${version}', { verdict: 'unknown', reason: 'unrecognized_version' }],
    ['composer/acme/theme@v1.0.0', { advisory_ids: ['GHSA-d'] }],
    ['golang/example.com/acme/kit@v1.5.0', { cve_ids: [A], fixed_version: null }],
    ['golang/example.com/acme/kit@v2.0.0#v2', { product: 'example.com/acme/kit/v2', cve_ids: [B] }],
    ['golang/example.com/acme/kit@v2.0.0', { cve_ids: [A, B] }],
    ['golang/example.com/acme/kit/v2@v2.0.0', { cve_ids: [B] }],
    ['golang/example.com/acme/kit@v2.0.0+incompatible', { cve_ids: [A] }],
    ['golang/example.com/acme/rest@v2.15.0', { cve_ids: [A] }],
    ['golang/example.com/acme/rest@v2.16.0', { verdict: 'allow' }],
    ['golang/example.com/acme/rest/v2@v2.16.0', { cve_ids: [A] }],
    ['golang/example.com/acme/kit@v1.0.0#store', { cve_ids: [A, C] }],
    [
      'golang/example.com/acme/kit/store@v1.1.0',
      { verdict: 'allow', note: noting('package in example.com/acme/kit,') },
    ],
    ['golang/example.com/acme/kit/cmd/tool@v1.1.0?type=package', { cve_ids: [A] }],
    ['golang/example.com/acme/kit/v2/store@v2.0.0?type=package', { cve_ids: [B] }],
    ['nuget/runtimepack.Acme.Runtime.linux-x64@6.0.0', { product: 'Acme.Runtime.linux-x64', cve_ids: [A] }],
    ['maven/p2.eclipse.plugin/org.acme.widget@1.9', { verdict: 'unknown', note: noting('not a whole Maven name') }],
    ['golang/example.com/acme/kit@v1.0.0#cmd/tool', { cve_ids: [A] }],
    ['golang/example.com/acme/other@(devel)', { verdict: 'unknown', reason: 'unrecognized_version' }],
    ['golang/std@go1.21.2', { product: 'stdlib', cve_ids: [C] }],
    ['npm/Lodash@4.17.20', { cve_ids: [A] }],
    ['npm/unheard-of@1.0.0', { verdict: 'allow' }],
    ['npm/typescirpt@1.0.0', { verdict: 'warn', typosquat: { resembles: 'typescript' } }],
    ['npm/%2540acme/a@1.0.0', { verdict: 'unknown' }],
    ['npm/my-docs@1.0.0', { verdict: 'block' }],
    ['hex/plug@1.0.0', { verdict: 'unknown', ecosystem: null, note: noting('pkg:hex') }],
    ['generic/lodash@4.17.20', { verdict: 'unknown', ecosystem: null }],
  ])('%s', (purl, expected) => expect(ask(purl)).toMatchObject(expected));

  test("a document's root is not malware for its name, unless it is a real package's malicious release", () => {
    expect(ask('npm/my-docs@1.0.0', 'root')).toMatchObject({
      verdict: 'unknown',
      supply_chain: null,
      note: noting('root'),
    });
    expect(ask('npm/typescirpt@1.0.0', 'root').verdict).toBe('allow');
    expect(ask('npm/lodash@4.18.0', 'root').verdict).toBe('block');
  });

  test("a registry that is not loaded clears nothing, but other feeds' findings count", () => {
    const partly = asking(records, { notLoaded: ['maven', 'npm'] });
    for (const purl of ['maven/org.acme/widget@2.0', 'maven/org.acme/other@2.0', 'npm/lodash@4.17.21'])
      expect(partly(purl)).toMatchObject({ verdict: 'unknown', note: noting('not loaded') });
    expect(partly('maven/org.acme/widget@1.0')).toMatchObject({ cve_ids: [A], note: noting('not loaded') });
  });

  test('a bare name is not looked up in them', () => {
    expect(inProcess({ osv: records })('org.acme:widget', '1.0')).toMatchObject({ ecosystem: null, also_in: [] });
  });

  test.each([
    ['unmaintained', undefined, 'warn', ['notice', 'no_fix']],
    ['unsound', undefined, 'warn', ['notice', 'no_fix']],
    ['unmaintained', [], 'warn', ['notice', 'no_fix']],
    ['unmaintained', [A], 'block', ['no_fix']],
    ['unsound', [], 'block', ['no_fix']],
  ])('a notice of %s, beside a copy with the aliases %j, is %s', (informational, aliases, verdict, kinds) => {
    const record = (id, more) => osvRecord(id, 'crates.io/old_term', UNFIXED, { ...scored(VECTORS.takeover), ...more });
    const notice = joined([record('RUSTSEC-1', { aliases })], { database_specific: { informational } });
    const copies = aliases ? [record('GHSA-c', { aliases: [...aliases, 'RUSTSEC-1'] })] : [];
    const result = asking([notice, ...copies])('cargo/old-term@0.1.0');
    expect([result.verdict, conditions(result)]).toEqual([verdict, [kinds]]);
  });
});

describe('distributions', () => {
  const tracked = (id, target, ranges, urgency) =>
    joined([osvRecord(id, target, ranges, { ...scored(VECTORS.takeover), related: [C] })], {
      ecosystem_specific: { urgency },
    });
  const records = [
    joined([
      tracked(A, 'Debian:12/zlib', fixedIn('1:1.2-1+deb12u1')),
      tracked(A, 'Debian:13/zlib', fixedIn('1:1.3-1')),
      { affected: [{ package: {}, ranges: [{ type: 'GIT', events: [{ introduced: '0' }] }] }] },
    ]),
    tracked(`DEBIAN-${B}`, 'Debian:12/zlib', UNFIXED, 'unimportant'),
    tracked(`DEBIAN-${C}`, 'Debian:12/tar', UNFIXED, 'not yet assigned'),
    osvRecord('DSA-1-1', 'Debian:10/zlib', fixedIn('1:1.1-1+deb10u1'), { related: [A, B] }),
    osvRecord('DSA-2-1', 'Debian:12/linux', fixedIn('6.1.76-2'), { related: [A] }),
    osvRecord('DLA-3-1', 'Debian:10/linux-5.10', fixedIn('5.10.9-2~deb10u1'), { related: [B] }),
    osvRecord('OWN-1', 'Debian/everywhere', fixedIn('2.0-1')),
    joined([
      osvRecord(`ALPINE-${A}`, 'Alpine:v3.18/busybox', fixedIn('1.36.1-r6')),
      osvRecord('', 'Alpine:v3.18/zlib', fixedIn('0')),
      osvRecord('', 'Alpine:v3.22/busybox', fixedIn('1.37.0-r1')),
    ]),
    joined(Array.from({ length: 60 }, (_, n) => osvRecord(`ALPINE-${B}`, `Alpine:v3.18/tool${n}`, fixedIn('1.0-r1')))),
  ];
  const nvd = [nvdCve(A, [], { vector: VECTORS.outage }), nvdCve(B, [], { vector: VECTORS.local })];
  const ask = asking(records, { nvd, kev: [B] });

  test.each([
    'zlib@1:1.2-1?distro=debian-12',
    'zlib1g@1.2-1?distro=debian-12.4&epoch=1&upstream=zlib',
    'zlib1g@1%3A1.2-1?DISTRO=bookworm&upstream=zlib&arch=amd64',
    'zlib1g@2:9-1+b1?distro=Debian-Bookworm&upstream=zlib%401:1.2-1',
    'zlib1g@2:9-1?os_distro=bookworm&os_version=12&upstream=zlib%20(1:1.2-1)',
  ])('%s is looked up by release, source package and source version', (rest) => {
    expect(ask(`deb/debian/${rest}`)).toMatchObject({
      ecosystem: 'debian',
      distribution: { release: '12', source_package: 'zlib', source_version: '1:1.2-1' },
      cve_ids: [A, B],
      fixed_version: '1:1.2-1+deb12u1',
      safe_version: null,
      supply_chain_monitored: false,
    });
  });

  test('a backported fix counts, and an unimportant flaw is listed without blocking', () => {
    const result = ask('deb/debian/zlib@1:1.2-1+deb12u1?distro=debian-12');
    expect([result.verdict, result.cve_ids, conditions(result)]).toEqual(['warn', [B], [['unimportant', 'no_fix']]]);
    const unfixed = ask('deb/debian/tar@1.34-1?distro=debian-12');
    expect([unfixed.verdict, unfixed.cve_ids, conditions(unfixed)]).toEqual(['block', [C], [['no_fix']]]);
  });

  test("an erratum's CVEs stay apart, each with its own vector", () => {
    const { cves, note } = asking(records, { nvd })('deb/debian/zlib@1:1.1-1?distro=debian-10.2');
    expect(cves).toMatchObject([
      { id: A, aliases: ['DSA-1-1'], risk_state: 'high', summary: `A flaw known as ${A}.` },
      { id: B, aliases: ['DSA-1-1'], risk_state: 'low' },
    ]);
    expect(note).toContain('Debian 10 lists only the flaws that it has fixed');
  });

  test('the record of a rejected CVE falls with it', () => {
    const rejecting = asking(records, { nvd: [nvdCve(C, [], { vulnStatus: 'Rejected' })] });
    expect(rejecting('deb/debian/tar@1.34-1?distro=debian-12').verdict).toBe('allow');
  });

  const SIGNED = 'linux-signed-amd64%406.1.76%2B1';
  const noRelease = (text) => ({ verdict: 'unknown', reason: 'unknown_release', note: noting(text) });
  test.each([
    ['deb/debian/zlib@1:1.3-1', noRelease('names no release')],
    ['deb/debian/zlib@1:1.3-1?distro=debian', noRelease('is no release')],
    ['deb/debian/zlib@1:1.3-1?distro=kali-2024.1', noRelease('is no release')],
    ['deb/debian/zlib@1:1.3-1?distro=debian-14', noRelease('do not cover Debian 14')],
    ['deb/debian/zlib@1:1.3-1?distro=ubuntu-22.04', { ...noRelease('Ubuntu 22.04'), ecosystem: 'ubuntu' }],
    ['apk/alpine/musl@1.2-r0?distro=alpine-3.22.0', noRelease('do not cover Alpine 3.22')],
    ['apk/alpine/musl@1.2-r0?distro=alpine-3.18_alpha20230101', noRelease('do not cover Alpine edge')],
    ['apk/alpine/busybox@1.37.0-r1?distro=alpine-3.22.0', { verdict: 'unknown', note: noting('do not cover') }],
    ['apk/alpine/busybox@1.37.0-r0?distro=alpine-3.22.0', { verdict: 'block', note: noting('do not cover') }],
    ['apk/wolfi/busybox@1.36.1-r0?distro=wolfi-20230201', { verdict: 'unknown', note: noting('pkg:apk/wolfi') }],
    ['rpm/redhat/zlib@1.2-1.el9?distro=rhel-9.3', { verdict: 'unknown', ecosystem: null }],
    ['apk/alpine/busybox@1.36.1-r5?distro=3.18.0', { cve_ids: [A] }],
    ['alpine/busybox@1.36.1-r15?distro=alpine-3.18.0', { verdict: 'allow', note: noting('lists only the flaws') }],
    ['apk/alpine/zlib@1.2-r0?distro=alpine-3.18.0', { verdict: 'allow', unconfirmed_cve_ids: [] }],
    ['deb/debian/hello@2.10-3?distro=debian-12', { verdict: 'allow', note: noting('read as that of a source') }],
    ['deb/debian/hello@latest?distro=debian-12', { verdict: 'unknown', reason: 'unrecognized_version' }],
    ['deb/debian/zlib1g@1:1.2-1?distro=debian-12', { verdict: 'unknown', note: noting('looks like a binary') }],
    ['deb/debian/tar-scripts@1.34-1?distro=debian-12', { verdict: 'unknown', note: noting('looks like a binary') }],
    ['deb/debian/libc-bin@2.36-9?distro=debian-12', { verdict: 'unknown', note: noting('looks like a binary') }],
    ['apk/alpine/ssl_client@1.36.1-r0?distro=3.18.0', { verdict: 'unknown', note: noting('looks like a binary') }],
    ['deb/debian/hello@2.10-3?distro=debian-12', { note: noting('name only 3 of the packages of Debian 12') }],
    ['deb/debian/zlib@1.2-1+deb12u1?distro=debian-12', { cve_ids: [A, B], note: noting('has no epoch') }],
    [`deb/debian/linux-image-6.1.0-18-amd64@6.1.76-1?distro=debian-12&upstream=${SIGNED}`, { cve_ids: [A] }],
    [`deb/debian/linux-image-6.1.0-18-amd64@6.1.76-2?distro=debian-12&upstream=${SIGNED}`, { verdict: 'allow' }],
    ['deb/debian/linux-image-5.10@5.10.9-1?distro=debian-10&upstream=linux-signed-5.10-arm64', { cve_ids: [B] }],
    ['deb/debian/linux-signed-amd64@6.1.76+1?distro=debian-12&arch=source', { verdict: 'unknown' }],
    ['deb/debian/shim-signed@1.39+15.7-1?distro=debian-12', { verdict: 'unknown', note: noting('signed copy') }],
    ['deb/debian/libidn2@2.3-1?distro=debian-12&upstream=libidn2', { verdict: 'allow' }],
    ['deb/debian/everywhere@1.0-1?distro=debian-13', { advisory_ids: ['OWN-1'] }],
  ])('%s', (purl, expected) => expect(ask(purl)).toMatchObject(expected));

  test('a distribution that is not loaded clears nothing, whatever records name it', () => {
    for (const name of ['busybox', 'musl'])
      expect(asking(records, { notLoaded: ['alpine'] })(`apk/alpine/${name}@9-r0?distro=3.18.0`)).toMatchObject({
        verdict: 'unknown',
        note: "Alpine's advisories are not loaded. Import them.",
      });
  });
});

describe('Ubuntu', () => {
  const entry = (target, ranges) => osvRecord(`UBUNTU-${A}`, `Ubuntu:${target}`, ranges, { upstream: [A] });
  const notice = osvRecord('USN-1-1', 'Ubuntu:24.04:LTS/wayland', fixedIn('1.0-1ubuntu0.1'), {
    upstream: [`UBUNTU-${B}`],
  });
  const ask = asking([
    joined([
      entry('22.04:LTS/netty', UNFIXED),
      entry('Pro:22.04:LTS/netty', fixedIn('4.1-4ubuntu0.1~esm1')),
      entry('22.04:LTS/openssl', fixedIn('3.0-1ubuntu1.1')),
      entry('Pro:FIPS-updates:22.04:LTS/openssl', fixedIn('3.0-1ubuntu1.9+Fips1')),
      entry('Pro:Realtime:22.04:LTS/linux-realtime', fixedIn('5.15.0-9.9')),
    ]),
    joined([notice], { database_specific: { cves_map: { cves: [{ id: C }] } } }),
    {
      ...entry('25.10/tar', UNFIXED),
      id: `UBUNTU-${C}`,
      upstream: [C],
      severity: [
        { type: 'CVSS_V3', score: VECTORS.takeover },
        { type: 'Ubuntu', score: 'negligible' },
      ],
    },
  ]);

  test.each([
    ['netty@4.1-4?distro=ubuntu-22.04', [A], [['subscription']]],
    ['netty@4.1-4ubuntu0.1~esm1?distro=jammy', [], []],
    ['openssl@3.0-1ubuntu1.1?distro=ubuntu-22.04', [], []],
    ['linux-realtime@5.15.0-8.8?distro=ubuntu-22.04', [A], [['subscription']]],
    ['linux-image@5.15.0-8.8?distro=ubuntu-22.04&upstream=linux-signed-realtime', [A], [['subscription']]],
    ['wayland@1.0-1?distro=ubuntu-24.04', [B, C], [[], []]],
    ['tar@1.35-1?distro=ubuntu-25.10', [C], [['unimportant', 'no_fix']]],
  ])('%s has %j', (rest, cves, kinds) => {
    const result = ask(`deb/ubuntu/${rest}`);
    expect([result.cve_ids, conditions(result)]).toEqual([cves, kinds]);
  });
});

describe('AlmaLinux and Rocky Linux', () => {
  const erratum = (id, summary, related, distro, fixes) =>
    joined(fixes.map(([name, fix]) => osvRecord(id, `${distro}:8/${name}`, fixedIn(fix), { summary, related })));
  const MODULE = '.module_el8.6.0+20+aa';
  const ask = asking([
    erratum('ALSA-1:1', 'Important: httpd security update', [A], 'AlmaLinux', [['mod_ssl', '1:2.4-9.el8']]),
    erratum('ALBA-1:2', 'tzdata bug fix update', [], 'AlmaLinux', [['tzdata', '2024a-1.el8']]),
    erratum('RLSA-1:1', 'Low: httpd security update', [A], 'Rocky Linux', [
      ['httpd', '0:2.4-9.el8'],
      ['perl', '4:5.26-9.el8'],
    ]),
    erratum('ALSA-1:3', 'Moderate: nodejs:16 security update', [B], 'AlmaLinux', [
      ['nodejs', `1:16.14-4${MODULE}`],
      ['nodejs', '1:16.14-4.module_el8.6.0+30+bb'],
      ['npm', `1:8.3-1${MODULE}`],
    ]),
  ]);

  test.each([
    ['alma/mod_ssl@2.4-8.el8?distro=alma-8.9&epoch=1', [A], 'high'],
    ['almalinux/mod_ssl@2.4-9.el8?distro=almalinux-8.9&epoch=1&upstream=httpd-2.4-9.el8.src.rpm', [], 'none'],
    ['almalinux/tzdata@2023c-1.el8?distro=almalinux-8.9', [], 'none'],
    ['rocky/mod_ssl@2.4-8.el8?distro=rocky-8.9&epoch=1&upstream=httpd-2.4-8.el8.src.rpm', [A], 'low'],
    ['rocky/perl-Errno@1.28-8.el8?distro=rocky-8.9&upstream=perl-5.26-8.el8.src.rpm', [A], 'low'],
    ['rocky/perl-Errno@1.28-9.el8?distro=rocky-8.9&upstream=perl-5.26-9.el8.src.rpm', [], 'none'],
    ['rocky-linux/httpd@2.4-8.el8?distro=rocky-linux-8-6', [A], 'low'],
    [`almalinux/nodejs@1:16.13-1${MODULE}?distro=almalinux-8`, [B], 'elevated'],
    [`almalinux/nodejs@1:16.14-4${MODULE}?distro=almalinux-8`, [], 'none'],
    [`almalinux/nodejs@1:14.21-1${MODULE}?distro=almalinux-8`, [], 'none'],
    ['almalinux/npm@1:6.14-1.el8?distro=almalinux-8', [], 'none'],
    [`almalinux/npm@1:6.14-1${MODULE}?distro=almalinux-8`, [B], 'elevated'],
    [`almalinux/npm@1:6.14-1${MODULE}?distro=almalinux-8&rpmmod=nodejs:14:80:aa`, [], 'none'],
    [`almalinux/npm@1:8.1-1${MODULE}?distro=almalinux-8&modularitylabel=nodejs:16:80:aa`, [B], 'elevated'],
  ])('%s has %j', (rest, cve_ids, risk_state) =>
    expect(ask(`rpm/${rest}`)).toMatchObject({ cve_ids, advisory_ids: [], risk_state }),
  );
});
