import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(path, 'utf8');

const sources = ['packages', 'services']
  .flatMap((root) => readdirSync(root).flatMap((name) => [join(root, name, 'src'), join(root, name, 'web')]))
  .filter(existsSync)
  .flatMap((dir) => readdirSync(dir, { recursive: true }).map((name) => join(dir, name)))
  .filter((path) => /(?<!\.test)\.tsx?$/.test(path));

/** The file that an import leads to, or the name of a library. */
function targetOf(file, specifier) {
  if (specifier.startsWith('.')) return join(dirname(file), specifier);
  return specifier.replace(/^@assay\/([^/]+)$/, 'packages/$1/src/index.ts');
}

/** Each source file's imports, those of types included. */
const IMPORTS = new Map(
  sources.map((file) => [
    file,
    ts.preProcessFile(read(file)).importedFiles.map(({ fileName }) => targetOf(file, fileName)),
  ]),
);

function reachableFrom(file) {
  const reached = new Set(IMPORTS.get(file));
  for (const next of reached) for (const target of IMPORTS.get(next) ?? []) reached.add(target);
  return [...reached];
}

const librariesOf = (file) =>
  reachableFrom(file)
    .filter((target) => !IMPORTS.has(target) && !target.startsWith('node:'))
    .sort();

test('no file imports itself through others', () => {
  expect(sources).toContain('packages/domain/src/check/check.ts');
  expect(sources.filter((file) => reachableFrom(file).includes(file))).toEqual([]);
});

test.each([
  ['packages/api/src/index.ts', ['zod']],
  ['packages/domain/src/index.ts', ['zod']],
  ['packages/policy/src/index.ts', ['zod']],
  ['packages/client/src/index.ts', ['zod']],
  [
    'packages/cli/src/main.ts',
    [
      ...['@modelcontextprotocol/server', '@modelcontextprotocol/server/stdio', 'commander', 'ignore', 'js-yaml'],
      ...['jsonc-parser', 'smol-toml', 'tinyglobby', 'undici', 'zod'],
    ],
  ],
])('%s needs only %j', (entry, libraries) => expect(librariesOf(entry)).toEqual(libraries));
