// pdm.lock, versions 2 to 4.
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import type { Format, Lock } from '../format.ts';
import type { Identity } from './address.ts';
import { askedIn } from './asked.ts';
import { installedFrom } from './installed.ts';
import { link, type Locked } from './link.ts';
import { manifestBeside, type Manifest } from './manifest.ts';
import { notLocked, requireEntries, requireHashedEntries } from './missing.ts';
import { canonical, nameFinder } from './names.ts';
import { locatedAt } from './requirement.ts';
import { parseTomlLock, tomlMarker } from './toml-lock.ts';
import { wantedIn } from './wanted.ts';

const [text, texts] = [z.string().optional(), z.array(z.string()).optional()];

const pdmPackage = z.object({
  name: z.string().min(1),
  version: text,
  extras: texts,
  groups: texts,
  sections: texts,
  dependencies: texts,
  files: z.array(z.object({ url: text })).optional(),
  ...{ git: text, hg: text, svn: text, bzr: text, path: text, url: text },
});
type Package = z.output<typeof pdmPackage>;

const pdmLock = z.object({
  metadata: z.object({
    lock_version: z.string().regex(/^[1-4](\.|$)/, 'is not supported'),
    groups: texts,
    strategy: texts,
    files: z.record(z.string(), z.unknown()).optional(),
  }),
  package: z.array(pdmPackage).default([]),
});

function identitiesOf({ name, version, files = [], git, hg, svn, bzr, path, url }: Package, line: number): Identity[] {
  if (git ?? hg ?? svn ?? bzr) return [{ name, origin: 'git' }];
  const address = path ?? url;
  if (address) return [locatedAt(address, name)];
  if (!version) throw new FileFault('this package has no version', line);
  return installedFrom(
    files.map((file) => file.url),
    { name, version },
  );
}

/** The lock does not tell an extra, which is deployed, from a development group. Only the manifest does. */
function developmentTeller(manifest: Manifest | undefined): (groups?: string[]) => boolean | undefined {
  const declared = nameFinder(manifest?.groups.filter(({ wanted }) => wanted.length > 0) ?? [], ({ name }) => name);
  return (groups = []) => {
    if (groups.includes('default') || groups.flatMap(declared).some(({ development }) => !development)) return false;
    return (groups.length > 0 && groups.every((group) => declared(group).length > 0)) || undefined;
  };
}

function read(source: Source): Lock {
  const document = parseTomlLock(source.text);
  const { metadata, package: listed } = shaped(document, pdmLock);
  const manifest = manifestBeside(source);
  const developmentOf = developmentTeller(manifest);
  const plain = nameFinder(
    listed.filter(({ extras }) => !extras?.length),
    ({ name }) => name,
  );

  const packages = listed.map((one, at): Locked => {
    const [{ name, version, extras = [] }, line] = [one, document.lineOf('package', at)];
    if (metadata.strategy?.includes('inherit_metadata') && !one.groups)
      throw new FileFault('this package has no groups, so the file is damaged or cut short', line);
    const development = developmentOf(one.groups ?? one.sections);
    const entries = identitiesOf(one, line).map((identity) => ({ ...identity, line, development }));
    const wanted = wantedIn(one.dependencies);
    // A package is listed once more for each set of its extras, with what those add.
    if (extras.length === 0 || !plain(name).some((other) => other.version === version))
      return { name, version, line, entries, wanted };
    return { name, version, line, entries: [], wanted, extras: extras.map((extra) => [extra, wanted]) };
  });
  const graph = link(packages);
  requireHashedEntries(Object.keys(metadata.files ?? {}), graph, source.text);
  const absent = requireEntries(packages, graph, manifest);

  const locked = new Set((metadata.groups ?? ['default']).map(canonical));
  const stale = notLocked(manifest?.groups.filter(({ name }) => locked.has(name)) ?? [], graph, manifest);
  const entries = packages.flatMap((one) => one.entries);
  return { entries: [...entries, ...absent, ...stale], ...askedIn(manifest, graph, entries) };
}

export const PDM: Format = {
  id: 'pdm.lock',
  ecosystem: 'pypi',
  fileName: /(^|\/)pdm(\.[\w-]+)?\.lock$/i,
  marker: tomlMarker(/\[\[package\]\]|content_hash[ \t]*=/, /(lock_version|summary)[ \t]*=/),
  read,
};
