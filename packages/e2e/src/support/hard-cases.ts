// Inputs that other scanners get wrong. Each row stands for a kind. They hold on `hard-fixture.ts` and on real feeds.
import type { EcosystemId } from '@assay/api';
import { expect } from 'vitest';
import type { Ask } from './in-process.ts';

interface Expected {
  has?: string;
  lacks?: string;
  /** Another spelling that must get the same findings, of which there must be some. */
  as?: string;
  /** Further fields of the result. */
  [field: string]: unknown;
}

/** The name may start with `npm/` or `pypi/`. */
export type Case = [name: string, version: string, expected: Expected];

export async function expectCase(ask: Ask, [given, version, { has, lacks, as, ...fields }]: Case): Promise<void> {
  const [, ecosystem, name = ''] = /^(?:(npm|pypi)\/)?(.*)$/.exec(given) ?? [];
  const result = await ask(name, version, ecosystem as EcosystemId | undefined);
  expect(result).toMatchObject(fields);
  if (has) expect(result.cve_ids).toContain(has);
  if (lacks) expect(result.cve_ids).toEqual(expect.not.arrayContaining([lacks]));
  if (as) {
    const { cve_ids, fixed_version } = await ask(name, as, ecosystem as EcosystemId | undefined);
    expect(cve_ids?.length).toBeGreaterThan(0);
    expect(result).toMatchObject({ cve_ids, fixed_version });
  }
  if (result.verdict === 'unknown') expect(result.note).toEqual(expect.any(String));
}

export const noting = (text: string | RegExp) => ({ note: expect.stringMatching(text) as unknown });
export const finding = (cve_id: string, fields: object) => ({
  cves: expect.arrayContaining([expect.objectContaining({ cve_id, ...fields })]) as unknown,
});
const condition = (kind: string, text: RegExp) => ({
  conditions: [{ kind, text: expect.stringMatching(text) as unknown }],
});
const compromised = (value: boolean) => ({ supply_chain: { compromised: value } });
export const FLOATING = {
  supported: false,
  verdict: 'unknown',
  reason: 'unrecognized_version',
  ...noting('full version'),
};

