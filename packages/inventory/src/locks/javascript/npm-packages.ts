// The `packages` of npm's lock files from version 2 on: every installed folder, by its path.
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Direct } from '../../graph.ts';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import type { Entry, Lock } from '../format.ts';
import { identify, isRange, type Identity } from './address.ts';
import { isObject, isRequired, manifestIn, projectsOf, Table, tableOf, textOf, textsOf, wantedBy } from './manifest.ts';
import type { Manifest, Wanted } from './manifest.ts';
import { quoted, standIns } from './missing.ts';
import { folderAt, nearest, type Folder } from './node-modules.ts';
import { identityOfVersion } from './npm-tree.ts';

const Packages = z.object({ packages: Table });

const MODULES = 'node_modules/';
const STEP = /node_modules\/(?:@[^/]+\/)?[^/]+|[^/]+/g;
const OUTSIDE = /^(?:\.\.(?:\/|$)|\/|[a-z]:)/i;

interface Installed {
  key: string;
  fields: Manifest;
  wanted: Wanted[];
  line: number;
  folder: Folder;
  /** The name that it is installed under. Missing for a folder that is only linked to. */
  alias?: string;
}

function installedIn(source: Source, top: Folder): Installed[] {
  const document = source.json();
  return Object.entries(shaped(document, Packages).packages).map(([key, fields]) => {
    const [line, steps] = [document.lineOf('packages', key), key.match(STEP) ?? []];
    if (!isObject(fields) || typeof (fields.version ?? '') !== 'string')
      throw new FileFault(`${quoted(key)} must be an object whose version is a string`, line);
    const alias = steps.at(-1)?.startsWith(MODULES) ? steps.at(-1)?.slice(MODULES.length) : undefined;
    return { key, fields, wanted: wantedBy(fields), line, folder: folderAt(top, steps, line), alias };
  });
}

function identityOf(
  { key, fields, alias }: Installed,
  linkedAs: Map<unknown, string>,
  addresses: Set<string>,
): Identity {
  const claim = { name: textOf(fields.name) ?? alias ?? linkedAs.get(key) ?? key, version: textOf(fields.version) };
  if (!alias) return { ...claim, origin: OUTSIDE.test(key) ? 'path' : 'own' };
  if (fields.link) return { ...claim, origin: 'path' };
  const resolved = textOf(fields.resolved) ?? '';
  return identify(identityOfVersion(claim), resolved, !addresses.has(resolved));
}

/** Someone who edits only the version must learn that it changes nothing. */
function contradiction({ name, version, origin, line }: Entry, claimed: string | undefined): Entry[] {
  if (origin || !claimed || !/^\d[\w.-]*$/.test(claimed) || claimed === version) return [];
  const reason = 'the entry claims this version, but its `resolved` address installs another, which is checked';
  return [{ name: `${name} ${claimed}`, line, origin: 'unread', reason }];
}

/** The names that a package brings along in its own tarball. */
function bundledBy({ inBundle, bundleDependencies }: Manifest): (name: string) => boolean {
  const names = new Set(textsOf(bundleDependencies));
  return (name) => inBundle === true || bundleDependencies === true || names.has(name);
}

export function readPackages(source: Source): Lock {
  const top: Folder = { depth: 0 };
  const all = installedIn(source, top);
  const linked = new Map(all.filter(({ key, alias }) => key && !alias).map((target) => [target.key, target]));
  const targetOf = ({ fields }: Installed) => (fields.link ? linked.get(textOf(fields.resolved) ?? '') : undefined);
  const linkedAs = new Map(all.filter(targetOf).map(({ fields, alias = '' }) => [fields.resolved, alias]));
  const addresses = new Set(all.flatMap(({ wanted }) => wanted.map(({ range }) => range).filter((r) => !isRange(r))));

  const entries: Entry[] = [];
  const packages = all.filter((installed) => installed.key && !targetOf(installed));
  for (const installed of packages) {
    const { key, fields, line, folder } = installed;
    folder.entry = { ...identityOf(installed, linkedAs, addresses), ref: key, line, development: fields.dev === true };
    entries.push(folder.entry, ...contradiction(folder.entry, textOf(fields.version)));
  }
  for (const link of all) link.folder.entry ??= targetOf(link)?.folder.entry;

  const standIn = standIns(entries);
  const direct: Direct[] = [];
  const root = all.find(({ key }) => key === '');
  const beside = manifestIn(source);
  const manifest = root?.fields ?? beside ?? {};
  // `npm install` adds what package.json has gained since the lock file was written.
  for (const added of wantedBy(beside ?? {}).filter(isRequired))
    if (!nearest(top, MODULES + added.name)) standIn(added.name, root?.line ?? 1);
  for (const { fields, wanted, line, folder } of [
    { fields: manifest, wanted: wantedBy(manifest), line: root?.line ?? 1, folder: top },
    ...packages,
  ]) {
    const isProject = !folder.entry || (folder.entry.origin === 'own' && !fields.extraneous);
    const isBundled = bundledBy(fields);
    for (const dependency of wanted) {
      const { name, kind } = dependency;
      if (kind === 'development' && !isProject) continue;
      const mustExist = isRequired(dependency) && !isBundled(name) && !fields.extraneous;
      const node = nearest(folder, MODULES + name) ?? (mustExist ? standIn(name, line) : undefined);
      // An optional peer is not installed for the sake of the package that names it.
      if (!node || (kind === 'peer' && tableOf(tableOf(fields.peerDependenciesMeta)[name]).optional)) continue;
      if (isProject) direct.push({ node, development: kind === 'development' || fields.dev === true });
      else if (folder.entry) (folder.entry.needs ??= []).push(node);
    }
  }

  const own = entries.filter(({ origin }) => origin === 'own');
  return {
    entries,
    direct: direct.length > 0 ? direct : undefined,
    projects: projectsOf([{ ...tableOf(source.json().value), ...manifest }, ...own.map((entry) => ({ ...entry }))]),
    workspaces: own.flatMap(({ ref }) => ref ?? []),
  };
}
