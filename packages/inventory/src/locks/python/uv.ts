// uv.lock, for a project, a workspace or a script.
import { posix } from 'node:path';
import { FileFault } from '../../fault.ts';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import { lastLine, lineFinder } from '../../syntax/lines.ts';
import type { Format, Lock } from '../format.ts';
import { identityAt, type Identity } from './address.ts';
import { installedFrom } from './installed.ts';
import { directOf, link, unreached, type Locked } from './link.ts';
import { isDeployed } from './manifest.ts';
import { manifestBeside } from './manifest.ts';
import { noEntry, notLocked } from './missing.ts';
import { parseTomlLock, tomlMarker } from './toml-lock.ts';
import { uvLock, type UvDependency, type UvPackage } from './uv-schema.ts';
import type { Wanted } from './wanted.ts';

type Groups = Record<string, UvDependency[]>;

interface UvLocked extends Locked {
  listed: UvPackage;
  /** Of the project, or of a member of its workspace. */
  folder?: string;
  groups: Groups;
}

const wantedOf = (dependencies: UvDependency[] = []): Wanted[] =>
  dependencies.map(({ name, version, marker, extra, extras }) => ({
    name,
    version,
    extras: extra ?? extras,
    isConditional: marker !== undefined,
  }));

const inGroups = (groups: Groups = {}) => wantedOf(Object.values(groups).flat());
const inExtras = ({ extras = [] }: Locked) => extras.flatMap(([, wanted]) => wanted);
const hasFiles = ({ listed }: UvLocked) => Boolean(listed.sdist ?? listed.wheels);

function identitiesOf({ name, version, source, sdist, wheels = [] }: UvPackage, line: number): Identity[] {
  if (source.git !== undefined) return [{ name, origin: 'git' }];
  if (source.url !== undefined) return [identityAt(source.url, name)];
  if ((source.path ?? source.directory ?? source.editable ?? source.virtual) !== undefined)
    return [{ name, origin: 'path' }];
  if (source.registry === undefined) throw new FileFault('the source of this package is of no known kind', line);
  if (!version) throw new FileFault('this package has no version', line);
  return installedFrom(
    [sdist, ...wheels].map((file) => file?.url ?? file?.path),
    { name, version },
  );
}

function lockedOf(listed: UvPackage, line: number, members: Set<string>): UvLocked {
  const { name, version, source } = listed;
  const local = source.editable ?? source.virtual ?? source.directory;
  const path = local === undefined ? undefined : posix.join(local, '.');
  const folder = path === '.' || members.has(name) ? path : undefined;
  const identities: Identity[] = folder ? [{ name, version, origin: 'own' }] : identitiesOf(listed, line);
  return {
    ...{ name, version, line, listed, folder },
    entries: identities.map((identity) => ({ ...identity, line })),
    wanted: wantedOf(listed.dependencies),
    extras: Object.entries(listed['optional-dependencies'] ?? {}).map(([extra, added]) => [extra, wantedOf(added)]),
    groups: listed['dev-dependencies'] ?? listed['dependency-groups'] ?? {},
  };
}

/** The file has no closing section, but each package has a usual end: its files, or else its metadata. */
function endsEarly(packages: UvLocked[], hasStrays: boolean): boolean {
  const last = packages.at(-1);
  if (!last || last.listed.metadata) return false;
  if (last.folder) return hasStrays;
  if (last.listed.source.registry === undefined || hasFiles(last) || !packages.some(hasFiles)) return false;
  // uv drops the wheels that no supported platform can install, which may be all of them.
  return packages.some((one) =>
    [...one.wanted, ...inGroups(one.groups), ...inExtras(one)].some(
      ({ name, isConditional }) => name === last.name && !isConditional,
    ),
  );
}

function read(source: Source): Lock {
  const document = parseTomlLock(source.text);
  const lock = shaped(document, uvLock);
  const table = lock.package ? 'package' : 'distribution';
  const members = new Set(lock.manifest?.members);
  const packages = (lock[table] ?? []).map((one, at) => lockedOf(one, document.lineOf(table, at), members));
  const graph = link(packages);

  for (const one of packages)
    for (const wanted of [...one.wanted, ...inGroups(one.groups), ...inExtras(one)])
      if (graph.nodesOf(wanted).length === 0) throw noEntry(wanted.name, one.line);
  // A script, and the root of a workspace that is no project, ask for their packages in `manifest`.
  const [ofScript, ofRoot] = [wantedOf(lock.manifest?.requirements), inGroups(lock.manifest?.['dependency-groups'])];
  const required = [...ofScript, ...ofRoot].filter(({ isConditional }) => !isConditional).map(({ name }) => name);
  const lost = [...members, ...required].find((name) => graph.named(name).length === 0);
  if (lost !== undefined) throw noEntry(lost, lineFinder(source.text)(source.text.indexOf(`"${lost}"`)));

  const own = packages.filter(({ folder }) => folder);
  const direct = [
    ...own.flatMap((one) => directOf(graph, [...one.wanted, ...inExtras(one)], false)),
    ...[...own.map(({ groups }) => groups), lock.manifest?.['dependency-groups'] ?? {}]
      .flatMap((groups) => Object.entries(groups))
      .flatMap(([group, listed]) => directOf(graph, wantedOf(listed), !isDeployed(group))),
    ...directOf(graph, ofScript, members.size > 0 ? undefined : false),
  ];
  const entries = packages.flatMap((one) => one.entries);
  const hasStrays = unreached(entries, direct).length > 0;
  // A file that lists no downloads was written by hand, and may leave the project out.
  if (hasStrays && own.length === 0 && direct.length === 0 && /^[ \t]*(?:sdist|wheels) *=/m.test(source.text))
    throw new FileFault('the project itself has no entry, so the file is damaged or cut short', lastLine(source.text));
  if (endsEarly(packages, hasStrays)) throw new FileFault('it is cut short in its last package', lastLine(source.text));

  // A file that is cut before any dependency looks like that of a project with none.
  const manifest = direct.length === 0 && !/\.py\.lock$/.test(source.path) ? manifestBeside(source) : undefined;
  return {
    entries: [...entries, ...notLocked(manifest?.groups ?? [], graph, manifest)],
    direct,
    projects: own.map(({ name, version }) => ({ name, version })),
    workspaces: own.flatMap(({ folder = '.' }) => (folder === '.' ? [] : [folder])),
  };
}

export const UV: Format = {
  id: 'uv.lock',
  ecosystem: 'pypi',
  fileName: /((^|\/)uv|\.py)\.lock$/i,
  marker: tomlMarker(/version[ \t]*=[ \t]*\d/, /requires-python[ \t]*=/),
  read,
};
