// One project, as each package manager locks it.
import { describe, expect, test } from 'vitest';
import { readInventory } from '../../read.ts';

const ROOT = {
  name: 'shop',
  workspaces: ['libs/*'],
  dependencies: { a: '^1.0.0', nick: 'npm:@s/real@^2.0.0', fork: 'git+https://code.example/fork.git' },
  devDependencies: { tool: '^3.0.0' },
};
const CART = { name: 'cart', version: '1.0.0', dependencies: { b: '^2.0.0' } };
const MANIFESTS = { 'package.json': JSON.stringify(ROOT), 'libs/cart/package.json': JSON.stringify(CART) };
const FORK = 'git+https://code.example/fork.git#0123abc';

const npm = (lock) => JSON.stringify(lock, null, 2);
const NPM_3 = npm({
  lockfileVersion: 3,
  packages: {
    '': ROOT,
    'libs/cart': CART,
    'libs/cart/node_modules/b': { version: '2.0.0' },
    'node_modules/a': { version: '1.0.0', dependencies: { b: '^1.0.0' } },
    'node_modules/b': { version: '1.0.0' },
    'node_modules/cart': { link: true, resolved: 'libs/cart' },
    'node_modules/fork': { version: '1.0.0', resolved: FORK },
    'node_modules/nick': { name: '@s/real', version: '2.0.0' },
    'node_modules/tool': { version: '3.0.0', dev: true, dependencies: { b: '^1.0.0' } },
  },
});
const NPM_1 = npm({
  name: 'shop',
  lockfileVersion: 1,
  dependencies: {
    a: { version: '1.0.0', requires: { b: '^1.0.0' } },
    b: { version: '1.0.0' },
    cart: { version: 'file:libs/cart', requires: { b: '^2.0.0' }, dependencies: { b: { version: '2.0.0' } } },
    fork: { version: FORK },
    nick: { version: 'npm:@s/real@2.0.0' },
    tool: { version: '3.0.0', dev: true, requires: { b: '^1.0.0' } },
  },
});

const classicBlock = (heading, name, version, rest = '') => `
${heading}:
  version "${version}"
  resolved "https://registry.example/${name}/-/${name.split('/').at(-1)}-${version}.tgz#0123abc"
${rest}`;
const NEEDS_B = '  dependencies:\n    b "^1.0.0"\n';
const CLASSIC = [
  '# yarn lockfile v1\n',
  classicBlock('a@^1.0.0', 'a', '1.0.0', NEEDS_B),
  classicBlock('b@^1.0.0, "b@>= 1 < 2"', 'b', '1.0.0'),
  classicBlock('b@^2.0.0', 'b', '2.0.0'),
  `\n"fork@git+https://code.example/fork.git":\n  version "1.0.0"\n  resolved "${FORK}"\n`,
  classicBlock('"nick@npm:@s/real@^2.0.0"', '@s/real', '2.0.0'),
  classicBlock('tool@^3.0.0', 'tool', '3.0.0', NEEDS_B),
].join('');

const berryBlock = (heading, resolution, dependencies = {}) => `
"${heading}":
  version: 1.0.0
  resolution: "${resolution}"
  dependencies: ${JSON.stringify(dependencies)}
  checksum: 0123abc
  linkType: hard
`;
const BERRY = [
  '__metadata:\n  version: 8\n  cacheKey: 10\n',
  berryBlock('a@npm:^1.0.0', 'a@npm:1.0.0', { b: 'npm:^1.0.0' }),
  berryBlock('b@npm:^1.0.0', 'b@npm:1.0.0'),
  berryBlock('b@npm:^2.0.0', 'b@npm:2.0.0'),
  berryBlock('cart@workspace:libs/cart', 'cart@workspace:libs/cart', CART.dependencies),
  berryBlock(`fork@${ROOT.dependencies.fork}`, 'fork@https://code.example/fork.git#commit=0123abc'),
  berryBlock('nick@npm:@s/real@^2.0.0', '@s/real@npm:2.0.0'),
  berryBlock('shop@workspace:.', 'shop@workspace:.', { ...ROOT.dependencies, ...ROOT.devDependencies }),
  berryBlock('tool@npm:^3.0.0', 'tool@npm:3.0.0', { b: 'npm:^1.0.0' }),
  berryBlock(
    'tool@patch:tool@^3.0.0#~builtin<compat/tool>',
    'tool@patch:tool@npm%3A3.0.0#~builtin<compat/tool>::hash=1',
  ),
].join('');

