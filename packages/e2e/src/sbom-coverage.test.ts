// `coverage=all` in process: each document goes to the service whole, and in the pieces that `assay scan` sends.
import { readdirSync, readFileSync } from 'node:fs';
import { planAll } from '@assay/domain';
import { cycloneDx, malware, osvRecord, sharedPath, VECTORS } from '@assay/testing';
import { describe, expect, test } from 'vitest';
import { readBody } from '../../../services/sbom/src/read.ts';
import { report } from '../../../services/sbom/src/report.ts';
import { sbomOf, splitIntoSboms } from '../../client/src/split.ts';
import { readInventory } from '../../inventory/src/index.ts';
import { inProcess } from './support/in-process.ts';
import { NPM, NVD, PYPI } from './support/small-feeds.ts';

const flaw = (n, target, fixed, score = VECTORS.outage) =>
  osvRecord(`CVE-2030-${n}`, target, [`introduced 0 fixed ${fixed}`], { severity: [{ type: 'CVSS_V3', score }] });
const FIXTURE = {
  nvd: NVD.filter((record) => !JSON.stringify(record).includes('CVE-2031')),
  osv: [
    ...NPM,
    ...PYPI,
    malware('MAL-root', 'npm/dagster-docs', []),
    flaw(1001, 'PyPI/pyyaml', '5.4'),
    flaw(1002, 'Debian:11/pyyaml', '5.3.1-4'),
    flaw(1003, 'Debian:11/pyyaml', '5.3.1-5', VECTORS.local),
    flaw(1004, 'Debian:12/zlib', '1:1.2-3'),
    flaw(1005, 'Alpine:v3.18/busybox', '1.36.1-r6'),
    flaw(1006, 'AlmaLinux:9/openssl-libs', '1:3.0.1-43.el9_0'),
    flaw(1007, 'Rocky Linux:9/openssl', '1:3.0.1-43.el9_0'),
    flaw(1008, 'Go/example.com/acme/sdk/storage', '1.2.0'),
    flaw(1009, 'Go/stdlib', '1.21.3'),
    flaw(1010, 'Maven/org.acme:widget', '2.0'),
  ],
};
const loaded = inProcess(FIXTURE);

const bytesOf = (document) => (Buffer.isBuffer(document) ? document : Buffer.from(JSON.stringify(document)));
const read = (bytes) => readBody(bytes, { cycloneDx17: true, spdx: true }, true);

async function post(bytes, ask) {
  const lines = async (checks) => Buffer.from(checks.map((check) => `${JSON.stringify(ask(...check))}\n`).join(''));
  const { summary, results } = JSON.parse(await report(read(bytes), planAll, true, lines));
  expect([summary.billed_calls, summary.mapped_count]).toEqual([
    results.length,
    results.filter((row) => row.result).length,
  ]);
  return results;
}

/** The rows, which must be the same when every component travels alone. */
async function rowsOf(document, ask = loaded) {
  const rows = await post(bytesOf(document), ask);
  const pieces = readInventory(bytesOf(document)).components.flatMap((component) =>
    [...splitIntoSboms([component])].map(sbomOf),
  );
  expect((await Promise.all(pieces.map((piece) => post(Buffer.from(piece), ask)))).flat()).toEqual(rows);
  return rows;
}
const outcomes = async (...args) =>
  (await rowsOf(...args)).map((row) => row.result?.verdict ?? row.outside_coverage_reason);

const bom = (components, more) => cycloneDx([], { components, ...more });
const system = (name, version, more) => ({ type: 'operating-system', name, version, ...more });
const properties = (prefix, values) => Object.entries(values).map(([name, value]) => ({ name: prefix + name, value }));
const trivy = (values) => ({ properties: properties('aquasecurity:trivy:Src', values) });
const syft = (values) => ({ properties: properties('syft:', values) });
const reference = (text) => ({ referenceType: text.startsWith('cpe') ? 'cpe23Type' : 'purl', referenceLocator: text });
const entry = (SPDXID, locators, more) => ({ SPDXID, name: SPDXID, externalRefs: locators.map(reference), ...more });
const spdx = (packages, more) => ({ spdxVersion: 'SPDX-2.3', SPDXID: 'SPDXRef-DOCUMENT', packages, ...more });
const related = (spdxElementId, relationshipType, relatedSpdxElement, comment) => ({
  spdxElementId,
  relationshipType,
  relatedSpdxElement,
  comment,
});
const BY_SYFT = { creationInfo: { creators: ['Tool: syft-1.0.0'] } };
const OPENSSL = 'cpe:2.3:a:openssl:openssl:1.0.1f:*:*:*:*:*:*:*';

