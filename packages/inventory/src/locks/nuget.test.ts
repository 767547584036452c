import { expect, test } from 'vitest';
import { readInventory } from '../read.ts';

const read = (lock, path = 'packages.lock.json') => readInventory(Buffer.from(JSON.stringify(lock, null, 2)), path);

const locked = (type, resolved, ...needs) => ({
  type,
  resolved,
  dependencies: Object.fromEntries(needs.map((name) => [name, '1.0.0'])),
});
const SECTIONS = {
  'net8.0': {
    'Shop.Web': locked('Direct', '1.0.0', 'shop.json'),
    'Shop.Json': locked('Transitive', '2.0.0'),
    'Shop.Log': locked('CentralTransitive', '3.0.0'),
    core: locked('Project', undefined, 'Shop.Log'),
  },
  'net8.0/linux-x64': {
    'Shop.Web': locked('Direct', '1.0.0', 'Shop.Json', 'Shop.Native'),
    'Shop.Native': locked('Transitive', '4.0.0'),
  },
  'net9.0': { 'SHOP.WEB': locked('Direct', '1.0.0'), 'Shop.Json': locked('Direct', '2.1.0'), core: locked('Project') },
};
const aliased = Object.entries(SECTIONS).map(([target, dependencies]) => [
  target,
  { framework: 'net8.0', dependencies },
]);

test.each([
  ['packages.lock.json', { version: 1, dependencies: SECTIONS }, 5],
  ['packages.Shop.Web.lock.json', { version: 2, dependencies: SECTIONS }, 5],
  ['dotnet.json', { version: 1, dependencies: SECTIONS }, 5],
  ['aliased.json', { version: 3, ...Object.fromEntries(aliased) }, 6],
])('%s gives each package once, over all its frameworks and runtimes', (path, lock, line) =>
  expect(read(lock, path)).toMatchObject({
    components: [
      { purl: 'pkg:nuget/Shop.Web@1.0.0', line, direct: true, development: undefined },
      { direct: false, path: ['Shop.Web@1.0.0', 'Shop.Json@2.0.0'] },
      { direct: false, path: ['core', 'Shop.Log@3.0.0'] },
      { direct: false, path: ['Shop.Web@1.0.0', 'Shop.Native@4.0.0'] },
      { purl: 'pkg:nuget/Shop.Json@2.1.0', direct: true },
    ],
    unchecked: [{ name: 'core', kind: 'own' }],
  }),
);

const one = (packages) => ({ version: 1, dependencies: { 'net8.0': packages } });

test('a project may have no packages', () => expect(read(one({})).components).toEqual([]));

test('what a referenced project needs is named when it has no entry', () =>
  expect(read(one({ core: locked('Project', undefined, 'Shop.Base') })).unchecked).toMatchObject([
    { name: 'core' },
    { name: 'Shop.Base', kind: 'no_version' },
  ]));

test.each([
  ['version must be', { version: 4 }, 1],
  ['dependencies is missing', { version: 1 }, 1],
  ['no target framework', { version: 1, dependencies: {} }, 3],
  ['no "resolved"', one({ A: locked('Direct') }), 5],
  ['type is missing', one({ A: { resolved: '1.0.0' } }), 5],
  ['B is a dependency', one({ A: locked('Direct', '1.0.0', 'B') }), 5],
])('a damaged file is refused: %s', (cause, lock, line) =>
  expect(() => read(lock)).toThrow(expect.objectContaining({ message: expect.stringContaining(cause), line })),
);
