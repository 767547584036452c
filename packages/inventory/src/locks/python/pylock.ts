// pylock.toml (PEP 751).
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import { lastLine } from '../../syntax/lines.ts';
import type { Format, Lock } from '../format.ts';
import { identityAt, type Identity } from './address.ts';
import { askedIn } from './asked.ts';
import { installedFrom } from './installed.ts';
import { link, type Locked } from './link.ts';
import { manifestBeside } from './manifest.ts';
import { notLocked, requireEntries } from './missing.ts';
import { developmentTeller } from './pylock-groups.ts';
import { locatedAt } from './requirement.ts';
import { parseTomlLock, tomlMarker } from './toml-lock.ts';
import { wantedIn } from './wanted.ts';

const [text, texts] = [z.string().optional(), z.array(z.string()).optional()];
const file = z.object({ name: text, url: text, path: text });

const pylockPackage = z.object({
  name: z.string().min(1),
  version: text,
  marker: text,
  index: text,
  dependencies: z.array(z.object({ name: text })).optional(),
  vcs: z.object({}).optional(),
  directory: z.object({ path: z.string() }).optional(),
  archive: file.optional(),
  sdist: file.optional(),
  wheels: z.array(file).optional(),
  tool: z.object({ pdm: z.object({ dependencies: texts }).optional() }).optional(),
});
type Package = z.output<typeof pylockPackage>;

const pylock = z.object({
  'lock-version': z.string().regex(/^1(\.|$)/, 'is not supported'),
  'created-by': z.string(),
  'default-groups': texts,
  'dependency-groups': texts,
  packages: z.array(pylockPackage).optional(),
  tool: z.object({}).optional(),
});

const hasSource = ({ vcs, directory, archive, sdist, wheels }: Package) =>
  Boolean(vcs ?? directory ?? archive ?? sdist ?? wheels);

function identitiesOf({ name, version, index, vcs, directory, archive, sdist, wheels = [] }: Package): Identity[] {
  if (vcs) return [{ name, origin: 'git' }];
  if (directory) return [{ name, origin: locatedAt(directory.path).origin === 'own' ? 'own' : 'path' }];
  if (archive) return [archive.url && !archive.path ? identityAt(archive.url, name) : { name, origin: 'path' }];
  const files = sdist ? [sdist, ...wheels] : wheels;
  const isLocal = files.length > 0 && files.every(({ url, path }) => (url ? url.startsWith('file:') : path));
  if (isLocal && !index) return [{ name, origin: 'path' }];
  return installedFrom(
    files.map((one) => one.url ?? one.path ?? one.name),
    { name, version },
  );
}

/** Only PDM writes a closing section. Other files that are cut between two packages cannot be told from whole ones. */
function endsEarly({ 'created-by': writer, packages, tool }: z.output<typeof pylock>): boolean {
  if (writer === 'pdm') return !tool;
  if (!packages) return true;
  const last = packages.at(-1);
  return last !== undefined && !hasSource(last) && (!last.version || packages.some(hasSource));
}

function read(source: Source): Lock {
  const document = parseTomlLock(source.text);
  const lock = shaped(document, pylock);
  if (endsEarly(lock)) throw new FileFault('it is cut short', lastLine(source.text));
  const developmentOf = developmentTeller(lock['default-groups'] ?? []);

  const packages = (lock.packages ?? []).map((one, at): Locked => {
    const [line, development] = [document.lineOf('packages', at), developmentOf(one.marker)];
    return {
      ...{ name: one.name, version: one.version, line },
      entries: identitiesOf(one).map((identity) => ({ ...identity, line, development })),
      wanted: wantedIn(one.tool?.pdm?.dependencies ?? one.dependencies?.map(({ name = '' }) => name)),
    };
  });
  const [graph, manifest] = [link(packages), manifestBeside(source)];
  const entries = packages.flatMap((one) => one.entries);
  const { direct, projects } = askedIn(manifest, graph, entries);
  // A file with a name of its own may be locked for another purpose than the project's.
  const groups = new Set(lock['dependency-groups'] ?? (/(^|\/)pylock\.toml$/i.test(source.path) ? ['default'] : []));
  const stale = notLocked(manifest?.groups.filter(({ name }) => groups.has(name)) ?? [], graph, manifest);
  return {
    entries: [...entries, ...requireEntries(packages, graph, manifest), ...stale],
    // Dependencies are optional here, so a package that a development group names may be needed by others too.
    direct: direct?.map((one) => (one.development ? { node: one.node } : one)),
    projects,
  };
}

export const PYLOCK: Format = {
  id: 'pylock.toml',
  ecosystem: 'pypi',
  fileName: /(^|\/)pylock\.([^/]+\.)?toml$/i,
  marker: tomlMarker(/lock-version[ \t]*=/, /created-by[ \t]*=|\[\[packages\]\]/),
  read,
};
