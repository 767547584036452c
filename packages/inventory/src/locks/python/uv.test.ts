import { expect, test } from 'vitest';
import { readInventory } from '../../read.ts';

const read = (text, manifest, path = 'uv.lock') =>
  readInventory(Buffer.from(text), path, { read: () => manifest && Buffer.from(manifest), find: () => [] });
const each = ({ components }, field) => Object.fromEntries(components.map((one) => [one.name, one[field]]));

const START = 'version = 1\nrequires-python = ">=3.9"\n';
const local = (name, source, rest = '') =>
  `[[package]]\nname = "${name}"\nversion = "1"\nsource = { ${source} }\n${rest}\n`;
const block = (name, version, needs = '', file = `${name}-${version}.tar.gz`) => `[[package]]
name = "${name}"
version = "${version}"
source = { registry = "https://registry.example/simple" }
dependencies = [${needs}]
sdist = { url = "https://registry.example/files/${file}" }
`;
const app = (needs, rest = '') => local('app', 'editable = "."', `dependencies = [${needs}]\n${rest}`);

test('members ask for their dependencies, extras and groups, each fork by its version', () => {
  const inventory = read(
    [
      `${START}[manifest]\nmembers = ["app", "lib"]\n`,
      app(
        '{ name = "web" }, { name = "core", version = "2" }',
        `[package.optional-dependencies]\nmore = [{ name = "opt" }]
         [package.dev-dependencies]\ndev = [{ name = "web", extra = ["test"] }]`,
      ),
      block('core', '1') + block('core', '2') + block('db', '1'),
      local('lib', 'virtual = "libs/lib"', 'dependencies = [{ name = "db" }]'),
      block('opt', '1') + block('web', '1'),
      '[package.optional-dependencies]\ntest = [{ name = "core", version = "1" }]',
    ].join(''),
    undefined,
    'unusual',
  );
  expect(inventory.components.map(({ path, development }) => [path.join(' '), development])).toEqual([
    ['web@1 core@1', true],
    ['core@2', false],
    ['db@1', false],
    ['opt@1', false],
    ['web@1', false],
  ]);
  expect(inventory).toMatchObject({ folders: ['.', 'libs/lib'], unchecked: [{ kind: 'own' }, { kind: 'own' }] });
});

test.each([
  ['a script', '[manifest]\nrequirements = [{ name = "a" }]\n', false],
  ['a root that is no project', '[manifest.dependency-groups]\ndev = [{ name = "a" }]\n', true],
])('%s asks in the manifest table', (_, table, development) => {
  expect(each(read(START + table + block('a', '1')), 'development')).toEqual({ a: development });
});

test.each([
  ['git = "https://code.example/a#ab"', 'git'],
  ['url = "https://files.example/a.zip"', 'url'],
  ['editable = "../a"', 'path'],
  ['path = "a-1-py3-none-any.whl"', 'path'],
])('%s is not looked up', (source, kind) => {
  expect(read(START + local('a', source) + app('{ name = "a" }')).unchecked[0]).toMatchObject({ name: 'a', kind });
});

test.each([
  ['1.0', 'a-2.0.tar.gz', 'a@2.0'],
  ['1.0', 'b-1.0-py3-none-any.whl', 'b@1.0'],
  ['1.0b0', 'A-1.0.0-Beta.zip', 'a@1.0b0'],
  ['2021.1', 'a-2021.01.tar.gz', 'a@2021.1'],
])('a %s with the file %s is %s', (version, file, installed) => {
  const { components } = read(START + block('a', version, '', file) + app('{ name = "a" }'));
  expect(components.map(({ purl }) => purl)).toEqual([`pkg:pypi/${installed}`]);
});

test('a lock with no packages names what the manifest asks for', () => {
  expect(read(START, '[project]\ndependencies = ["a>=1"]').unchecked).toMatchObject([{ name: 'a' }]);
});

test.each([
  ['a lost package', START + app('{ name = "web" }'), 'web is named here'],
  ['a lost fork', START + app('{ name = "b", version = "2" }') + block('b', '1'), 'b is named here'],
  ['a lost member', `${START}[manifest]\nmembers = ["app", "lib"]\n${app('')}`, 'lib is named here'],
  ['a lost project', START + block('a', '1'), 'the project itself has no entry'],
  ['a cut in the project', START + block('a', '1') + local('z', 'virtual = "."'), 'cut short'],
  [
    'a cut in the last package',
    START + app('{ name = "b" }, { name = "c" }') + block('b', '1') + local('c', 'registry = "x"'),
    'cut short',
  ],
  ['a later format', START.replace('1', '2'), 'version must be 1'],
])('%s is a fault', (_, lock, cause) => expect(() => read(lock)).toThrow(cause));