// prettier-ignore
export const HARD_CASES: Case[] = [
  // Supply chain.
  ['npm/debug', '4.4.2', { verdict: 'block', ...compromised(true) }],
  ['npm/debug', '4.4.1', compromised(false)],
  ['npm/ua-parser-js', '0.7.29', compromised(true)],
  ['npm/event-stream', '3.3.6', compromised(true)],
  ['pypi/ultralytics', '8.3.41', compromised(true)],
  ['npm/@ctrl/tinycolor', '4.1.1', compromised(true)],
  ['npm/@ctrl/tinycolor', '4.1.0', compromised(false)],
  ['npm/sweetalert2', '11.6.13', { supply_chain: null, advisories: expect.arrayContaining([expect.objectContaining({ id: expect.stringMatching(/^GHSA/) as unknown, severity: 'low' })]) }],
  ['npm/react', '35.0.0', { supply_chain: null }],
  ['beautifulsoup4', '4.12.3', { ecosystem: 'pypi', verdict: 'allow' }],
  ['npm/beautifulsoup4', '4.12.3', { ...compromised(true), compromised_versions: ['*'] }],
  ['npm/@aws-sdk/client-lambda', '3.600.0', { supported: true, supply_chain: null }],
  ['pypi/reqeusts', '1.0.0', { typosquat: { resembles: 'requests' } }],
  ['npm/lodahs', '1.0.0', { typosquat: { resembles: 'lodash' } }],
  ['npm/react-codeshift', '1.0.0', { typosquat: { kind: 'hallucination', likely_intended: expect.arrayContaining(['jscodeshift']) as unknown } }],
  ['npm/preact', '10.0.0', { typosquat: null }],
  ['pypi/reqeuts', '2.31.0', { verdict: 'warn', ...noting('only from malware') }],
  ['pypi/deep-translator', '1.8.5', compromised(true)],
  ['pypi/deep-translator', '1.11.4', { verdict: 'allow', ...compromised(false), compromised_versions: ['1.8.5'] }],
  ['npm/chalk', '5.6.1', { verdict: 'block', compromised_versions: ['5.6.1'] }],
  ['npm/chalk', 'latest', { verdict: 'unknown', compromised_versions: ['5.6.1'] }],

  // Names without an ecosystem.
  ['bash', '4.3', { verdict: 'unknown', suggestions: ['gnu:bash'], ...noting('gnu:bash') }],
  ['kubernetes', '1.10.0', { verdict: 'unknown', ...noting('kubernetes:kubernetes') }],
  ['pypi/kubernetes', '31.0.0', { verdict: 'allow', cve_ids: [] }],
  ['exim', '4.89', { verdict: 'block', ecosystem: null, ...noting('exim:exim') }],
  ['k8s', 'v1.10.0', { verdict: 'block' }],
  ['kernel', '4.4.0', { verdict: 'block' }],

  // Versions as vendors write them.
  ['openjdk', '1.8.0_392', { has: 'CVE-2024-21147' }],
  ['openjdk', '8u292', { has: 'CVE-2024-21147', safe_version: expect.stringMatching(/^8\.0\.4/) }],
  ['go', 'go1.26.6', { lacks: 'CVE-2024-45336', verdict: 'allow' }],
  ['go', 'go1.22.0', { has: 'CVE-2023-45288' }],
  ['oracle:jre', '1.7.0_06', { has: 'CVE-2012-4681' }],
  ['openjdk', '7u21', { has: 'CVE-2013-2465' }],
  ['openjdk', '8.292.10.1', { as: '8u292', ...noting('8.0.292') }],
  ['openjdk', '8.0.2910.10', { as: '8u291', ...noting('8.0.291') }],
  ['openjdk', '17.0.9-tem', { as: '17.0.9' }],
  ['openjdk', 'jdk-17.0.9+9', { as: '17.0.9' }],
  ['vmware_esxi', '8.0.2', { has: 'CVE-2024-37085' }],
  ['oracle_db', '18.3.0.0.0', { has: 'CVE-2018-3259' }],
  ['microsoft_exchange', '2019 RTM', { has: 'CVE-2021-26855' }],
  ['mssql', '15.0.4382.1', { lacks: 'CVE-2024-37336' }],
  ['mssql', '2014 SP3', { has: 'CVE-2020-0618' }],
  ['perl', '5.034000', { as: '5.34.0' }],
  ['mariadb', '5.5.5-10.3.22-MariaDB', { as: '10.3.22' }],
  ['apache_kafka', '2.13-3.5.0', { as: '3.5.0' }],
  ['containerd', 'v1.3.0-k3s.4', { has: 'CVE-2020-15157' }],
  ['erlang', 'OTP-26.2.1', { as: '26.2.1' }],
  ['mongodb', 'r8.0.16', { as: '8.0.16' }],
  ['go', 'go1.21.2 X:boringcrypto', { as: '1.21.2' }],
  ['minio:minio', 'RELEASE.2020-01-03T19-12-21Z', { as: '2020-01-03T19-12-21Z' }],
  ['openssh', 'OpenSSH_9.6p1', { as: '9.6p1' }],
  ['nginx', 'nginx/1.18.0', { as: '1.18.0' }],
  ['apache_httpd', 'Apache/2.4.52 (Ubuntu)', { as: '2.4.52', ...noting('distribution') }],
  ['nodejs', '20-alpine', FLOATING],
  ['postgresql', '16-alpine', FLOATING],
  ['postgresql', '15.3-alpine', { as: '15.3' }],

  // Ranges that cannot be taken at their word.
  ['varnish', '8.0.1', { lacks: 'CVE-2023-44487' }],
  ['pypi/keystone', '18.1.1.dev11', { lacks: 'CVE-2012-3542', unconfirmed_cve_ids: expect.arrayContaining(['CVE-2012-3542']) }],
  ['pypi/cinder', '25.0.0', { supported: true, fixed_version: null, safe_version: null }],
  ['gitlab', '19.2.1', { lacks: 'CVE-2025-1754' }],
  ['gitlab', '18.1.0', finding('CVE-2025-1754', { fixed_version: '18.1.1' })],
  ['envoy', '1.26.3', { has: 'CVE-2023-44487' }],
  ['isc_bind', '9.16.23-S1', { has: 'CVE-2023-4408' }],
  ['tomcat', '9.0.0.M26', { has: 'CVE-2017-12617' }],
  ['sudo', '1.8.20p1', { has: 'CVE-2017-1000368' }],
  ['sudo', '1.8.20p2', { lacks: 'CVE-2017-1000368' }],
  ['docker_engine', '29.3.1', { has: 'CVE-2026-41567' }],
  ['tomcat', '7.0.79', finding('CVE-2017-12615', condition('platform', /Windows/))],
  ['python', '3.11.4', finding('CVE-2023-36632', condition('disputed', /disputed/))],
  ['log4j', '2.141', noting('far beyond')],
];
