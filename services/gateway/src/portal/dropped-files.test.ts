import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { cycloneDx, npmLock } from '@assay/testing';
import { expect, test } from 'vitest';
import { hash } from '../../web/scan/node/crypto.ts';
import { constants, gunzipSync } from '../../web/scan/node/zlib.ts';
import { readDropped } from '../../web/scan/read-dropped.ts';

const LOCK = npmLock({ a: '1.0.0' });
const YARN = '# yarn lockfile v1\n\na@^1:\n  version "1.0.0"\n';
const MANIFEST = { devDependencies: { a: '^1' } };

const bytesOf = (content) =>
  Buffer.from(typeof content === 'string' || content instanceof Buffer ? content : JSON.stringify(content));
const drop = (files) =>
  readDropped(
    (Array.isArray(files) ? files : Object.entries(files)).map(([path, content]) => {
      const bytes = bytesOf(content);
      return { path, size: bytes.length, bytes: (length) => bytes.subarray(0, length) };
    }),
  );

/** Each package with its first place, and then what cannot be asked about. */
async function found(files) {
  const { questions, unasked } = (await drop(files)).plan;
  return [
    ...questions.map(({ component, places: [at] }) => `${component.name} ${at.file}${at.development ? ' dev' : ''}`),
    ...unasked.filter(({ kind }) => kind !== 'own').map(({ name }) => `not ${name}`),
  ];
}

test.each([
  ['a lock file alone', { 'yarn.lock': YARN }, ['a yarn.lock']],
  ['a manifest beside it is used', { 'package.json': MANIFEST, 'yarn.lock': YARN }, ['a yarn.lock dev']],
  ['copies pair up', { 'package (1).json': MANIFEST, 'yarn copy 2.lock': YARN }, ['a yarn copy 2.lock dev']],
  [
    'a copy beside its original',
    { 'package-lock (1).json': npmLock({ b: '1.0.0' }), 'package-lock.json': LOCK },
    ['b package-lock (1).json', 'a package-lock.json'],
  ],
  ['any name', { 'deps.bak': LOCK }, ['a deps.bak']],
  ['an SBOM under a name that is seldom JSON', { 'app.spdx': cycloneDx(['pkg:npm/a@1.0.0']) }, ['a app.spdx']],
  ['UTF-16', { 'requirements.txt': Buffer.from('\uFEFFa==1\r\n', 'utf16le') }, ['a requirements.txt']],
  ['a byte order mark', { 'package-lock.json': `\uFEFF${JSON.stringify(LOCK)}` }, ['a package-lock.json']],
  ['gzip', { 'out.json.gz': gzipSync(JSON.stringify(LOCK)) }, ['a out.json.gz']],
  ['an include', { 'requirements.txt': '-r base.cfg\nb==1', 'base.cfg': 'a==1' }, ['a base.cfg', 'b requirements.txt']],
  ['constraints alone are named', { 'constraints.txt': 'a==1' }, ['a constraints.txt']],
  [
    'go.sum does no harm',
    { 'go.mod': 'module m\ngo 1.21\nrequire x.example/a v1.0.0', 'go.sum': 'x' },
    ['x.example/a go.mod'],
  ],
  ['a manifest with no lock file', { 'yarn.lock': YARN, 'pom.xml': '<dependency>' }, ['a yarn.lock', 'not pom.xml']],
  [
    'a folder, with its workspaces and without what is installed or excluded',
    {
      'shop/package.json': { workspaces: ['libs/*'] },
      'shop/libs/own/package.json': MANIFEST,
      'shop/yarn.lock': YARN,
      'shop/logo.png': '\0',
      'shop/env/pyvenv.cfg': '',
      'shop/env/requirements.txt': 'b==1',
      'shop/assay.yaml': 'preset: severity\nexclude: [old/]',
      'shop/old/yarn.lock': '<<<<<<< HEAD',
    },
    ['a shop/yarn.lock dev'],
  ],
  ['an ignored lock file may be committed', { 'x/.gitignore': '*.lock', 'x/yarn.lock': YARN }, ['a x/yarn.lock']],
])('%s', async (_, files, expected) => expect(await found(files)).toEqual(expected));

test.each([
  [{ 'package.json': MANIFEST }, /package.json: it has no lock file. Write one with `npm install.* with its lock file/],
  [{ 'package (2).json': {} }, /package \(2\).json: it has no lock file/],
  [{ Gemfile: 'source "x"\ngem "a"' }, /Gemfile: .*`bundle lock`/],
  [{ 'pom.xml': '<project/>' }, /pom.xml: .*cyclonedx:makeAggregateBom/],
  [{ 'go.sum': 'x.example/a v1.0.0 h1:x=' }, /go.sum.* with its go.mod/],
  [{ 'bom.xml': '<bom/>' }, /bom.xml: .*Write the SBOM as JSON/],
  [{ 'export.xml': '<bom/>' }, /export.xml: .*Write the SBOM as JSON/],
  [{ 'shop.zip': 'PK\x03\x04\0' }, /shop.zip: it is an archive. Unpack it/],
  [{ 'shop.tgz': gzipSync(`${'shop/'.padEnd(257, '\0')}ustar`) }, /shop.tgz: it is an archive/],
  [{ 'logo.png': Buffer.from('89504e470d0a1a0a0000000d', 'hex') }, /logo.png: it is not text.* Drop a lock file/],
  [{ 'app.cdx.json': '' }, /app.cdx.json:1: it is empty/],
  [{ 'yarn.lock': '' }, /yarn.lock:1: it is empty/],
  [{ 'yarn.lock': YARN, 'notes.md': 'Read this first.' }, /notes.md:1: it is not a lock file/],
  [{ 'package-lock.json': '{"lockfileVersion": 3,\n' }, /package-lock.json:2: .*Repair it/],
  [{ 'requirements.txt': '-r base.txt' }, /requirements.txt:1: .*Drop the two together/],
  [{ 'photos/a.png': '\0' }, /No lock file or SBOM was found in photos/],
  [{ 'shop/package.json': MANIFEST }, /shop\/package.json: it has no lock file/],
  [
    [
      ['yarn.lock', YARN],
      ['yarn.lock', YARN],
    ],
    /Two files are called yarn.lock/,
  ],
])('wrong drop %# is named, and told what to do', (files, message) => expect(drop(files)).rejects.toThrow(message));

test('a file past the limit is refused by its size, unread', () =>
  expect(readDropped([{ path: 'yarn.lock', size: 2 ** 33, bytes: () => expect.unreachable() }])).rejects.toThrow(
    'yarn.lock: it is larger than the limit of 64 MiB',
  ));

test("the worker's gunzip and hashes act as Node's", () => {
  const text = Buffer.from(Array.from({ length: 50_000 }, (_, n) => n).join());
  const packed = gzipSync(text);
  expect(text.equals(gunzipSync(packed, {}))).toBe(true);
  expect(() => gunzipSync(packed, { maxOutputLength: 1000 })).toThrow(RangeError);
  expect(() => gunzipSync(packed.subarray(0, -20), {})).toThrow();
  expect(() => gunzipSync(Buffer.from(packed).fill(0, packed.length - 8, packed.length - 4), {})).toThrow('data check');
  expect(String(gunzipSync(packed.subarray(0, 500), { finishFlush: constants.Z_SYNC_FLUSH }))).toMatch(/^0,1,2,/);
  for (const name of ['md5', 'sha256']) expect(hash(name, 'é')).toBe(createHash(name).update('é').digest('hex'));
});
