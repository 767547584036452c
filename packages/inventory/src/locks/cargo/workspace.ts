// What the Cargo.toml files beside a lock file ask for.
import { posix } from 'node:path';
import { z } from 'zod';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import { parseToml } from '../../syntax/toml.ts';
import { optionalBeside } from '../optional.ts';

export interface Workspace {
  /** By a member's name, whether each crate that it asks for is only for development. */
  members: Map<string, Map<string, boolean>>;
  folders: string[];
  /** Every manifest was read, so a crate that is not among the members is none. */
  complete: boolean;
}

const Dependency = z.union([
  z.string().transform(() => undefined),
  z.object({ package: z.string().optional(), path: z.string().optional(), workspace: z.boolean().optional() }),
]);
const Table = z.record(z.string(), Dependency).optional();
const Tables = z.object({
  dependencies: Table,
  'build-dependencies': Table,
  build_dependencies: Table,
  'dev-dependencies': Table,
  dev_dependencies: Table,
});
const Folders = z.array(z.string()).optional();
const Manifest = Tables.extend({
  package: z.object({ name: z.string() }).optional(),
  target: z.record(z.string(), Tables).optional(),
  workspace: z.object({ members: Folders, exclude: Folders, dependencies: Table }).optional(),
});
type Manifest = z.output<typeof Manifest>;

const folderAt = (...steps: string[]) => posix.join(...steps, '.');

function dependenciesOf(manifest: Manifest, folder: string, shared: Map<string, z.output<typeof Dependency>>) {
  return [manifest, ...Object.values(manifest.target ?? {})].flatMap((tables) =>
    Tables.keyof().options.flatMap((kind) =>
      Object.entries(tables[kind] ?? {}).map(([key, written]) => {
        const [dependency, base] = written?.workspace ? [shared.get(key), '.'] : [written, folder];
        return {
          name: dependency?.package ?? key,
          development: kind.startsWith('dev'),
          folder: dependency?.path && !posix.isAbsolute(dependency.path) && folderAt(base, dependency.path),
        };
      }),
    ),
  );
}

function memberFolders(source: Source, pattern: string): string[] {
  if (!/[*?[]/.test(pattern)) return [folderAt(pattern)];
  return source.find([posix.join(pattern, 'Cargo.toml')]).map((path) => posix.dirname(path));
}

export function workspaceOf(source: Source): Workspace {
  const read = (folder: string) =>
    optionalBeside(source, posix.join(folder, 'Cargo.toml'), (text) => shaped(parseToml(text), Manifest));
  const root = read('.');
  const { members = [], exclude = [], dependencies = {} } = root?.workspace ?? {};
  const [shared, excluded] = [new Map(Object.entries(dependencies)), exclude.map((folder) => `${folderAt(folder)}/`)];
  const named = new Set(members.map((folder) => folderAt(folder)));
  const isMember = (folder: string) =>
    folder === '.' ||
    named.has(folder) ||
    (root?.workspace !== undefined && !excluded.some((start) => `${folder}/`.startsWith(start)));

  const matches = members.map((pattern) => memberFolders(source, pattern));
  const workspace: Workspace = { members: new Map(), folders: [], complete: matches.every(({ length }) => length > 0) };
  const folders = new Set(['.', ...matches.flat().filter(isMember)]);
  for (const folder of folders) {
    const manifest = folder === '.' ? root : read(folder);
    if (!manifest && isMember(folder)) workspace.complete = false;
    if (!manifest) continue;
    if (folder !== '.') workspace.folders.push(folder);

    const asked = new Map<string, boolean>();
    for (const dependency of dependenciesOf(manifest, folder, shared)) {
      asked.set(dependency.name, dependency.development && (asked.get(dependency.name) ?? true));
      // A path dependency inside a workspace is a member without being named as one.
      if (dependency.folder && !dependency.folder.startsWith('..')) folders.add(dependency.folder);
    }
    if (manifest.package && isMember(folder)) workspace.members.set(manifest.package.name, asked);
  }
  return workspace;
}
