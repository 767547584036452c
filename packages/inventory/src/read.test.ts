import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readInventory } from './read.ts';

const read = (content) =>
  readInventory(
    Buffer.isBuffer(content)
      ? content
      : Buffer.from(typeof content === 'string' ? content : JSON.stringify(content, null, 2)),
  );
const purls = (content) => read(content).components.map(({ purl }) => purl);

test('requirements: pins are read through extras, markers, hashes and comments, and other lines are named', () => {
  const { components, unchecked } = read(
    [
      '# tools',
      '--index-url https://mirror.example/simple',
      'Django[argon2] == 2.2.8 ; python_version >= "3.6"  # web',
      'torch==2.0.1+cpu \\',
      '    --hash=sha256:abc',
      'flask>=2',
      'numpy==1.*',
      '-r more.txt',
      'lib @ git+https://user:hunter2@host.example/lib.git',
    ].join('\r\n'),
  );
  expect(components).toMatchObject([
    { purl: 'pkg:pypi/Django@2.2.8', line: 3 },
    { version: '2.0.1+cpu', line: 4 },
  ]);
  expect(unchecked.map(({ line }) => line)).toEqual([6, 7, 8, 9]);
  expect(JSON.stringify(unchecked)).not.toContain('hunter2');
});

test.each([
  ['UTF-16, as PowerShell writes', Buffer.from('\uFEFFa==1\r\n', 'utf16le')],
  ['a byte order mark', Buffer.from('\uFEFFa==1')],
  ['Windows-1252', Buffer.from('# caf\xe9\na==1', 'latin1')],
  ['gzip', gzipSync('a==1')],
])('%s is read', (_, bytes) => expect(purls(bytes)).toEqual(['pkg:pypi/a@1']));

test('a lock file gives each installed version once, under its real name', () => {
  const packages = {
    '': { name: 'app', version: '1.0.0' },
    'libs/own': { name: 'own', version: '1.0.0' },
    'node_modules/own': { link: true, resolved: 'libs/own' },
    'node_modules/@scope/a': { version: '1.0.0' },
    'node_modules/b/node_modules/@scope/a': { version: '1.0.0' },
    'node_modules/nickname': { name: 'lodash', version: '4.17.20' },
    'node_modules/fork': { version: '1.0.0', resolved: 'git+ssh://host.example/fork.git' },
  };
  expect(purls({ lockfileVersion: 3, packages })).toEqual(['pkg:npm/%40scope/a@1.0.0', 'pkg:npm/lodash@4.17.20']);
  expect(read({ lockfileVersion: 3, packages }).unchecked).toMatchObject([
    { name: 'own', kind: 'own' },
    { name: 'fork', kind: 'git', line: 26 },
  ]);
  const dependencies = { a: { version: '1.0.0', dependencies: { nickname: { version: 'npm:@scope/b@2.0.0' } } } };
  expect(purls({ lockfileVersion: 1, dependencies })).toEqual(['pkg:npm/a@1.0.0', 'pkg:npm/%40scope/b@2.0.0']);
});

test.each([
  ['', 'empty'],
  ['<bom/>', 'XML'],
  ['{"lockfileVersion":3}', 'packages'],
  ['{"name": "app", "dependencies": {}}', 'not an SBOM'],
  ['{"lockfileVersion": 3, "packages": ', 'not valid JSON'],
  ['[[package]]\nname = "a"\nversion = "1"', 'line 1 is no requirement'],
  ['PODS:\n  - Widget (1.0)', 'no requirement'],
])('%j is refused, never passed as clean', (content, cause) => expect(() => read(content)).toThrow(cause));

test.each(['3', null, 9])('a lockfileVersion of %j is no obstacle', (lockfileVersion) =>
  expect(purls({ lockfileVersion, packages: { 'node_modules/a': { version: '1.0.0' } } })).toEqual(['pkg:npm/a@1.0.0']),
);

const padded = (mebibytes) => gzipSync(`{"lockfileVersion":3,"packages":{}${' '.repeat(mebibytes * 2 ** 20)}}`);

test.each([
  ['larger than the limit of 64 MiB', () => padded(65)],
  ['larger than the limit of 32 MiB', () => `a==1 #${'x'.repeat(33 * 2 ** 20)}`],
  ['limit of 4,100 levels', () => `{"a":${'['.repeat(5000)}`],
  ['limit of 3,000,000 values', () => gzipSync(`{"bomFormat":"CycloneDX","a":[${'{},'.repeat(2e6)}{}]}`)],
  ['limit of 1,000,000 lines', () => 'a\n'.repeat(1.1e6)],
  ['limit of 3,000,000 lines', () => '\r'.repeat(3.1e6)],
  ['not valid gzip', () => gzipSync('a==1\nb==2').subarray(0, 20)],
  ['merge conflict', () => 'a==1\n<<<<<<< HEAD\nb==1\n=======\nb==2\n>>>>>>> other'],
])('a file is refused as %s', (cause, content) => expect(() => read(content())).toThrow(cause));