const PNPM_9 = `lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      a: {specifier: 'catalog:', version: 1.0.0(patch_hash=abc)(b@1.0.0)}
      cart: {specifier: 'workspace:*', version: 'link:libs/cart'}
      fork: {specifier: x, version: '${FORK}'}
      nick: {specifier: x, version: '@s/real@2.0.0'}
    devDependencies:
      tool: {specifier: ^3.0.0, version: 3.0.0}
  libs/cart:
    dependencies:
      b: {specifier: ^2.0.0, version: 2.0.0}
packages:
  '@s/real@2.0.0':
    resolution: {integrity: x}
  a@1.0.0:
    resolution: {integrity: x}
  b@1.0.0:
    resolution: {integrity: x}
  b@2.0.0:
    resolution: {integrity: x}
  fork@${FORK}:
    resolution: {type: git}
  tool@3.0.0:
    resolution: {integrity: x}
snapshots:
  '@s/real@2.0.0': {}
  a@1.0.0(patch_hash=abc)(b@1.0.0):
    dependencies: {b: 1.0.0}
  b@1.0.0: {}
  b@2.0.0: {}
  fork@${FORK}: {}
  tool@3.0.0:
    dependencies: {b: 1.0.0}
`;
const olderPnpm = (version, at, peers, wanted) => `lockfileVersion: ${version}
importers:
  .:
    dependencies:
      a: ${wanted(`1.0.0${peers}`)}
      fork: ${wanted('code.example/fork/0123abc')}
      nick: ${wanted(`/@s/real${at}2.0.0`)}
    devDependencies:
      tool: ${wanted('3.0.0')}
  libs/cart:
    dependencies:
      b: ${wanted('mirror.example/b/2.0.0')}
packages:
  /@s/real${at}2.0.0:
    resolution: {integrity: x}
  /a${at}1.0.0${peers}:
    resolution: {integrity: x}
    dependencies: {b: 1.0.0}
  /b${at}1.0.0:
    resolution: {integrity: x}
  /tool${at}3.0.0:
    resolution: {integrity: x}
    dependencies: {b: 1.0.0}
  code.example/fork/0123abc:
    resolution: {type: git}
    name: fork
  mirror.example/b/2.0.0: {resolution: {integrity: x}, name: b, version: 2.0.0}
`;
const PNPM_6 = olderPnpm("'6.0'", '@', '(@s/real@2.0.0)', (version) => `{specifier: x, version: '${version}'}`);
const PNPM_5 = olderPnpm('5.4', '/', '_@s+real@2.0.0', (version) => version);

const BUN = `{
  "lockfileVersion": 1,
  "workspaces": { "": ${JSON.stringify(ROOT)}, "libs/cart": ${JSON.stringify(CART)}, },
  "packages": {
    "a": ["a@1.0.0", "", { "dependencies": { "b": "^1.0.0" } }, "x"],
    "b": ["b@1.0.0", "https://registry.example/b/-/b-1.0.0.tgz", {}, "x"],
    "cart": ["cart@workspace:libs/cart"],
    "fork": ["fork@${FORK}", {}, "x"],
    "nick": ["@s/real@2.0.0", "", {}, "x"],
    "tool": ["tool@3.0.0", "", { "dependencies": { "b": "^1.0.0" }, "peerDependencies": { "absent": "*" } }, "x"],
    "tool/cart": ["cart@workspace:libs/cart"],
    "cart/b": ["b@2.0.0", "", {}, "x"],
  }
}`;

const read = (text, path, files = MANIFESTS) =>
  readInventory(Buffer.from(text), path, {
    read: (other) => files[other] && Buffer.from(files[other]),
    find: (globs) => (globs.includes('libs/*/package.json') ? Object.keys(files).slice(1) : []),
  });
const purls = ({ components }) => components.map(({ purl }) => purl).sort();
const named = ({ components }, name) => components.find((component) => component.name === name);

function faultOf(...file) {
  try {
    read(...file);
  } catch ({ line, message }) {
    return `${line}: ${message}`;
  }
}

