// The nested `dependencies` of npm's lock files of version 1, and of the shrinkwraps before it.
import { z } from 'zod';
import type { Direct } from '../../graph.ts';
import type { Source } from '../../source.ts';
import { shaped, type Document, type Step } from '../../syntax/document.ts';
import type { Entry, Lock } from '../format.ts';
import { identify, isRange, splitName, type Identity } from './address.ts';
import { manifestIn, projectsOf, Table, tableOf, textOf, wantedBy } from './manifest.ts';
import { standIns } from './missing.ts';
import { folderAt, nearest, type Folder } from './node-modules.ts';

const Tree = z.object({ dependencies: Table.optional() });
const Fields = z.looseObject({ ...Tree.shape, version: z.string().optional() });
type Fields = z.infer<typeof Fields>;

/** In place of a version, npm may write an address, or an alias as `npm:name@version`. */
export function identityOfVersion(claim: Identity): Identity {
  const { name, version = '' } = claim;
  if (!version.startsWith('npm:')) return isRange(version) ? claim : identify({ name }, version);
  const [realName, realVersion] = splitName(version.slice('npm:'.length));
  return { name: realName, version: realVersion };
}

/** The folder inside the project that an entry links to. */
const ownFolderOf = (version = '') =>
  /\.(?:tgz|tar|gz)$/.test(version) ? undefined : /^file:(?:\.\/)?(?!\.\.|\/|[a-z]:)(.+)/i.exec(version)?.[1];

function identityOf(key: string, { name, version, resolved, from }: Fields): Identity {
  if (ownFolderOf(version)) return { name: key, origin: 'own' };
  const byRange = isRange(textOf(from)?.replace(`${key}@`, '') ?? '');
  return identify(identityOfVersion({ name: textOf(name) ?? key, version }), textOf(resolved), byRange);
}

interface Installed {
  entry: Entry;
  folder: Folder;
  fields: Fields;
}

function installedIn(document: Document, top: Folder): Installed[] {
  const installed: Installed[] = [];
  function walk({ dependencies = {} }: z.infer<typeof Tree>, outer: Folder, outerPath: Step[]): void {
    for (const [key, value] of Object.entries(dependencies)) {
      const path = [...outerPath, 'dependencies', key];
      const line = document.lineOf(...path);
      const fields = shaped({ value, lineOf: () => line }, Fields);
      const folder = folderAt(outer, [key], line);
      folder.entry = { ...identityOf(key, fields), ref: key, line, development: fields.dev === true };
      installed.push({ entry: folder.entry, folder, fields });
      walk(fields, folder, path);
    }
  }
  walk(shaped(document, Tree), top, []);
  return installed;
}

export function readTree(source: Source): Lock {
  const document = source.json();
  const top: Folder = { depth: 0 };
  const installed = installedIn(document, top);
  const entries = installed.map(({ entry }) => entry);
  const standIn = standIns(entries);

  const direct: Direct[] = [];
  for (const { entry, folder, fields } of installed) {
    // Before there was `requires`, a package's dependencies were nested in it.
    const needs = Object.keys(tableOf(fields.requires ?? fields.dependencies)).flatMap(
      (name) => nearest(folder, name) ?? (fields.bundled ? [] : standIn(name, entry.line)),
    );
    if (entry.origin !== 'own') entry.needs = needs;
    else for (const node of needs) direct.push({ node, development: node.development });
  }

  const manifest = manifestIn(source);
  for (const { name, kind } of wantedBy(manifest ?? {})) {
    // A shrinkwrap may leave out what is for development.
    const node = nearest(top, name) ?? (kind === 'production' ? standIn(name, 1) : undefined);
    if (node) direct.push({ node, development: kind === 'development' });
  }
  return {
    entries,
    direct: manifest && direct,
    projects: projectsOf([tableOf(document.value)]),
    workspaces: installed.flatMap(({ fields }) => ownFolderOf(fields.version) ?? []),
  };
}
