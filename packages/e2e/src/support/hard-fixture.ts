// Records in the shapes that make the hard cases hard. Their ranges are simplified.
import { cpe, malware, nvdCve, osvRecord } from '@assay/testing';
import type { Fixture } from './in-process.ts';
import { NPM, NVD, PYPI } from './small-feeds.ts';

export const bitnami = (name: string, cve: string, events: string, more = {}) =>
  osvRecord(`BIT-${name}-${cve.slice(4)}`, `Bitnami/${name}`, [events], { aliases: [cve], ...more });

export const cna = (vendor: string, product: string, ...versions: string[]) => ({
  affected: [
    { affectedData: [{ vendor, product, versions: versions.map((version) => ({ version, status: 'affected' })) }] },
  ],
});

/** A product with one flaw, which only these versions have. */
const ranged = (n: number, product: string, from: string, fixed: string) =>
  nvdCve(`CVE-2024-9${String(n).padStart(3, '0')}`, [cpe(product, { from, fixed })]);

const RANGES: [string, string, string][] = [
  ['gnu:bash', '4.0', '4.4'],
  ['kubernetes:kubernetes', '1.10.0', '1.10.11'],
  ['jenkins:kubernetes:*:*:*:*:*:jenkins', '1.0', '40.0'],
  ['exim:exim', '4.87', '4.92'],
  ['perl:perl', '5.30.0', '5.34.2'],
  ['mariadb:mariadb', '10.3.0', '10.3.23'],
  ['apache:kafka', '3.5.0', '3.5.2'],
  ['erlang:erlang\\/otp', '26.0', '26.2.5'],
  ['mongodb:mongodb', '8.0.0', '8.0.17'],
  ['golang:go', '1.21.0', '1.21.3'],
  ['minio:minio', '2019-12-17t23-16-33z', '2020-04-23t00-58-49z'],
  ['apache:http_server', '2.4.0', '2.4.53'],
  ['nodejs:node.js', '20.0.0', '20.11.1'],
  ['postgresql:postgresql', '15.0', '15.4'],
];