describe.each([
  ['npm 3', 'package-lock.json', NPM_3, '"node_modules/tool"'],
  ['npm 1', 'package-lock.json', NPM_1, '"tool"'],
  ['classic Yarn', 'yarn.lock', CLASSIC, 'tool@'],
  ['Berry', 'yarn.lock', BERRY, '"tool@npm'],
  ['pnpm 9', 'pnpm-lock.yaml', PNPM_9, 'tool@'],
  ['pnpm 6', 'pnpm-lock.yaml', PNPM_6, '/tool'],
  ['pnpm 5', 'pnpm-lock.yaml', PNPM_5, '/tool'],
  ['Bun', 'bun.lock', BUN, '"tool"'],
])('%s', (_, path, text, toolKey) => {
  const inventory = read(text, path);

  test('places each package under its real name', () => {
    const placed = inventory.components.map(({ path, direct, development }) => [path.join(' '), direct, development]);
    expect(placed.sort()).toEqual([
      ['@s/real@2.0.0', true, false],
      ['a@1.0.0 b@1.0.0', false, false],
      ['a@1.0.0', true, false],
      ['b@2.0.0', true, false],
      ['tool@3.0.0', true, true],
    ]);
    expect(named(inventory, 'tool').line).toBe(
      text.split('\n').findIndex((line) => line.trim().startsWith(toolKey)) + 1,
    );
  });

  test('names the workspace and the fork, and does not look them up', () => {
    expect(inventory.unchecked.map(({ name, kind }) => `${name} ${kind}`).sort()).toEqual(['cart own', 'fork git']);
    expect(inventory.folders).toEqual(['.', 'libs/cart']);
    expect(inventory.projects).toContainEqual(expect.objectContaining({ name: 'shop' }));
  });

  test('is known by its content', () => expect(read(text, 'saved.txt')).toEqual(inventory));

  test.each([
    ['missing', {}],
    ['unparsable', { 'package.json': '{' }],
    ['stale', { 'package.json': '{"dependencies": {"a": "^7.0.0", "new": "1"}}' }],
  ])('gives the same packages when the manifest is %s', (_, files) =>
    expect(purls(read(text, path, files))).toEqual(purls(inventory)),
  );

  test('cut at any line, is refused or names what it lacks', () => {
    const lines = text.trimEnd().split('\n');
    const silent = lines.filter((_, count) => {
      const cut = lines.slice(0, count).join('\n');
      if (/^\d+:/.test(faultOf(cut, path))) return false;
      const { components, unchecked } = read(cut, path);
      return components.length < 5 && !unchecked.some(({ kind }) => kind === 'no_version');
    });
    expect(silent).toEqual([]);
  });
});

