import { expect, test } from 'vitest';
import { readInventory } from '../../read.ts';

const read = (text, manifest, path = 'pylock.web.toml') =>
  readInventory(Buffer.from(text), path, { read: () => manifest && Buffer.from(manifest), find: () => [] });
const each = ({ components }, field) => Object.fromEntries(components.map((one) => [one.name, one[field]]));

const START = 'lock-version = "1.0"\ncreated-by = "tool"\ndefault-groups = ["base"]\n';
const wheels = (name) => `wheels = [{ url = "https://registry.example/${name}-1-py3-none-any.whl" }]`;
const block = (name, rest = wheels(name)) => `[[packages]]\nname = "${name}"\nversion = "1"\n${rest}\n`;

test.each([
  ['vcs = { type = "git", url = "https://code.example/a" }', 'git'],
  ['directory = { path = "." }', 'own'],
  ['directory = { path = "../a" }', 'path'],
  ['archive = { url = "https://files.example/a.zip" }', 'url'],
  ['wheels = [{ path = "a-1-py3-none-any.whl" }]', 'path'],
])('%s is not looked up', (source, kind) => {
  expect(read(START + block('a', source))).toMatchObject({ components: [], unchecked: [{ kind, line: 4 }] });
});

test.each([
  ['wheels with no version beside them', `[[packages]]\nname = "a"\n${wheels('a')}`],
  ['an archive in a registry', block('a', 'archive = { url = "https://registry.example/packages/a-1.tar.gz" }')],
])('%s name their release', (_, text) => {
  expect(each(read(START + text, undefined, 'unusual'), 'version')).toEqual({ a: '1' });
});

test.each([
  [`'test' in dependency_groups`, true],
  [`('a' in dependency_groups or 'b' in dependency_groups) and (os_name == 'nt' or os_name == 'or')`, true],
  [`'test' in dependency_groups or os_name == 'nt'`, false],
  [`'test' in dependency_groups or 'base' in dependency_groups`, false],
  [`'more' in extras`, false],
  [`'test' not in dependency_groups`, undefined],
  [`os_name == 'nt'`, undefined],
])('%s is for development: %s', (marker, development) => {
  const lock = START + block('a', `marker = "${marker}"\n${wheels('a')}`);
  expect(each(read(lock), 'development')).toEqual({ a: development });
});

test('the manifest gives paths, but cannot tell that only development needs a package', () => {
  const lock = START + block('a', `dependencies = [{ name = "b" }]\n${wheels('a')}`) + block('b') + block('c');
  expect(read(lock, '[project]\ndependencies = ["a"]\n[dependency-groups]\ndev = ["c"]').components).toMatchObject([
    { direct: true, development: false },
    { path: ['a@1', 'b@1'] },
    { direct: true, development: undefined },
  ]);
});

test.each([
  ['no packages', START, 'cut short'],
  ['a cut in the last package', START + block('a') + block('b', ''), 'cut short'],
  ['no closing section from PDM', START.replace('tool', 'pdm') + block('a'), 'cut short'],
  ['a lost package', START + block('a', `dependencies = [{ name = "b" }]\n${wheels('a')}`), 'b is named here'],
  ['a later format', START.replace('1.0', '2.0') + block('a'), 'is not supported'],
])('%s is a fault', (_, lock, cause) => expect(() => read(lock, '[project]\nname = "app"')).toThrow(cause));
