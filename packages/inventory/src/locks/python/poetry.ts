// poetry.lock, from the files with no lock-version to 2.x.
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import { lastLine } from '../../syntax/lines.ts';
import type { Format, Lock } from '../format.ts';
import { identityAt, type Identity } from './address.ts';
import { askedIn } from './asked.ts';
import { link, type Locked } from './link.ts';
import { isDeployed, manifestBeside } from './manifest.ts';
import { notLocked, requireEntries, requireHashedEntries } from './missing.ts';
import { canonical, nameFinder } from './names.ts';
import { poetryDependencies, wantedByPoetry } from './poetry-dependencies.ts';
import { parseTomlLock, tomlMarker } from './toml-lock.ts';
import { wantedIn } from './wanted.ts';

const lists = z.record(z.string(), z.array(z.string())).optional();
const keys = z.record(z.string(), z.unknown()).optional();

const poetryPackage = z.object({
  name: z.string().min(1),
  version: z.string().min(1),
  category: z.string().optional(),
  groups: z.array(z.string()).optional(),
  dependencies: poetryDependencies,
  extras: lists,
  source: z.object({ type: z.string().optional(), url: z.string() }).optional(),
});
type Package = z.output<typeof poetryPackage>;

const poetryLock = z.object({
  package: z.array(poetryPackage),
  metadata: z.object({
    'lock-version': z
      .string()
      .regex(/^[12](\.|$)/, 'is not supported')
      .optional(),
    files: keys,
    hashes: keys,
  }),
});

function identityOf({ name, version, source }: Package): Identity {
  if (source?.type === 'url') return identityAt(source.url, name);
  if (source?.type === 'file' || source?.type === 'directory') return { name, origin: 'path' };
  return ['git', 'hg', 'svn', 'bzr'].includes(source?.type ?? '') ? { name, origin: 'git' } : { name, version };
}

function developmentOf({ groups, category }: Package): boolean | undefined {
  if (groups?.length) return !groups.some(isDeployed);
  return category ? category !== 'main' : undefined;
}

/** `extras` lists all that the package offers, and `dependencies` marks as optional what someone has asked for. */
function needsOf({ name, dependencies, extras = {} }: Package): Pick<Locked, 'wanted' | 'extras'> {
  const all = wantedByPoetry(dependencies);
  if (!all.some(({ isOptional }) => isOptional)) return { wanted: all };
  const declared = nameFinder(all, (one) => one.name);
  const offered = Object.entries(extras).map(([extra, items]) => ({ extra, items: wantedIn(items) }));
  const inExtras = new Set(offered.flatMap(({ items }) => items.map((item) => canonical(item.name))));
  return {
    wanted: all.filter((one) => !one.isOptional || !inExtras.has(canonical(one.name))),
    extras: offered.map(({ extra, items }) => [
      extra,
      items.flatMap((item) => {
        const [asDeclared] = declared(item.name);
        if (asDeclared) return [item, asDeclared];
        return canonical(item.name) === canonical(name) ? [item] : [];
      }),
    ]),
  };
}

function read(source: Source): Lock {
  const document = parseTomlLock(source.text);
  if (!Object.hasOwn(document.value as object, 'metadata'))
    throw new FileFault('it is cut short: the closing [metadata] is missing', lastLine(source.text));
  const { package: listed, metadata } = shaped(document, poetryLock);
  const packages = listed.map((one, at): Locked => {
    const line = document.lineOf('package', at);
    const entries = [{ ...identityOf(one), line, development: developmentOf(one) }];
    return { name: one.name, version: one.version, line, entries, ...needsOf(one) };
  });
  const [graph, manifest] = [link(packages), manifestBeside(source)];

  // Older files list every package a second time, but do not always keep the markers of dependencies.
  const hashed = metadata.files ?? metadata.hashes;
  requireHashedEntries(Object.keys(hashed ?? {}), graph, source.text);
  const absent = hashed ? [] : requireEntries(packages, graph, manifest);

  const entries = packages.flatMap((locked) => locked.entries);
  return {
    entries: [...entries, ...absent, ...notLocked(manifest?.groups ?? [], graph, manifest)],
    ...askedIn(manifest, graph, entries),
  };
}

export const POETRY: Format = {
  id: 'poetry.lock',
  ecosystem: 'pypi',
  fileName: /(^|\/)poetry\.lock$/i,
  marker: tomlMarker(/python-versions[ \t]*=/, /\[\[package\]\]|content-hash[ \t]*=/),
  read,
};
