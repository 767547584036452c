// bun.lock. A package's key is the chain of names that it is installed under, such as `chalk/@types/node`.
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Direct } from '../../graph.ts';
import type { Source } from '../../source.ts';
import { formatVersion, shaped } from '../../syntax/document.ts';
import { parseJsonc } from '../../syntax/json.ts';
import type { Entry, Format, Lock } from '../format.ts';
import { identify, isRange, isVersion, splitName, type Identity } from './address.ts';
import { isObject, isRequired, projectsOf, Table, textOf, textsOf, wantedBy, type Manifest } from './manifest.ts';
import { dangling, quoted, standIns } from './missing.ts';
import { folderAt, nearest, type Folder } from './node-modules.ts';
import { distrustUnexplained } from './unexplained.ts';

const BunLock = z.object({
  lockfileVersion: formatVersion(0, 1, 2, 3),
  workspaces: z.record(z.string(), Table),
  packages: Table.default({}),
});

const stepsOf = (key: string) => key.match(/(?:@[^/]+\/)?[^/]+/g) ?? [];

/** A registry's package is `[name@version, address, fields, integrity]`, and any other `[name@address, fields]`. */
function identityOf(key: string, [locator = '', address = '']: string[]): Identity {
  // A local package may have no name.
  const [name, rest] = /^@\w+:/.test(locator) ? [key, locator.slice(1)] : splitName(locator);
  if (/^(?:workspace|root):/.test(rest)) return { name, origin: 'own' };
  if (!isVersion(rest) || rest.endsWith('.tgz')) return identify({ name }, rest);
  // The address may be that of the registry alone.
  return identify({ name, version: rest }, address.endsWith('/') ? '' : address, true);
}

function read(source: Source): Lock {
  const document = parseJsonc(source.text);
  const { workspaces, packages } = shaped(document, BunLock);
  const top: Folder = { depth: 0 };
  const installed = Object.entries(packages).map(([key, row]) => {
    const line = document.lineOf('packages', key);
    if (!Array.isArray(row) || !textOf(row[0])?.includes('@'))
      throw new FileFault(`${quoted(key)} has no name and version`, line);
    const folder = folderAt(top, stepsOf(key), line);
    const entry: Entry = { ...identityOf(key, textsOf(row.slice(0, 2))), ref: key, line };
    folder.entry = entry;
    return { entry, folder, fields: row.find(isObject) ?? {} };
  });

  // A workspace has a key for each place that it is linked into.
  const once = new Map(installed.map(({ entry }) => [entry.origin === 'own' ? entry.name : entry, entry]));
  const entries = [...once.values()];
  const standIn = standIns(entries);

  /** Bun installs peers too, even optional ones, so each dependency that has an entry counts. */
  function needsOf(fields: Manifest, folder: Folder, line: number): Direct[] {
    const bundled = new Set(textsOf(fields.bundledDependencies));
    return wantedBy(fields).flatMap((wanted) => {
      const { name, range, kind } = wanted;
      const node = nearest(folder, name);
      if (!node && (!isRequired(wanted) || bundled.has(name))) return [];
      // Bun does not resolve every local package, nor all that one needs.
      if (!node && isRange(range) && folder.entry?.origin !== 'path') throw dangling(name, line);
      return { node: node ?? standIn(name, line), development: kind === 'development' };
    });
  }

  for (const { entry, folder, fields } of installed)
    if (entry.origin !== 'own')
      entry.needs = needsOf({ ...fields, devDependencies: undefined }, folder, entry.line).map(({ node }) => node);
  const direct: Direct[] = Object.entries(workspaces).flatMap(([path, fields]) => {
    const line = document.lineOf('workspaces', path);
    return needsOf(fields, path ? folderAt(top, stepsOf(textOf(fields.name) ?? ''), line) : top, line);
  });

  distrustUnexplained(entries, direct);
  return {
    entries,
    direct,
    projects: projectsOf(Object.values(workspaces)),
    workspaces: Object.keys(workspaces).filter(Boolean),
  };
}

const NAMED = /(?:^|\/)bun\.lock$/i;
/** The root workspace, or a first package that is a list. npm's lock files have neither. */
const MARKER = /"workspaces"\s*:\s*\{\s*""\s*:|"packages"\s*:\s*\{\s*"[^"]{1,999}"\s*:\s*\[\s*"[^"]{1,214}@/;

export const BUN: Format = {
  id: 'bun.lock',
  ecosystem: 'npm',
  fileName: NAMED,
  marker: MARKER,
  recognises: ({ text, path }) =>
    /^\s*[{/]/.test(text) && text.includes('"lockfileVersion"') && (NAMED.test(path) || MARKER.test(text)),
  read,
};
