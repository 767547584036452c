import { expect, test } from 'vitest';
import { chosenFolders, EcosystemList, OSV_FOLDERS } from './ecosystems.ts';

test('without a choice, every folder is imported and all but Ubuntu are fetched', () => {
  expect(chosenFolders(undefined, 'import')).toEqual(OSV_FOLDERS);
  expect(OSV_FOLDERS.filter((folder) => !chosenFolders(undefined, 'fetch').includes(folder))).toEqual(['Ubuntu']);
});

test.each([
  ['ALL', OSV_FOLDERS],
  ['ubuntu', ['Ubuntu', 'Bitnami']],
  [' Rocky Linux , cargo,,PyPI,pypi', ['PyPI', 'crates.io', 'Rocky Linux', 'Bitnami']],
])('the choice %j fetches %j', (text, folders) =>
  expect(chosenFolders(EcosystemList.parse(text), 'fetch')).toEqual(folders),
);

test.each([
  ['npm,mavn', 'mavn'],
  ['npm maven', 'npm maven'],
  [',', ','],
])('the choice %j is refused', (text, named) =>
  expect(EcosystemList.safeParse(text).error.issues[0].message).toContain(`"${named}" is no ecosystem`),
);
