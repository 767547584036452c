import { cpe, epssFile, kevFile, malware, nvdCve, nvdFile, osvRecord, VECTORS, writeFeeds } from '@assay/testing';

const flaw = (id: string, target: string, cve: string, ranges: string[], more = {}) =>
  osvRecord(id, target, ranges, { aliases: [cve], severity: [{ type: 'CVSS_V3', score: VECTORS.outage }], ...more });

export const NVD = [
  nvdCve(
    'CVE-2021-44228',
    [
      cpe('apache:log4j', { from: '2.4.0', fixed: '2.12.2' }),
      cpe('apache:log4j', { from: '2.13.0', fixed: '2.15.0' }),
      ...['-', 'beta9', 'rc1'].map((update) => cpe(`apache:log4j:2.0:${update}`)),
    ],
    { text: 'Logging a crafted string runs code in versions before 2.15.0.' },
  ),
  nvdCve('CVE-2023-38408', [
    cpe('openbsd:openssh', { fixed: '9.3' }),
    cpe('openbsd:openssh:9.3:-'),
    cpe('openbsd:openssh:9.3:p1'),
  ]),
  nvdCve('CVE-2024-6387', [
    cpe('openbsd:openssh', { fixed: '4.4' }),
    cpe('openbsd:openssh', { from: '8.6', fixed: '9.8' }),
  ]),
  nvdCve('CVE-2018-15473', [cpe('openbsd:openssh', { through: '7.7' })]),
  nvdCve('CVE-2008-3844', [cpe('openbsd:openssh')]),
  nvdCve('CVE-2014-8361', [cpe('realtek:realtek_sdk:-')]),
  nvdCve('CVE-2014-0160', [cpe('openssl:openssl', { from: '1.0.1', fixed: '1.0.1g' })]),
  nvdCve('CVE-2021-23017', [cpe('f5:nginx', { from: '0.6.18', fixed: '1.20.1' })]),
  nvdCve('CVE-2024-23897', [
    cpe('jenkins:jenkins:*:*:*:*:lts', { fixed: '2.426.3' }),
    cpe('jenkins:jenkins:*:*:*:*:-', { fixed: '2.442' }),
  ]),
  nvdCve('CVE-2024-3094', [cpe('tukaani:xz:5.6.0'), cpe('tukaani:xz:5.6.1')]),
  nvdCve('CVE-2018-1458', [cpe('ibm:db2:11.1'), cpe('linux:linux_kernel:-', { vulnerable: false })]),
  nvdCve('CVE-2018-0143', [cpe('apache:log4j', { fixed: '9' })], { vulnStatus: 'Rejected' }),
  nvdCve('CVE-2018-11218', [cpe('redislabs:redis', { fixed: '3.2.12' })]),
  nvdCve('CVE-2030-1000', [cpe('acme:local_tool', { through: '2.0' })], {
    vector: VECTORS.local,
    text: '<img src=x onerror=alert(1)> is text.',
  }),
  // Enough that a batch of 100 answers is several times what one NATS message holds.
  ...Array.from({ length: 300 }, (_, n) =>
    nvdCve(`CVE-2031-${1000 + n}`, [cpe('linux:linux_kernel', { fixed: `5.${n}` })]),
  ),
];

export const NPM = [
  flaw('GHSA-mini', 'npm/minimist', 'CVE-2021-44906', ['introduced 1.0.0 fixed 1.2.6', 'introduced 0 fixed 0.2.4']),
  flaw('GHSA-lod1', 'npm/lodash', 'CVE-2020-28500', ['introduced 0 fixed 4.17.21']),
  flaw('GHSA-lod2', 'npm/lodash', 'CVE-2021-23337', ['introduced 0 fixed 4.17.21']),
  flaw('GHSA-next', 'npm/next', 'CVE-2024-34351', ['introduced 13.4.0 fixed 14.1.1']),
  flaw('GHSA-redi', 'npm/redis', 'CVE-2021-29469', ['introduced 2.6.0 fixed 3.1.1']),
  malware('MAL-debug', 'npm/debug', ['4.4.2']),
  osvRecord('GHSA-uapa', 'npm/ua-parser-js', ['introduced 0.7.29 fixed 0.7.30'], {
    summary: 'Embedded malware in ua-parser-js',
  }),
  osvRecord('GHSA-even', 'npm/event-stream', ['introduced 3.3.6 fixed 4.0.0'], {
    database_specific: { cwe_ids: ['CWE-506'] },
  }),
  osvRecord('MAL-tiny', 'npm/@ctrl/tinycolor', ['introduced 0', 'introduced 4.1.1 last_affected 4.1.2']),
  osvRecord('GHSA-swee', 'npm/sweetalert2', ['introduced 11.4.9'], {
    database_specific: { cwe_ids: ['CWE-912'], severity: 'LOW' },
  }),
  malware('MAL-react', 'npm/react', ['35.0.0'], { withdrawn: '2024-06-01T00:00:00Z' }),
  malware('MAL-soup', 'npm/beautifulsoup4', []),
  malware('MAL-bare', 'npm/client-lambda', []),
];

export const PYPI = [
  flaw('PYSEC-django', 'PyPI/Django', 'CVE-2019-19844', ['introduced 0 fixed 1.11.27 introduced 2.2 fixed 2.2.9']),
  flaw('PYSEC-twist', 'PyPI/twisted', 'CVE-2022-39348', ['introduced 0.9.4 fixed 22.10.0rc1']),
  flaw('GHSA-yaml', 'PyPI/PyYAML', 'CVE-2020-1747', ['introduced 5.1 fixed 5.3.1']),
  flaw('PYSEC-yaml', 'PyPI/pyyaml', 'CVE-2020-1747', ['introduced 0 fixed 5.3.1']),
  osvRecord('PYSEC-ultra', 'PyPI/ultralytics', ['introduced 8.3.41 fixed 8.3.47'], {
    summary: 'Some releases of it contained malicious crypto miner software.',
  }),
];

/** A feeds folder of a few records, each with one of the traps that real records hold. */
export const smallFeeds = () =>
  writeFeeds({
    'nvd/nvdcve-2.0-2024.json.gz': nvdFile(NVD),
    'osv/npm/all.zip': NPM,
    'osv/PyPI/all.zip': PYPI,
    'kev/known_exploited_vulnerabilities.json': kevFile(['CVE-2021-44228', 'CVE-2014-8361', 'CVE-2014-0160']),
    'epss/epss_scores-2024-06-01.csv.gz': epssFile('2024-06-01', {
      'CVE-2021-44228': 0.97565,
      'CVE-2020-28500': 0.002,
      'CVE-2021-23337': 0.009,
    }),
    'epss/epss_scores-2023-01-01.csv.gz': epssFile('2023-01-01', { 'CVE-2021-44228': 0.1 }),
    'names/top-pypi-packages.min.json': JSON.stringify({
      rows: ['requests', 'beautifulsoup4', 'django', 'redis'].map((project) => ({ project })),
    }),
  });
