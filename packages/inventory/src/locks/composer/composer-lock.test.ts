import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { readInventory } from '../../read.ts';

const read = (lock, manifest?, path = 'composer.lock') =>
  readInventory(Buffer.from(JSON.stringify(lock, null, 2)), path, {
    read: () => manifest && Buffer.from(manifest),
    find: () => [],
  });

const MANIFEST = JSON.stringify({
  name: 'shop/app',
  description: 'Not hashed',
  require: { php: '^8', 'Shop/Part': '^1' },
  'require-dev': { 'shop/tester': '^1' },
  replace: { 'shop/polyfill': '*' },
  conflict: {},
  extra: { title: 'café' },
});
const AS_PHP_HASHES_IT = String.raw`{"conflict":[],"extra":{"title":"caf\u00e9"},"name":"shop\/app","replace":{"shop\/polyfill":"*"},"require":{"php":"^8","Shop\/Part":"^1"},"require-dev":{"shop\/tester":"^1"}}`;

const whole = {
  name: 'shop/whole',
  version: 'v1.2.0',
  require: { 'ext-json': '*', 'shop/log-implementation': '1', 'shop/polyfill': '1' },
  replace: { 'shop/part': 'self.version' },
};
const logger = { name: 'shop/logger', version: '2.0.0', require: [], provide: { 'shop/log-implementation': '1' } };
const LOCK = {
  'content-hash': createHash('md5').update(AS_PHP_HASHES_IT).digest('hex'),
  packages: [logger, whole],
  'packages-dev': [{ name: 'shop/tester', version: '1.0.0', require: { 'shop/logger': '2' } }],
};

test.each(['composer.lock', 'php.json'])('%s is placed through what packages replace and provide', (path) =>
  expect(read(LOCK, MANIFEST, path)).toMatchObject({
    components: [
      {
        name: 'shop/logger',
        line: 4,
        direct: false,
        development: false,
        path: ['shop/whole@v1.2.0', 'shop/logger@2.0.0'],
      },
      { purl: 'pkg:composer/shop/whole@v1.2.0', direct: true, development: false },
      { name: 'shop/tester', direct: true, development: true },
    ],
    unchecked: [],
    projects: [{ name: 'shop/app' }],
  }),
);

test.each([undefined, '{', '{"require": {"shop/new": "1"}}'])('the manifest %j costs no package', (manifest) =>
  expect(read(LOCK, manifest)).toMatchObject({
    components: [{ development: false }, { development: false }, { development: true }],
    unchecked: [{ name: 'shop/polyfill', kind: 'no_version' }],
  }),
);

test.each([
  [{ version: 'dev-main' }, 'git', ['.']],
  [{ version: '2.x-dev' }, 'git', ['.']],
  [{ version: '1.0.0', dist: { type: 'path', url: './parts/a' } }, 'path', ['.', 'parts/a']],
])('%j is not looked up', (fields, kind, folders) =>
  expect(read({ packages: [{ name: 'shop/a', ...fields }], 'packages-dev': null })).toMatchObject({
    components: [],
    unchecked: [{ name: 'shop/a', kind }],
    folders,
  }),
);

test.each([
  ['packages is missing', { packages: undefined }, 1],
  ['version is missing', { packages: [{ name: 'shop/a' }] }, 4],
  ['shop/log-implementation is required', { packages: [whole] }, 4],
  ['shop/part is required', { packages: [logger] }, 3],
])('a damaged file is refused: %s', (cause, changes, line) =>
  expect(() => read({ ...LOCK, ...changes }, MANIFEST)).toThrow(
    expect.objectContaining({ message: expect.stringContaining(cause), line }),
  ),
);