test('an SBOM gives each component its line, and its place in the graph', () => {
  const library = (name, more) => ({ 'bom-ref': name, name, version: '1', purl: `pkg:npm/${name}@1`, ...more });
  const forTests = { properties: [{ name: 'cdx:npm:package:development', value: 'true' }] };
  const { components, projects } = read({
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    metadata: { component: library('app') },
    components: [
      { 'bom-ref': 'lock', name: 'yarn.lock' },
      library('a', { components: [library('b')] }),
      library('c', forTests),
    ],
    dependencies: Object.entries({ app: ['lock'], lock: ['a', 'c'], a: ['b'] }).map(([ref, dependsOn]) => ({
      ref,
      dependsOn,
    })),
  });
  expect(projects).toMatchObject([{ name: 'app', purl: 'pkg:npm/app@1' }]);
  expect(components.slice(2)).toMatchObject([
    { line: 17, direct: true, development: undefined },
    { line: 23, direct: false, path: ['a@1', 'b@1'] },
    { line: 31, direct: true, development: true },
  ]);
});

test("SPDX's relationships tell development from production", () => {
  const relationships = [
    'SPDXRef-DOCUMENT DESCRIBES app',
    'app DEPENDS_ON a',
    'b DEV_DEPENDENCY_OF app',
    'c DEPENDENCY_OF b',
    'b DEPENDS_ON a',
  ]
    .map((text) => text.split(' '))
    .map(([spdxElementId, relationshipType, relatedSpdxElement]) => ({
      spdxElementId,
      relationshipType,
      relatedSpdxElement,
    }));
  const packages = ['app', 'a', 'b', 'c'].map((name) => ({
    ...{ SPDXID: name, name },
    externalRefs: [{ referenceType: 'purl', referenceLocator: `pkg:npm/${name}@1` }],
  }));
  const { components } = read({ spdxVersion: 'SPDX-2.3', packages, relationships });
  expect(components.map(({ development }) => development)).toEqual([undefined, undefined, true, true]);
});

const beside = (files) => ({ read: (path) => files[path] && Buffer.from(files[path]), find: () => [] });

test('npm: a dependency that only package.json has, and a version that the address contradicts, are named', () => {
  const packages = {
    '': {},
    'node_modules/a': { version: '2.0.0', resolved: 'https://registry.example/a/-/a-1.0.0.tgz' },
  };
  const files = beside({ 'package.json': '{"dependencies": {"a": "*", "added": "1.0.0"}}' });
  expect(
    readInventory(Buffer.from(JSON.stringify({ lockfileVersion: 3, packages })), 'package-lock.json', files),
  ).toMatchObject({
    components: [{ purl: 'pkg:npm/a@1.0.0' }],
    unchecked: [{ name: 'a 2.0.0' }, { name: 'added' }],
  });
});

test("a development file's pins are for production when a production file includes it", () => {
  const files = beside({ 'requirements-dev.txt': 'a==1' });
  const developmentIn = (path) =>
    readInventory(Buffer.from('-r requirements-dev.txt'), path, files).components[0].development;
  expect(['requirements.txt', 'requirements-test.txt'].map(developmentIn)).toEqual([undefined, true]);
});

test.each([
  ['prod', false],
  ['Web_Server', false],
  ['api-tests', true],
  ['benchmarks', true],
])('for the Python group %s, development is %s', (group, development) => {
  const start = '[[package]]\nname = "a"\nversion = "1"\n';
  const locks = {
    'poetry.lock': `${start}groups = ["${group}"]\n[metadata]`,
    'uv.lock': `version = 1\n${start}source = { registry = "x" }\n[[package]]\nname = "app"\nsource = { virtual = "." }\ndev-dependencies = { ${group} = [{ name = "a" }] }`,
  };
  for (const [path, text] of Object.entries(locks))
    expect(readInventory(Buffer.from(text), path).components, path).toMatchObject([{ development }]);
});

test("an SBOM's local crate is not looked up under its name", () => {
  const components = ['?download_url=file://../a', ''].map((end) => ({ name: 'a', purl: `pkg:cargo/a@1.0.0${end}` }));
  expect(read({ bomFormat: 'CycloneDX', specVersion: '1.5', components })).toMatchObject({
    components: [{ purl: 'pkg:cargo/a@1.0.0' }],
    unchecked: [{ name: 'a', kind: 'path' }],
  });
});
