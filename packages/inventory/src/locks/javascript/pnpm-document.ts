// One document of a pnpm-lock.yaml: its importers, which are the project and its workspaces, and their graph.
import { posix } from 'node:path';
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Direct } from '../../graph.ts';
import { shaped, type Document, type Step } from '../../syntax/document.ts';
import type { Entry } from '../format.ts';
import { Table, tableOf, textOf } from './manifest.ts';
import { dangling, standIns } from './missing.ts';
import { installedIn, keysOf } from './pnpm-packages.ts';

const Importer = z.object({
  specifiers: Table.optional(),
  dependencies: Table.optional(),
  optionalDependencies: Table.optional(),
  devDependencies: Table.optional(),
  configDependencies: Table.optional(),
  packageManagerDependencies: Table.optional(),
});
const Head = z.object({
  lockfileVersion: z.string().regex(/^[5679](?:\.|$)/, 'is not a known format version'),
  importers: z.record(z.string(), Importer).optional(),
  ...Importer.shape,
});

/** Whether each section is for development. The file does not say where pnpm itself and its plugins run. */
const SECTIONS = [
  ['dependencies', false],
  ['optionalDependencies', false],
  ['devDependencies', true],
  ['configDependencies', undefined],
  ['packageManagerDependencies', undefined],
] as const;

interface Part {
  entries: Entry[];
  direct: Direct[];
  /** The line of each importer, by its folder. */
  importers: Map<string, number>;
  isForPnpm: boolean;
}

export function readDocument(document: Document): Part {
  const head = shaped(document, Head);
  const major = parseInt(head.lockfileVersion);
  const installed = installedIn(document, major);
  const importers = new Map(Object.entries(head.importers ?? { '.': head }));
  if (!head.importers && major > 6 && installed.size === 0)
    throw new FileFault('importers is missing', document.lineOf());
  const entries = [...installed.values()].map(({ entry }) => entry);
  const standIn = standIns(entries);
  const links = new Map<string, Entry>();

  function find(name: string, reference: string, folder: string, path: Step[]): Entry[] {
    if (reference.startsWith('link:')) {
      const target = posix.join(folder, reference.slice('link:'.length));
      if (importers.has(target)) return [];
      const entry = links.get(target) ?? { name, origin: 'path', line: document.lineOf(...path, name) };
      links.set(target, entry);
      return [entry];
    }
    const found = keysOf(name, reference, major).flatMap((key) => installed.get(key)?.entry ?? []);
    if (found.length > 0) return found;
    if (path.at(-1) === 'optionalDependencies') return [standIn(name, document.lineOf(...path, name))];
    throw dangling(name, document.lineOf(...path, name));
  }

  for (const [key, { entry, needs }] of installed)
    entry.needs = (['dependencies', 'optionalDependencies'] as const).flatMap((section) =>
      Object.entries(needs[section] ?? {}).flatMap(([name, reference]) =>
        find(name, textOf(reference) ?? '', '.', [major > 6 ? 'snapshots' : 'packages', key, section]),
      ),
    );

  const direct: Direct[] = [];
  for (const [folder, importer] of importers) {
    const path = head.importers ? ['importers', folder] : [];
    for (const [section, development] of SECTIONS)
      for (const [name, value] of Object.entries(importer[section] ?? {})) {
        const reference = textOf(value) ?? textOf(tableOf(value).version) ?? '';
        for (const node of find(name, reference, folder, [...path, section])) direct.push({ node, development });
      }
    const names = new Set(SECTIONS.flatMap(([section]) => Object.keys(importer[section] ?? {})));
    const lost = Object.keys(importer.specifiers ?? {}).find((name) => !names.has(name));
    if (lost) throw dangling(lost, document.lineOf(...path, 'specifiers', lost));
  }

  const root = importers.get('.');
  return {
    entries: [...entries, ...links.values()],
    direct,
    importers: new Map([...importers.keys()].map((folder) => [folder, document.lineOf('importers', folder)])),
    isForPnpm:
      Boolean(root?.configDependencies ?? root?.packageManagerDependencies) &&
      !root?.dependencies &&
      !root?.devDependencies,
  };
}
