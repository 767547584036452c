import { expect, test } from 'vitest';
import { readInventory } from '../../read.ts';

const read = (text, manifest, path = 'pdm.lock') =>
  readInventory(Buffer.from(text), path, { read: () => manifest && Buffer.from(manifest), find: () => [] });
const each = ({ components }, field) => Object.fromEntries(components.map((one) => [one.name, one[field]]));

const START = '[metadata]\nstrategy = ["inherit_metadata"]\nlock_version = "4.5.0"\ncontent_hash = "ab"\n';
const block = (name, group, rest = '') =>
  `[[package]]\nname = "${name}"\nversion = "1"\nsummary = ""\n${group && `groups = ["${group}"]`}\n${rest}\n`;
const MANIFEST = `[project]
name = "app"
dependencies = ["web[speed]"]
optional-dependencies = { tests = ["opt"] }
[tool.pdm]
dev-dependencies = { Qa_Tools = ["lint"] }
resolution = { excludes = ["big"] }`;
const packages = (groups) => [
  block('fast', groups[0]),
  block('lint', groups[1]),
  block('opt', groups[2]),
  block('web', groups[0], 'dependencies = ["old; python_version < \'3\'"]'),
  block('web', groups[0], 'extras = ["speed"]\ndependencies = ["fast>=1", "web==1"]'),
];
const LOCK = START + packages(['default', 'qa-tools', 'tests']).join('');
const OLD_LOCK = `${packages(['', '', '']).join('')}[metadata]\nlock_version = "3.1"\ncontent_hash = "ab"\n`;

test.each([
  ['with groups', LOCK],
  ['from before groups', OLD_LOCK],
])('a lock %s is placed with the manifest', (_, lock) => {
  const inventory = read(lock, MANIFEST, 'unusual');
  expect(each(inventory, 'development')).toEqual({ fast: false, lint: true, opt: false, web: false });
  expect(each(inventory, 'path').fast).toEqual(['web@1', 'fast@1']);
});

test('without the manifest, a group may be an extra', () => {
  expect(each(read(LOCK), 'development')).toEqual({ fast: false, lint: undefined, opt: undefined, web: false });
});

test('an excluded dependency has no entry', () => {
  expect(read(LOCK + block('z', 'default', 'dependencies = ["big"]'), MANIFEST).unchecked).toEqual([]);
});

test.each([
  ['git = "https://code.example/a"', 'git'],
  ['path = "./libs/a"', 'path'],
  ['url = "https://files.example/a.zip"', 'url'],
])('%s is not looked up', (field, kind) => {
  expect(read(START + block('a', 'default', field))).toMatchObject({ components: [], unchecked: [{ kind }] });
});

test.each([
  ['a lost package', LOCK.replace(block('fast', 'default'), ''), 'fast is named here'],
  ['a lost package that has hashes', `${OLD_LOCK}[metadata.files]\n"gone 1" = []`, 'gone is named here'],
  ['a cut in a package', START + block('a', ''), 'no groups'],
  ['no metadata', block('a', ''), 'metadata is missing'],
  ['a later format', START.replace('4.5.0', '5.0'), 'is not supported'],
])('%s is a fault', (_, lock, cause) => expect(() => read(lock)).toThrow(cause));