export const HARD_FIXTURE = {
  nvd: [
    ...NVD.slice(0, 15),
    ...RANGES.map((range, n) => ranged(n, ...range)),
    nvdCve('CVE-2012-4681', [cpe('oracle:jre:1.7.0:-'), cpe('oracle:jre:1.7.0:update6')]),
    nvdCve('CVE-2013-2465', [cpe('oracle:jre:1.7.0:update21'), cpe('sun:jre:1.6.0:update_21')]),
    nvdCve(
      'CVE-2024-37085',
      ['7.0', '8.0:-', '8.0:b', '8.0:update_1c', '8.0:update_2'].map((v) => cpe(`vmware:esxi:${v}`)),
    ),
    nvdCve('CVE-2018-3259', [cpe('oracle:database_server:12.2.0.1'), cpe('oracle:database_server:18c')]),
    nvdCve(
      'CVE-2021-26855',
      ['2019:-', '2016:cumulative_update_19'].map((v) => cpe(`microsoft:exchange_server:${v}`)),
    ),
    nvdCve('CVE-2024-37336', [
      cpe('microsoft:sql_server_2019', { fixed: '15.0.2116.2' }),
      cpe('microsoft:sql_server_2019', { from: '15.0.4375.4', fixed: '15.0.4382.1' }),
      cpe('microsoft:sql_server_2022', { fixed: '16.0.1121.4' }),
    ]),
    nvdCve('CVE-2020-0618', [cpe('microsoft:sql_server:2014:sp3')]),
    nvdCve('CVE-2020-15157', [cpe('linuxfoundation:containerd:1.3.0:-')]),
    nvdCve('CVE-2023-44487', [
      cpe('varnish_cache_project:varnish_cache', { fixed: '2023-10-10' }),
      cpe('envoyproxy:envoy:1.26.4'),
    ]),
    nvdCve('CVE-2023-4408', [
      cpe('isc:bind', { from: '9.0.0', through: '9.16.45' }),
      cpe('isc:bind:9.16.21:s1:*:*:supported_preview'),
    ]),
    nvdCve('CVE-2017-12617', [cpe('apache:tomcat', { from: '9.0.0', fixed: '9.0.1' })]),
    nvdCve('CVE-2017-1000368', [cpe('sudo_project:sudo', { through: '1.8.20' }), cpe('sudo_project:sudo:1.8.20:p1')]),
    nvdCve('CVE-2026-41567', [], cna('moby', 'Docker Engine', '< 29.5.1')),
    nvdCve('CVE-2017-12615', [
      cpe('apache:tomcat', { from: '7.0.0', through: '7.0.79' }),
      cpe('microsoft:windows:-', { vulnerable: false }),
    ]),
    nvdCve('CVE-2023-36632', [cpe('python:python', { through: '3.11.4' })], { cveTags: [{ tags: ['disputed'] }] }),
  ],
  osv: [
    ...NPM,
    ...PYPI,
    malware('MAL-reqeuts', 'PyPI/reqeuts', ['2.32.2']),
    malware('MAL-chalk', 'npm/chalk', ['5.6.1']),
    osvRecord('MAL-deep', 'PyPI/deep-translator', ['introduced 1.8.5'], { versions: ['1.8.5'] }),
    osvRecord('GHSA-key1', 'PyPI/keystone', ['introduced 0 fixed 2012.1'], { aliases: ['CVE-2012-3542'] }),
    osvRecord('PYSEC-key1', 'PyPI/keystone', ['introduced 0'], { aliases: ['CVE-2012-3542'] }),
    osvRecord('GHSA-key2', 'PyPI/keystone', ['introduced 0 fixed 15.0.1'], { aliases: ['CVE-2020-12689'] }),
    osvRecord('GHSA-cin1', 'PyPI/cinder', ['introduced 0 fixed 2014.1.3'], {
      aliases: ['CVE-2014-3641'],
      versions: ['25.0.0'],
    }),
    osvRecord('GHSA-cin2', 'PyPI/cinder', ['introduced 0 fixed 19.1.2'], { aliases: ['CVE-2022-47951'] }),
    bitnami(
      'java',
      'CVE-2024-21147',
      'introduced 0 fixed 1.8.0 introduced 1.9.0 fixed 8.0.421 introduced 12.0.0 fixed 17.0.12',
    ),
    bitnami('java', 'CVE-2022-21540', 'introduced 8.0.0 fixed 8.0.341'),
    bitnami('golang', 'CVE-2024-45336', 'introduced 1.23.0-0 fixed 1.23.5 introduced 1.24.0-0 fixed 1.24.0'),
    bitnami('golang', 'CVE-2023-45288', 'introduced 1.22.0-0 fixed 1.22.2'),
    bitnami('envoy', 'CVE-2023-44487', 'introduced 1.26.0 fixed 1.26.6'),
    bitnami('varnish', 'CVE-2023-44487', 'introduced 7.4.0 fixed 7.4.2'),
    bitnami('varnish', 'CVE-2022-45060', 'introduced 7.0.0 fixed 7.1.2'),
    bitnami('gitlab', 'CVE-2025-1754', 'introduced 17.2.0 fixed 18.0.1 introduced 18.1.0', {
      details: 'It is in all versions from 17.2 before 17.11.5, and in 18.1 before 18.1.1.',
    }),
  ],
  kev: ['CVE-2021-44228', 'CVE-2023-44487'],
  popular: {
    npm: ['lodash', 'chalk', 'debug', 'react', 'preact', 'jscodeshift', '@aws-sdk/client-lambda'],
    pypi: ['requests', 'beautifulsoup4', 'kubernetes', 'deep-translator', 'bash', 'kernel', 'make'],
  },
} satisfies Fixture;
