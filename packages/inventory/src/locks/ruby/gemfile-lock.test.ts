import { expect, test } from 'vitest';
import { readInventory } from '../../read.ts';

const read = (text, path = 'Gemfile.lock', files = {}) =>
  readInventory(Buffer.from(text), path, {
    read: (other) => files[other] && Buffer.from(files[other]),
    find: () => [],
  });

const LOCK = `GIT
  remote: https://code.example/fork.git
  revision: 0a1b
  specs:
    fork (1.0)

PATH
  remote: .
  specs:
    shop (0.1.0)
      parser (~> 1.0, >= 1.0.1)

PATH
  remote: engines/cart
  specs:
    cart (0.1.0)

PLUGIN SOURCE
  remote: bucket
  type: store
  specs:
    stored (1.0)

GEM
  remote: https://registry.example/
  remote: https://mirror.example/
  specs:
    checker (2.0.0.rc1)
      bundler (>= 1.0)
      differ
      parser
    differ (3.0)
    parser (1.2.0-arm64-darwin)
    parser (1.2.0-x86_64-linux)

PLATFORMS
  arm64-darwin
  x86_64-linux

DEPENDENCIES
  cart!
  checker (= 2.0.0.rc1)
  fork!
  shop!
  stored!
  zones

CHECKSUMS
  checker (2.0.0.rc1) sha256=00
  fork (1.0)

RUBY VERSION
   ruby 3.3.0p0

BUNDLED WITH
   2.6.0
`;

test.each([
  ['Gemfile.lock', 'Gemfile', true],
  ['gems.locked', 'gems.rb', true],
  ['gemfiles/old.gemfile.lock', 'old.gemfile', true],
  ['gems.txt', 'Gemfile', undefined],
])('%s is read, with the groups of %s if that is its own', (path, gemfile, development) =>
  expect(read(LOCK, path, { [gemfile]: 'gemspec\ngem "checker", group: :test' })).toMatchObject({
    components: [
      { purl: 'pkg:gem/checker@2.0.0.rc1', line: 28, direct: true, development },
      { purl: 'pkg:gem/differ@3.0', direct: false, development, path: ['checker@2.0.0.rc1', 'differ@3.0'] },
      { purl: 'pkg:gem/parser@1.2.0', line: 33, direct: true, development: false },
    ],
    unchecked: [
      { name: 'fork', kind: 'git' },
      { name: 'shop', kind: 'own' },
      { name: 'cart', kind: 'path' },
      { name: 'stored', kind: 'url' },
      { name: 'zones', kind: 'unpinned' },
    ],
    projects: [{ name: 'shop', version: '0.1.0' }],
  }),
);

test.each([
  ['ends with its dependencies', LOCK.slice(0, LOCK.indexOf('CHECKSUMS'))],
  ['has a section of a later Bundler', `${LOCK}\nSIGNED BY\n  a key`],
  ['has trailing spaces', LOCK.replaceAll('\n', ' \n')],
])('a file that %s is the same', (_, text) => expect(read(text)).toEqual(read(LOCK)));

test('a project may have no gems', () =>
  expect(read('GEM\n  specs:\n\nPLATFORMS\n  ruby\n\nDEPENDENCIES\n').components).toEqual([]));

test.each([
  ['no PLATFORMS', LOCK.slice(0, LOCK.indexOf('    differ (')), 31],
  ['must have one line', LOCK.replace('   2.6.0', ''), 55],
  ['depends on differ', LOCK.replace('    differ (3.0)\n', ''), 30],
  ['has a checksum', LOCK.replace('    fork (1.0)\n', ''), 42],
  ['no "specs:"', LOCK.replace('  specs:\n', ''), 1],
  ['does not write', LOCK.replace('differ (3.0)', 'differ'), 32],
  ['does not write', LOCK.replace('    differ (3.0)', '      differ (3.0)'), 32],
  ['does not write', LOCK.replace('    differ (3.0)', 'OOPS\n$&'), 32],
])('a damaged file is refused: %s', (cause, text, line) =>
  expect(() => read(text)).toThrow(expect.objectContaining({ message: expect.stringContaining(cause), line })),
);
