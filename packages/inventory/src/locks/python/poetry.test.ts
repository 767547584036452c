import { expect, test } from 'vitest';
import { readInventory } from '../../read.ts';

const read = (text, manifest, path = 'poetry.lock') =>
  readInventory(Buffer.from(text), path, { read: () => manifest && Buffer.from(manifest), find: () => [] });
const each = ({ components }, field) => Object.fromEntries(components.map((one) => [one.name, one[field]]));

const block = (name, rest = '') => `[[package]]\nname = "${name}"\nversion = "1.0"\npython-versions = "*"\n${rest}\n\n`;
const END = '[metadata]\nlock-version = "2.0"\ncontent-hash = "ab"\n';
const WEB = block(
  'web',
  `[package.dependencies]
Core_Lib = ">=1"
fast = { version = "*", optional = true }
check = { version = "*", optional = true }
old = { version = "*", markers = "python_version < '3'" }
setuptools = "*"
[package.extras]
speed = ["fast (>=1)"]
test = ["check"]`,
);
const LOCK = block('check') + block('core-lib') + block('fast') + block('more') + WEB + END;
const MANIFEST = `[tool.poetry]
name = "app"
[tool.poetry.dependencies]
python = "^3.9"
web = { version = "*", extras = ["speed"] }
more = { version = "*", optional = true }
[tool.poetry.group.qa.dependencies]
web = { version = "*", extras = ["test"] }`;

test('the manifest tells what is direct and what is for development, extra by extra', () => {
  const inventory = read(LOCK, MANIFEST);
  expect(each(inventory, 'development')).toEqual({
    check: true,
    'core-lib': false,
    fast: false,
    more: false,
    web: false,
  });
  expect(inventory.components[2]).toMatchObject({ line: 13, direct: false, path: ['web@1.0', 'fast@1.0'] });
  expect(inventory).toMatchObject({ projects: [{ name: 'app' }], unchecked: [] });
});

test.each([
  ['missing', undefined],
  ['damaged', '[tool.poetry'],
  ['stale', '[tool.poetry.dev-dependencies]\ncore-lib = "*"'],
  ['dynamic', '[project]\ndynamic = ["dependencies"]\n[dependency-groups]\ndev = ["web"]'],
])('a %s manifest drops nothing and lowers nothing', (_, manifest) => {
  expect(Object.values(each(read(LOCK, manifest), 'development'))).toEqual(Array(5).fill(undefined));
});

test('what only the manifest names is not checked', () => {
  expect(read(LOCK, `${MANIFEST}\nnew = "*"`).unchecked).toMatchObject([{ name: 'new', kind: 'unpinned' }]);
});

test.each([
  ['category = "dev"', true],
  ['category = "main"\noptional = true', false],
  ['groups = ["docs", "lint"]', true],
  ['groups = ["main", "lint"]', false],
])('%j is for development: %s', (field, development) => {
  expect(each(read(block('a', field) + END, undefined, 'unusual'), 'development')).toEqual({ a: development });
});

test.each([
  ['legacy', 'https://registry.example/simple', { components: [{ version: '1.0' }] }],
  ['url', 'https://registry.example/packages/ab/a-2.0.tar.gz', { components: [{ version: '2.0' }] }],
  ['url', 'https://files.example/a.zip', { unchecked: [{ kind: 'url' }] }],
  ['git', 'https://code.example/a', { unchecked: [{ kind: 'git' }] }],
  ['directory', '../a', { unchecked: [{ kind: 'path' }] }],
])('a %s source at %s', (type, url, expected) => {
  expect(read(block('a', `[package.source]\ntype = "${type}"\nurl = "${url}"`) + END)).toMatchObject(expected);
});

test('a tool may depend on the project, which has no entry', () => {
  const lock = block('tool', '[package.dependencies]\napp = "*"') + END;
  expect(read(lock, '[project]\nname = "App"').unchecked).toEqual([]);
  expect(read(lock).unchecked).toMatchObject([{ name: 'app', kind: 'no_version' }]);
});

test('a project may have no dependencies', () => expect(read(`package = []\n${END}`).components).toEqual([]));

test.each([
  ['no closing section', block('a'), 4],
  ['a lost package', WEB + END, 1],
  ['a lost package that has hashes', `${block('a')}${END}[metadata.files]\na = []\nb = []`, 12],
  ['a lost header', block('a', '[package.source]\nurl = "x"') + block('b').replace('[[package]]\n', '') + END, 8],
  ['a lost version', block('a') + block('b').replace('version = "1.0"\n', '') + END, 7],
  ['a later format', block('a') + END.replace('2.0', '3.0'), 1],
])('%s is a fault', (_, lock, line) => expect(() => read(lock, MANIFEST)).toThrow(expect.objectContaining({ line })));