test.each([
  ['block', { purl: 'pkg:maven/org.acme/widget', version: '1.0' }],
  ['allow', { purl: 'pkg:cargo/plain@1.0.0' }],
  ['unknown', { purl: 'pkg:deb/debian/zlib@1:1.2-1' }],
  ['unknown', { purl: 'pkg:deb/debian/zlib@1:1.2-1?distro=debian-9' }],
  ['missing_version', { purl: 'pkg:gem/plain' }],
  ['invalid_purl', { purl: 'pkg:gem/a%00b@1' }],
  ['os_package', { purl: 'pkg:apk/wolfi/openssl@1.0.1f', cpe: OPENSSL }],
  ['unsupported_purl_type', { purl: 'pkg:hex/openssl@1.0.1', cpe: OPENSSL }],
  ['block', { purl: 'pkg:golang/example.com/acme/sdk@v1.1.0#storage', name: 'example.com/acme/sdk/storage' }],
  ['allow', { purl: 'pkg:golang/example.com/acme/sdk@v1.1.0#other', name: 'example.com/acme/sdk/other' }],
  ['block', { purl: 'pkg:golang/stdlib@1.21.2%20X:boringcrypto' }],
  ['block', { purl: 'pkg:golang/stdlib', version: 'go1.21.2' }],
  ['block', { purl: 'pkg:npm/%2540ctrl/tinycolor@4.1.1' }],
  ['block', { purl: 'pkg:npm/nickname@npm%3Adebug%404.4.2' }],
  ['block', { purl: 'pkg:npm/nickname@npm:@ctrl/tinycolor@4.1.1' }],
  ['block', { purl: 'pkg:pypi/ultralytics%5Ba,b%5D@8.3.41' }],
  ['block', { cpe: OPENSSL }],
  ['block', { cpe: 'cpe:/a:openssl:openssl', version: '1.0.1f' }],
  ['block', { cpe: 'cpe:/a:apache:log4j:2.0:beta9' }],
  ['allow', { cpe: 'cpe:/a:openssl:openssl:1.0.1', version: '1.0.1g' }],
  ['missing_version', { cpe: 'cpe:/a:openssl:openssl' }],
  ['block', { cpe: OPENSSL, purl: 'pkg:generic/libssl@1.0.1f', ...syft({ 'package:type': 'binary' }) }],
  ['allow', { cpe: OPENSSL, purl: 'pkg:cargo/openssl@1.0.1' }],
  ['missing_version', { cpe: OPENSSL, purl: 'pkg:cargo/openssl' }],
  ['missing_purl', { cpe: OPENSSL, ...syft({ 'package:type': 'java-archive' }) }],
  ['missing_purl', { cpe: 'cpe:2.3:a:redis:redis:3.0.0:*:*:*:*:node.js:*:*' }],
])('%s: %j', async (outcome, component) => {
  const [row] = await rowsOf(bom([component]));
  expect([row.result?.verdict ?? row.outside_coverage_reason, row.purl]).toEqual([outcome, component.purl ?? null]);
});

