// The packages of a composer.lock file.
import { posix } from 'node:path';
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Origin } from '../../inventory.ts';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import type { Entry, Format, Lock } from '../format.ts';
import { optionalBeside } from '../optional.ts';
import { Links, manifestOf } from './manifest.ts';

const Package = z.object({
  name: z.string().min(1),
  version: z.string().min(1),
  dist: z.object({ type: z.string().nullish(), url: z.string().nullish() }).nullish(),
  require: Links,
  replace: Links,
  provide: Links,
});
type Package = z.output<typeof Package>;

const Lockfile = z.object({
  'content-hash': z.string().optional(),
  packages: z.array(Package),
  // Composer 1 writes null after an update with --no-dev.
  'packages-dev': z.array(Package).nullish(),
});

const NOT_LOCKED = 'it is required but not locked, which is right only if composer.json replaces or provides it';

function originOf({ version, dist }: Package): Origin | undefined {
  if (dist?.type === 'path') return 'path';
  return /^dev-|-dev$/i.test(version) ? 'git' : undefined;
}

/** A package stands in for those that it replaces or provides, unless they are there themselves. */
function byName(locked: { written: Package; entry: Entry }[]): Map<string, Entry> {
  const entries = new Map(locked.map(({ entry }) => [entry.name.toLowerCase(), entry]));
  for (const { written, entry } of locked)
    for (const name of [...written.replace, ...written.provide]) if (!entries.has(name)) entries.set(name, entry);
  return entries;
}

function read(source: Source): Lock {
  const document = source.json();
  const lock = shaped(document, Lockfile);
  const locked = (['packages', 'packages-dev'] as const).flatMap((section) =>
    (lock[section] ?? []).map((written, at) => {
      const [{ name, version }, development] = [written, section === 'packages-dev'];
      const entry: Entry = {
        name,
        version,
        development,
        origin: originOf(written),
        line: document.lineOf(section, at),
      };
      return { written, entry };
    }),
  );
  const [known, entries] = [byName(locked), locked.map(({ entry }) => entry)];

  const manifest = optionalBeside(source, 'composer.json', manifestOf);
  const ofProject = new Set(manifest && [manifest.name?.toLowerCase(), ...manifest.replace, ...manifest.provide]);
  // The project may stand in for a package, and only the manifest that the lock file was made from can deny it.
  const isCurrent = manifest?.contentHash !== undefined && manifest.contentHash === lock['content-hash'];
  const find = (name: string, line: number): Entry | [] => {
    const found = known.get(name);
    if (found || ofProject.has(name)) return found ?? [];
    if (isCurrent) throw new FileFault(`${name.slice(0, 100)} is required, but it does not list it`, line);
    const entry: Entry = { name, line, origin: 'no_version', reason: NOT_LOCKED };
    known.set(name, entry);
    entries.push(entry);
    return entry;
  };

  for (const { written, entry } of locked) entry.needs = written.require.flatMap((name) => find(name, entry.line));
  const asked = (names: string[], section: string) =>
    names.flatMap((name) => (isCurrent ? find(name, document.lineOf(section)) : (known.get(name) ?? [])));
  return {
    entries,
    // What is installed for production is settled by the section that a package is in.
    direct: manifest && [
      ...asked(manifest.require, 'packages').map((node) => ({ node })),
      ...asked(lock['packages-dev'] ? manifest['require-dev'] : [], 'packages-dev').map((node) => ({
        node,
        development: true,
      })),
    ],
    projects: manifest?.name ? [{ name: manifest.name, version: manifest.version }] : [],
    workspaces: locked.flatMap(({ written: { dist } }) =>
      dist?.type === 'path' && dist.url && !posix.isAbsolute(dist.url) ? [posix.join(dist.url, '.')] : [],
    ),
  };
}

const OWN_KEYS = ['packages-dev', 'stability-flags', 'content-hash'];

export const composerLock: Format = {
  id: 'composer.lock',
  ecosystem: 'packagist',
  fileName: /(?:^|\/)composer\.lock$/i,
  marker: /"(?:content-hash|packages-dev|stability-flags)"\s*:|This file locks the dependencies of your project/,
  recognises: ({ isJson, json }) => isJson && OWN_KEYS.some((key) => Object.hasOwn(json().value as object, key)),
  read,
};
