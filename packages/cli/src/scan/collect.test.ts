import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { collect, excludedBy } from '@assay/scan';
import { cycloneDx, npmLock, writeTree } from '@assay/testing';
import { expect, test } from 'vitest';
import { DISK } from './disk.ts';

const LOCK = npmLock({ a: '1.0.0' });
const MANIFEST = { dependencies: { a: '^1' } };

async function found(root, { from = '.', exclude = [] } = {}) {
  const excludedIn = excludedBy({ policy: { exclude } }, join(root, 'assay.yaml'));
  const { files, unlocked } = await collect(DISK, [join(root, from)], excludedIn, []);
  return [
    ...files.map(({ path }) => relative(root, path)),
    ...unlocked.map(({ path, reason }) => `${relative(root, path)}: ${reason}`),
  ];
}

test('lock files and SBOMs are found by name or by content, and nothing else is taken for one', async () => {
  const root = writeTree({
    'api/Requirements-Dev.txt': 'a==1',
    'api/requirements.txt': '',
    'notes.txt': 'Keep a==1 pinned until the spring.',
    'out/image.json.gz': gzipSync(JSON.stringify(cycloneDx(['pkg:npm/a@1.0.0']))),
    'strip-bom.json': { name: 'strip-bom' },
    'fence/yarn.lock': '',
    'fence/go.mod': '// Not a part of the module.',
    'schema.json': { properties: { bomFormat: {}, lockfileVersion: {} } },
    'statements.cdx.json': { bomFormat: 'CycloneDX', specVersion: '1.5', vulnerabilities: [] },
    'tsconfig.json': '{ // not strict JSON\n}',
    'web/pinned.json': LOCK,
  });
  expect(await found(root)).toEqual(['api/Requirements-Dev.txt', 'out/image.json.gz', 'web/pinned.json']);
});

test('installed dependencies, links to folders and excluded paths are left out', async () => {
  const root = writeTree({
    'node_modules/a/package-lock.json': LOCK,
    'any-name/pyvenv.cfg': '',
    'any-name/lib/requirements.txt': 'a==1',
    'go/vendor/modules.txt': '',
    'go/vendor/x/requirements.txt': 'a==1',
    'test/broken/package-lock.json': '{',
    'vendor/ours/package-lock.json': LOCK,
  });
  symlinkSync(root, join(root, 'circle'));
  expect(await found(root, { exclude: ['test/'] })).toEqual(['vendor/ours/package-lock.json']);
});

test('.gitignore is honoured as git reads it, unless the ignored folder is the one that is named', async () => {
  const root = writeTree({
    '.git/info/exclude': 'private/',
    '.gitignore': 'build/\r\n*.txt\r\n/app/old\r\n',
    'app/.gitignore': '!requirements.txt\n!build/',
    'app/build/package-lock.json': LOCK,
    'app/old/package-lock.json': LOCK,
    'app/requirements.txt': 'a==1',
    'build/package-lock.json': LOCK,
    'private/package-lock.json': LOCK,
    'requirements.txt': 'a==1',
  });
  const kept = ['app/build/package-lock.json', 'app/requirements.txt'];
  expect([await found(root), await found(root, { from: 'app' })]).toEqual([kept, kept]);
  expect(await found(root, { from: 'build' })).toEqual(['build/package-lock.json']);
});

test('a manifest is named unless a lock file covers it or it has no dependencies', async () => {
  const packages = { '': { workspaces: ['libs/*'] }, 'libs/own': { version: '1.0.0' } };
  const root = writeTree({
    'bare/package.json': { type: 'module' },
    'hidden/.gitignore': 'package-lock.json',
    'hidden/package-lock.json': LOCK,
    'hidden/package.json': MANIFEST,
    'libs/own/package.json': MANIFEST,
    'loose/package.json': MANIFEST,
    'mix.lock': '%{}',
    'package-lock.json': { lockfileVersion: 3, packages },
    'package.json': MANIFEST,
    'pyproject.toml': '[project]\ndependencies = ["a"]',
  });
  expect(await found(root)).toEqual([
    'package-lock.json',
    expect.stringMatching(/^hidden\/package.json: its lock file is in .gitignore/),
    expect.stringMatching(/^loose\/package.json: it has no lock file/),
    'mix.lock: its ecosystem is not covered',
    expect.stringMatching(/^pyproject.toml: it has no lock file/),
  ]);
});

test('every damaged file is named with its line, and so is a fault in an included file', async () => {
  const root = writeTree({
    'a/package-lock.json': '{\n  "lockfileVersion": 3,\n  "packages": {\n',
    'b/requirements.txt': 'a==1\n-r more.cfg',
    'b/more.cfg': '\nthis is no requirement',
    'c/sbom.cdx.json': {},
    'd/package-lock.json': LOCK,
  });
  await expect(found(root)).rejects.toThrow(
    /a\/package-lock.json:4: .*b\/more.cfg:2: .*c\/sbom.cdx.json:1: .*`exclude`/,
  );
});

test('a file past the limit is refused by its size alone', async () => {
  const root = writeTree({ 'yarn.lock': '' });
  truncateSync(join(root, 'yarn.lock'), 2 ** 33);
  await expect(found(root)).rejects.toThrow('yarn.lock: it is larger than the limit of 64 MiB');
});

test('a lock file that is committed is scanned, although .gitignore covers it', async () => {
  const root = writeTree({ '.gitignore': '*.json', 'a/package-lock.json': LOCK, 'b/package-lock.json': LOCK });
  for (const line of ['init -q', 'add -f a/package-lock.json']) execFileSync('git', line.split(' '), { cwd: root });
  expect(await found(root)).toEqual(['a/package-lock.json']);
});