describe("a distribution's package", () => {
  const [debian, alpine] = [system('debian', '12.4'), system('alpine', '3.18.0')];
  test.each([
    [
      'block 12 zlib 1:1.2-2',
      debian,
      'deb/debian/zlib1g@1.2-2?epoch=1',
      trivy({ Name: 'zlib', Epoch: '1', Version: '1.2', Release: '2' }),
    ],
    [
      'block 12 zlib 1.2-9',
      debian,
      'deb/debian/zlib1g@1.2-9?epoch=2',
      trivy({ Name: 'zlib', Version: '1.2', Release: '9' }),
    ],
    [
      'block 12 zlib 1:1.2-2',
      debian,
      'deb/debian/zlib1g@3:1?upstream=zlib',
      syft({ 'metadata:source': 'zlib', 'metadata:sourceVersion': '1:1.2-2' }),
    ],
    ['allow 12 zlib 1:1.2-3', debian, 'deb/zlib@1.2-3', { version: '1:1.2-3' }],
    ['allow 12 libown2 1', debian, 'deb/debian/libown2@1', syft({ 'package:type': 'deb' })],
    ['unknown 12 libown2 1', debian, 'deb/debian/libown2@1', {}],
    ['allow 11 zlib 1', debian, 'deb/debian/zlib@1?distro=debian-11', {}],
    ['unknown  zlib 1', debian, 'deb/ubuntu/zlib@1', {}],
    [
      'block 3.18 busybox 1.36.0-r9',
      alpine,
      'alpine/ssl_client@1.36.0-r9',
      syft({ 'metadata:originPackage': 'busybox' }),
    ],
    ['block 3.18 busybox 1.36.0-r9', alpine, 'apk/alpine/busybox@1.36.0-r9?distro=3.18.0', {}],
    ['block 9 openssl-libs 1:3.0.1-41.el9', system('alma', '9.0'), 'rpm/alma/openssl-libs@3.0.1-41.el9?epoch=1', {}],
    [
      'block 9 openssl 3.0.1-41.el9',
      system('rocky', '9.0'),
      'rpm/rocky/openssl-libs@3.0.1-41.el9?epoch=1',
      syft({ 'metadata:sourceRpm': 'openssl-3.0.1-41.el9.src.rpm' }),
    ],
  ])('is %s on %j: pkg:%s', async (expected, os, purl, more) => {
    const [, { result }] = await rowsOf(bom([os, { purl: `pkg:${purl}`, ...more }]));
    expect([result.verdict, ...Object.values(result.distribution)].join(' ')).toBe(expected);
  });

  test('takes the release of the system that leads to it, and none when that is in doubt', async () => {
    const zlib = (ref) => ({ 'bom-ref': ref, purl: 'pkg:deb/debian/zlib@1' });
    const components = [
      system('debian', '11', { components: [zlib('nested')], cpe: 'cpe:/o:debian:debian_linux:11' }),
      { ...debian, 'bom-ref': 'os' },
      alpine,
      ...['direct', 'indirect', 'loose'].map(zlib),
      { purl: 'pkg:apk/alpine/musl@1' },
    ];
    const dependencies = [
      { ref: 'os', dependsOn: ['direct'] },
      { ref: 'direct', dependsOn: ['indirect', 'os'] },
    ];
    const rows = (await rowsOf(bom(components, { dependencies }))).filter(({ result }) => result);
    expect(rows.map(({ result }) => result.distribution.release)).toEqual(['11', '12', '12', null, '3.18']);
  });

  test("is read from Trivy's SPDX", async () => {
    const packages = [
      entry('debian', [], { versionInfo: '12.4', primaryPackagePurpose: 'OPERATING-SYSTEM' }),
      entry('zlib1g', ['pkg:deb/debian/zlib1g@1.2-2'], { sourceInfo: 'built package from: zlib 1:1.2-2' }),
    ];
    expect(await outcomes(spdx(packages))).toEqual(['missing_purl', 'block']);
  });
});

test("an SPDX package is read by its first usable purl, or else by a CPE that is not Syft's guess", async () => {
  const packages = [entry('a', ['pkg:github/a/a@1', OPENSSL, 'pkg:npm/lodash@4.17.21']), entry('b', [OPENSSL])];
  expect(await outcomes(spdx(packages))).toEqual(['allow', 'block']);
  expect(await outcomes(spdx(packages, BY_SYFT))).toEqual(['allow', 'missing_purl']);
});

test('only the root is not malware for its name', async () => {
  const purl = 'pkg:npm/dagster-docs@1.0.0';
  expect(await outcomes(bom([{ purl }], { metadata: { component: { purl } } }))).toEqual(['unknown', 'block']);
  const [a, b] = [entry('a', [purl]), entry('b', [purl])];
  const relationships = [related('SPDXRef-DOCUMENT', 'DESCRIBES', 'b')];
  expect(await outcomes(spdx([a, b], { relationships }))).toEqual(['block', 'unknown']);
  expect(await outcomes(spdx([a, b], { documentDescribes: ['a', 'b'] }))).toEqual(['block', 'block']);
  expect(await outcomes(spdx([a], { documentDescribes: ['a'] }))).toEqual(['block']);
});

describe('a package that a distribution installed', () => {
  const OWNER = 'pkg:deb/debian/python3-yaml@5.3.1-5?upstream=pyyaml&distro=debian-11';
  async function owned({ owner = OWNER, purl = 'pkg:pypi/pyyaml@5.3.1', type = 'OTHER', ask = loaded }) {
    const relationships = [related('owner', type, 'owned', 'ownership-by-file-overlap: its files')];
    const [row] = await rowsOf(spdx([entry('owned', [purl]), entry('owner', [owner])], { relationships }), ask);
    return [row.result.verdict, row.installed_by?.name];
  }
  const mild = OWNER.replace('-5?', '-4?');

  test.each([
    ['allow', OWNER],
    ['warn', mild],
  ])("is %s with its owner's result", async (verdict, owner) => {
    expect(await owned({ owner })).toEqual([verdict, 'python3-yaml']);
  });

  test.each([
    ['deb/debian/python3-yaml@6.0-1?upstream=pyyaml&distro=debian-11', 'has had advisories'],
    ['deb/debian/python3-yaml@1:5.3.1%2Bdfsg-1?upstream=quiet&distro=debian-11', 'repackages it'],
    ['rpm/rocky/python3-yaml@5.3.1-1.el9?upstream=quiet-5.3.1-1.el9.src.rpm&distro=rocky-9', 'repackages it'],
  ])('is cleared by %s, which %s', async (owner) => {
    expect(await owned({ owner: `pkg:${owner}` })).toEqual(['allow', 'python3-yaml']);
  });

  test.each([
    ...['7.10.0-1', '5.3.1', '5.3.10-1', '5.3.1.1-1'].map((version) => [
      `a vendor's package ${version} bundles it`,
      { owner: `pkg:deb/debian/agent@${version}?upstream=agent&distro=debian-11` },
    ]),
    [
      "a vendor's rpm bundles it",
      { owner: 'pkg:rpm/rocky/agent@5.3.1-1?upstream=agent-5.3.1-1.src.rpm&distro=rocky-9' },
    ],
    ['it is only a dependency', { type: 'DEPENDS_ON' }],
    ['it is malware', { purl: 'pkg:pypi/ultralytics@8.3.41' }],
    ['the owner has no release', { owner: OWNER.replace('&distro=debian-11', '') }],
    ['the owner has no source', { owner: OWNER.replace('upstream=pyyaml&', '') }],
    ['the release is not covered', { owner: OWNER.replace('debian-11', 'debian-9') }],
    ['the distribution is not covered', { owner: 'pkg:rpm/fedora/python3-yaml@5.3.1-5?distro=fedora-40' }],
    ['the distribution is partly loaded', { owner: mild, ask: inProcess({ ...FIXTURE, notLoaded: ['debian'] }) }],
  ])('is judged alone when %s', async (_, how) => expect(await owned(how)).toEqual(['block', undefined]));
});

