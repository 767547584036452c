// The nested `dependencies` of npm's lock files of version 1, and of the shrinkwraps before it.
import { z } from 'zod';
import type { Source } from '../../source.ts';
import { shaped, type Step } from '../../syntax/document.ts';
import type { Entry, Lock } from '../format.ts';
import { identify, isRange, splitName, type Identity } from './address.ts';
import { manifestIn, projectsOf, Table, tableOf, textOf, wantedBy } from './manifest.ts';
import { standIns } from './missing.ts';
import { folderAt, nearest, type Folder } from './node-modules.ts';

const Tree = z.object({ dependencies: Table.optional() });
const Branch = z.looseObject({ ...Tree.shape, version: z.string().optional(), requires: z.unknown().optional() });

/** In place of a version, npm may write an address, or an alias as `npm:name@version`. */
export function identityOfVersion(claim: Identity): Identity {
  const { name, version = '' } = claim;
  if (!version.startsWith('npm:')) return isRange(version) ? claim : identify({ name }, version);
  const [realName, realVersion] = splitName(version.slice('npm:'.length));
  return { name: realName, version: realVersion };
}

export function readTree(source: Source): Lock {
  const document = source.json();
  const top: Folder = { depth: 0 };
  const entries: Entry[] = [];
  const requirers: { entry: Entry; folder: Folder; fields: z.infer<typeof Branch> }[] = [];

  function walk(tree: z.infer<typeof Tree>, outer: Folder, outerPath: Step[]): void {
    for (const [key, value] of Object.entries(tree.dependencies ?? {})) {
      const path = [...outerPath, 'dependencies', key];
      const line = document.lineOf(...path);
      const fields = shaped({ value, lineOf: () => line }, Branch);
      const claim = identityOfVersion({ name: textOf(fields.name) ?? key, version: fields.version });
      const identity = identify(
        claim,
        textOf(fields.resolved),
        isRange(textOf(fields.from)?.replace(`${key}@`, '') ?? ''),
      );
      const [entry, folder] = [
        { ...identity, ref: key, line, development: fields.dev === true },
        folderAt(outer, [key], line),
      ];
      folder.entry = entry;
      entries.push(entry);
      requirers.push({ entry, folder, fields });
      walk(fields, folder, path);
    }
  }
  walk(shaped(document, Tree), top, []);

  const standIn = standIns(entries);
  const tellsNeeds = 'lockfileVersion' in tableOf(document.value);
  for (const { entry, folder, fields } of requirers)
    entry.needs = Object.keys(tableOf(fields.requires ?? (tellsNeeds ? {} : fields.dependencies))).flatMap(
      (name) => nearest(folder, name) ?? (fields.bundled ? [] : standIn(name, entry.line)),
    );

  const manifest = manifestIn(source);
  const direct = (manifest && wantedBy(manifest))?.flatMap(({ name, kind }) => {
    // A shrinkwrap may leave out what is for development.
    const node = nearest(top, name) ?? (kind === 'production' ? standIn(name, 1) : undefined);
    return node ? [{ node, development: kind === 'development' || node.development }] : [];
  });
  return { entries, direct, projects: projectsOf([tableOf(document.value)]) };
}