test.each([
  ['package-lock.json', '{"lockfileVersion":3}', '1: packages is missing'],
  ['package-lock.json', '{"name":"shop"}', '1: lockfileVersion is missing'],
  ['package-lock.json', '{"lockfileVersion":5,"modules":{}}', '1: packages is missing'],
  ['package-lock.json', '{"packages":{\n"node_modules/a":{"version":1}}}', '2: "node_modules/a" must be'],
  ['package-lock.json', `{"packages":{"${'node_modules/a/'.repeat(200)}":{}}}`, '1: it is nested deeper'],
  ['yarn.lock', CLASSIC.replace('v1', 'v2'), '1: its format version'],
  [
    'yarn.lock',
    CLASSIC.replace('b@^1.0.0, ', '').replace(/b@>.*"/, 'c@1"'),
    '3: it has no entry for the dependency "b"',
  ],
  ['yarn.lock', CLASSIC.replace('  version "1.0.0"\n', ''), '3: "a@^1.0.0" has no version'],
  ['yarn.lock', CLASSIC.replace('b@^2.0.0:\n', ''), '13: a field is repeated'],
  ['yarn.lock', CLASSIC.replace('\n\n', '\nstray words\n'), '2: it is not a line'],
  ['yarn.lock', CLASSIC.replace('"1.0.0"', '"1.0'), '4: a quote is not closed'],
  ['yarn.lock', BERRY.replace('version: 8', 'version: 99'), '2: __metadata.version is not a known'],
  ['yarn.lock', BERRY.replace(berryBlock('b@npm:^1.0.0', 'b@npm:1.0.0'), ''), '5: it has no entry'],
  ['pnpm-lock.yaml', PNPM_9.replace('9.0', '10.0'), '1: lockfileVersion is not a known'],
  [
    'pnpm-lock.yaml',
    PNPM_9.replace('  b@2.0.0:\n    resolution: {integrity: x}\n', ''),
    '"b@2.0.0" is not in packages',
  ],
  ['pnpm-lock.yaml', 'lockfileVersion: 5.4\nspecifiers:\n  a: ^1.0.0', '3: it has no entry'],
  ['bun.lock', BUN.replace(': 1,', ': 9,'), 'lockfileVersion must be'],
  ['bun.lock', BUN.replace(/ +"b": \[.*\n/, ''), '5: it has no entry'],
  ['bun.lock', BUN.replace('"a@1.0.0"', '1'), '5: "a" has no name and version'],
])('damaged %s %# is refused', (path, text, fault) => expect(faultOf(text, path)).toContain(fault));

test.each([
  ['package-lock.json', '{"lockfileVersion":4,"packages":{"":{}}}'],
  ['package-lock.json', '{"name":"shop","lockfileVersion":1}'],
  ['npm-shrinkwrap.json', '{"name":"shop","version":"1.0.0"}'],
  ['yarn.lock', '# yarn lockfile v1\n'],
  ['pnpm-lock.yaml', "lockfileVersion: '9.0'\nimporters:\n  .: {}"],
  ['bun.lock', '{"lockfileVersion":2,"workspaces":{"":{}}}'],
])('%s may list nothing: %s', (path, text) =>
  expect(read(text, path, {})).toMatchObject({ components: [], unchecked: [] }),
);

const OTHER = 'https://registry.example/a/-/a-1.0.1.tgz';
test.each([
  ['npm', npm({ packages: { 'node_modules/b': { version: '1.0.0', resolved: OTHER } } })],
  ['a shrinkwrap', npm({ dependencies: { a: { version: '1.0.0', resolved: OTHER } } })],
  ['classic Yarn', `"a@^1.0.0":\n  "resolved" "${OTHER}"\n  "version" "1.0.0"`],
  ['Berry', BERRY.replace('"a@npm:1.0.0"', `"a@npm:1.0.0::__archiveUrl=${encodeURIComponent(OTHER)}"`)],
  ['pnpm', PNPM_9.replace('a@1.0.0:\n    resolution: {', `$&tarball: '${OTHER}', `)],
  ['Bun', BUN.replace('"a@1.0.0", ""', `"a@1.0.0", "${OTHER}"`)],
])('in %s, the address wins over the claim', (_, text) => expect(named(read(text), 'a').version).toBe('1.0.1'));

test('npm names a required dependency that has no entry, and a link that leaves the project', () => {
  const packages = {
    '../near': { version: '1.0.0' },
    'node_modules/near': { link: true, resolved: '../near' },
    'node_modules/bare': {},
    'node_modules/a': {
      version: '1.0.0',
      dependencies: { lost: '1', bundled: '1', optional: '1' },
      bundleDependencies: ['bundled'],
      optionalDependencies: { optional: '1' },
      peerDependencies: { peer: '1' },
    },
  };
  expect(read(npm({ lockfileVersion: 3, packages }), '', {}).unchecked).toMatchObject([
    { name: 'near', kind: 'path' },
    { name: 'bare', reason: 'it has no version' },
    { name: 'lost', reason: 'the lock file has no entry for it' },
  ]);
});

test.each([
  ['a range of its own', BERRY.replace('"b@npm:^1.0.0"', '"b@npm:1.0.0"'), 'b@1.0.0'],
  ['a patch', BERRY.replace('"b@npm:^1.0.0"', '"b@npm:1.0.0, b@patch:b@npm%3A1.0.0#b.patch::locator=shop"'), 'b@1.0.0'],
  ['a range that others ask for', BERRY.replace(berryBlock('b@npm:^1.0.0', 'b@npm:1.0.0'), ''), undefined],
])('Berry follows a resolution to %s', (_, text, last) => {
  const files = { ...MANIFESTS, 'package.json': JSON.stringify({ ...ROOT, resolutions: { 'a/b@^1.0.0': 'x' } }) };
  const { components, unchecked } = read(text, 'yarn.lock', files);
  expect(components.find(({ direct }) => !direct)?.path).toEqual(last && ['a@1.0.0', last]);
  expect(unchecked).toHaveLength(2);
});

test('a password in a key stays out of the inventory', () => {
  const address = OTHER.replace('//', '//user:hunter2@');
  const inventory = read(`"a@${address}":\n  version "1.0.1"\n  resolved "${address}"`);
  expect(purls(inventory)).toEqual(['pkg:npm/a@1.0.1']);
  expect(JSON.stringify(inventory)).not.toContain('hunter2');
});

test('classic Yarn lets a workspace answer a dependency', () =>
  expect(read(CLASSIC.replace('b "^1.0.0"', '$&\n    cart "^1.0.0"'), 'yarn.lock').components).toHaveLength(5));

test.each([
  ['no manifest says so', BERRY, {}],
  ["a workspace's manifest is missing", CLASSIC, { 'package.json': MANIFESTS['package.json'] }],
  [
    'an entry that nothing asks for needs it',
    BERRY + berryBlock('x@npm:1', 'x@npm:1.0.0', { tool: '^3.0.0' }),
    MANIFESTS,
  ],
])('Yarn does not call a package development when %s', (_, text, files) =>
  expect(named(read(text, 'yarn.lock', files), 'tool').development).not.toBe(true),
);

test("pnpm's own document is read with the project's, and is not enough alone", () => {
  const first = `---
lockfileVersion: '9.0'
importers: {.: {packageManagerDependencies: {pnpm: {specifier: 11.0.0, version: 11.0.0}}}}
packages: {pnpm@11.0.0: {resolution: {integrity: x}}}
snapshots: {pnpm@11.0.0: {}}
`;
  expect(purls(read(`${first}---\n${PNPM_9}`))).toEqual([...purls(read(PNPM_9)), 'pkg:npm/pnpm@11.0.0'].sort());
  expect(faultOf(first)).toContain("5: the project's document is missing");
});