describe('a wrapped document', () => {
  const [bad, good] = ['4.17.20', '4.17.21'].map((version) => spdx([entry('a', [`pkg:npm/lodash@${version}`])]));
  const statement = (predicate) => ({ predicateType: 'https://registry.example/type', predicate });
  const envelope = (text) => ({
    payloadType: 'application/vnd.in-toto+json',
    payload: Buffer.from(text).toString('base64'),
  });
  const signed = envelope(JSON.stringify(statement(bad)));

  test.each([
    ['a statement', statement(cycloneDx(['pkg:npm/lodash@4.17.20']))],
    ['a statement, as text', statement(JSON.stringify(bad))],
    ["cosign's Data", statement({ Data: bad, Timestamp: '' })],
    ["cosign's Data, as text", statement({ Data: JSON.stringify(bad) })],
    ['an envelope', signed],
    ['a bundle', { dsseEnvelope: signed }],
    ["buildx's output", { SPDX: bad }],
  ])('is read from %s', async (_, document) => expect(await outcomes(document)).toEqual(['block']));

  test('has the rows of every platform and build stage', async () => {
    const document = { 'linux/amd64': { SPDX: good }, 'linux/arm/v7': { SPDX: good, AdditionalSPDXs: [bad] } };
    expect(await outcomes(document)).toEqual(['allow', 'allow', 'block']);
  });

  const half = { SPDX: spdx(Array(1001).fill({})) };
  test.each([
    ['"linux/arm64" has no SBOM', { 'linux/amd64': { SPDX: good }, 'linux/arm64': {} }],
    ['holds no SBOM', statement({ builder: {} })],
    ['holds no JSON', statement('SPDXVersion: SPDX-2.3')],
    ['2,000 components', { 'linux/amd64': half, 'linux/arm64': half }],
    ['nested deeper', envelope(`{"a":${'['.repeat(5000)}`)],
    ['8 wrappers', Array(9).fill().reduce(statement, good)],
  ])('is refused: %s', (cause, document) => expect(() => read(bytesOf(document))).toThrow(cause));
});

test.skipIf(!sharedPath('inputs'))('each shared input gets its result (needs ../shared/inputs)', async () => {
  const blocked = {
    'sbom-buildx.json': ['lodash'],
    'sbom-cpe-only.cdx.json': ['openssl:openssl'],
    'sbom-extras.cdx.json': ['ultralytics, malware'],
    'sbom-in-toto.json': ['lodash'],
    'sbom-npm-alias.cdx.json': ['debug, malware'],
    'sbom-own-root-name.cdx.json': [],
    'sbom-owned-by-os-package.spdx.json': [],
    'sbom-scope-encoded-twice.cdx.json': ['@ctrl/tinycolor, malware'],
    'sbom-second-purl.spdx.json': ['lodash'],
  };
  const rowsIn = (file) => rowsOf(readFileSync(sharedPath(`inputs/${file}`)));
  for (const file of readdirSync(sharedPath('inputs')).filter((name) => name.startsWith('sbom-'))) {
    const rows = (await rowsIn(file)).filter(({ result }) => result?.verdict === 'block');
    const names = rows.map(({ name, result }) => name + (result.supply_chain?.compromised ? ', malware' : ''));
    expect(names, file).toEqual(blocked[file]);
  }
  expect((await rowsIn('sbom-owned-by-os-package.spdx.json'))[1].installed_by.name).toBe('python3-yaml');
});
