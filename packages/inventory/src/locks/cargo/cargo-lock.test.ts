import { expect, test } from 'vitest';
import { readInventory } from '../../read.ts';

const read = (text, files = {}, path = 'Cargo.lock') =>
  readInventory(Buffer.from(text), path, {
    read: (other) => files[other] && Buffer.from(files[other]),
    find: ([glob]) => Object.keys(files).filter((other) => other.startsWith(glob.split('*')[0])),
  });

const INDEX = 'registry+https://registry.example/crates.io-index';
const GIT = 'git+https://code.example/a?branch=main';
const crate = (name, source, needs = [], version = '1.0.0') =>
  `[[package]]\nname = "${name}"\nversion = "${version}"\n${source && `source = "${source}"`}\ndependencies = ${JSON.stringify(needs)}\n`;

test.each([
  ['1', '', `a 1.0.0 (${INDEX})`, `[metadata]\n"checksum a 1.0.0 (${INDEX})" = "00"`],
  ['2', '', 'a', ''],
  ['3', 'version = 3', 'a', ''],
  ['4', 'version = 4', 'a 1.0.0', ''],
])('version %s is known by its content', (_, start, reference, end) => {
  const text = `${start}\n${crate('a', INDEX, ['b'])}${crate('app', '', [reference])}${crate('b', INDEX)}${end}`;
  expect(read(text, {}, 'crates.txt')).toMatchObject({
    components: [
      { purl: 'pkg:cargo/a@1.0.0', line: 2, direct: true, development: undefined },
      { purl: 'pkg:cargo/b@1.0.0', line: 12, direct: false, path: ['a@1.0.0', 'b@1.0.0'] },
    ],
    unchecked: [{ name: 'app', kind: 'own' }],
    projects: [{ name: 'app', version: '1.0.0' }],
  });
});

test('the oldest files keep the project in [root]', () =>
  expect(read(crate('app', '', ['a']).replace('[[package]]', '[root]') + crate('a', INDEX)).components).toMatchObject([
    { name: 'a', direct: true },
  ]));

test.each([
  ['sparse+https://registry.example/crates.io-index/', undefined],
  ['registry+https://registry.example/team-index', undefined],
  ['sparse+https://registry.example/team/', undefined],
  [`${GIT}#0a1b`, 'git'],
])('a crate from %s is left unchecked as %s', (source, kind) =>
  expect(read(crate('a', source) + crate('app', '', ['a'])).unchecked.find(({ name }) => name === 'a')?.kind).toBe(
    kind,
  ),
);

test('crates of one name are told apart by version and source', () => {
  const app = crate('app', '', [`a 1.0.0 (${GIT})`, 'a 2.0.0']);
  const text = app + crate('a', `${GIT}#0a1b`) + crate('a', INDEX) + crate('a', INDEX, [`a 1.0.0 (${INDEX})`], '2.0.0');
  expect(read(text).components.map(({ path }) => path)).toEqual([['a@2.0.0', 'a@1.0.0'], ['a@2.0.0']]);
});

test('patched, replaced and unused crates are named, and not looked up', () => {
  const { components, unchecked } = read(
    [
      crate('app', '', ['a', `b 1.0.0 (${INDEX})`]),
      crate('a', INDEX, ['patched']),
      crate('patched', ''),
      `${crate('b', INDEX)}replace = "b 1.0.0 (${GIT})"\n`,
      crate('b', GIT),
      crate('spare', INDEX).replace('package', 'patch.unused'),
    ].join(''),
  );
  expect(components).toMatchObject([{ name: 'a' }]);
  expect(unchecked.map(({ name, kind }) => `${name} ${kind}`).join()).toBe(
    'app own,patched path,b own,b git,spare own',
  );
});

const CRATES = ['built', 'inherited', 'renamed', 'shared', 'tested', 'unix'];
const LOCK = [
  crate('app', '', ['built', 'core', 'shared', 'tested', 'unix']),
  crate('core', '', ['inherited', 'renamed', 'shared']),
  ...CRATES.map((name) => crate(name, INDEX)),
].join('');
const MANIFESTS = {
  'Cargo.toml': `workspace = { members = ["apps/*"], dependencies = { i = { package = "inherited" } } }`,
  'apps/app/Cargo.toml': `package.name = "app"
    dependencies.core.path = "../../core"
    build-dependencies.built = "1"
    dev-dependencies = { tested = "1", shared = "1", built = "1" }
    target.'cfg(unix)'.dev-dependencies.unix = "1"`,
  'core/Cargo.toml': `package.name = "core"
    dependencies.shared = "1"
    dev-dependencies = { i = { workspace = true }, r = { package = "renamed" } }`,
};

test.each([
  ['every manifest', {}, 'inherited,renamed,tested,unix', ['.', 'apps/app', 'core']],
  ['a damaged member', { 'core/Cargo.toml': '[' }, 'tested,unix', ['.', 'apps/app']],
  ['no root', { 'Cargo.toml': undefined }, '', ['.']],
])('with %s, the crates that are surely for development are marked', (_, changes, marked, folders) => {
  const inventory = read(LOCK, { ...MANIFESTS, ...changes });
  expect(inventory.components.map(({ name }) => name)).toEqual(CRATES);
  expect(inventory.components.flatMap(({ name, development }) => (development ? name : [])).join()).toBe(marked);
  expect(inventory.folders).toEqual(folders);
});

test('a crate that only the manifest has is named', () =>
  expect(
    read(crate('app', ''), { 'Cargo.toml': 'package.name = "app"\ndependencies.a = "1"' }).unchecked,
  ).toMatchObject([{ name: 'app' }, { name: 'a', kind: 'no_version' }]));

test.each([
  ['version must be', `version = 5\n${crate('app', '')}`, 1],
  ['own package', 'version = 4', 1],
  ['depends on a,', crate('app', '', ['a']), 1],
  ['twice', crate('app', '') + crate('app', ''), 6],
  ['no source', `${crate('app', '', ['a'])}${crate('a', '')}checksum = "00"`, 6],
  ['version is missing', `${crate('app', '')}[[package]]\nname = "a"`, 6],
])('a damaged file is refused: %s', (cause, text, line) =>
  expect(() => read(text)).toThrow(expect.objectContaining({ message: expect.stringContaining(cause), line })),
);

test('a crate without a parent is checked with a warning, unless Cargo.toml shows that the file is cut short', () => {
  expect(read(crate('a', INDEX))).toMatchObject({ components: [{ name: 'a' }], unchecked: [{ kind: 'unread' }] });
  expect(() => read(crate('a', INDEX), { 'Cargo.toml': '[package]\nname = "app"' })).toThrow('cut short');
});
