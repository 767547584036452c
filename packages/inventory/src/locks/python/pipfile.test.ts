import { expect, test } from 'vitest';
import { readInventory } from '../../read.ts';

const read = (text, manifest, path = 'Pipfile.lock') =>
  readInventory(Buffer.from(text), path, { read: () => manifest && Buffer.from(manifest), find: () => [] });
const each = ({ components }, field) => Object.fromEntries(components.map((one) => [one.name, one[field]]));

const lockOf = (categories) =>
  JSON.stringify({ _meta: { 'pipfile-spec': 6 }, default: {}, develop: {}, ...categories }, null, 2);
const PIN = { version: '==1.0' };

test('every category is read, and only develop is for development', () => {
  const lock = lockOf({ default: { 'a-b': PIN, both: PIN }, develop: { both: PIN, lint: PIN }, worker: { c: PIN } });
  const inventory = read(lock, '[packages]\nA_b = "*"\n[dev-packages]\nlint = "*"\n[worker]\nc = "*"', 'unusual');
  expect(each(inventory, 'development')).toEqual({ 'a-b': false, both: false, lint: true, c: undefined });
  expect(each(inventory, 'direct')).toEqual({ 'a-b': true, both: false, lint: true, c: true });
  expect(inventory.components[0]).toMatchObject({ version: '1.0', line: 6 });
  expect(each(read(lock, '[packages'), 'direct').c).toBeUndefined();
});

test.each([
  [{ git: 'https://code.example/a', ...PIN }, 'git'],
  [{ path: '.', editable: true }, 'own'],
  [{ path: './a' }, 'path'],
  [{ file: 'https://files.example/a.zip' }, 'url'],
  [{ version: '*' }, 'unpinned'],
  [{ hashes: [] }, 'no_version'],
])('%j is not looked up at a version', (a, kind) => {
  expect(read(lockOf({ default: { a } }))).toMatchObject({ components: [], unchecked: [{ kind }] });
});

test.each([
  [{ default: undefined }, 'default is missing'],
  [{ _meta: { 'pipfile-spec': 7 } }, 'is not supported'],
  [{ default: { a: { version: '==' } } }, 'cannot be read'],
])('%j is a fault', (categories, cause) => expect(() => read(lockOf(categories))).toThrow(cause));
