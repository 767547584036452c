// NuGet's packages.lock.json, which has a section for each target framework and for each runtime of one.
import { z } from 'zod';
import { FileFault } from '../fault.ts';
import type { Direct } from '../graph.ts';
import type { Source } from '../source.ts';
import { formatVersion, shaped, type Document } from '../syntax/document.ts';
import type { Entry, Format, Lock } from './format.ts';

const Package = z.object({
  type: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['direct', 'transitive', 'centraltransitive', 'project'])),
  resolved: z.string().optional(),
  dependencies: z.record(z.string(), z.unknown()).optional(),
});
const Packages = z.record(z.string(), Package);
const Versioned = z.object({ version: formatVersion(1, 2, 3) });
const Nested = z.object({ dependencies: z.record(z.string(), Packages) });
const Aliased = z.record(z.string(), z.object({ framework: z.string(), dependencies: Packages }));

interface Section {
  /** Such as net8.0, or net8.0/linux-x64. */
  target: string;
  path: string[];
  packages: z.output<typeof Packages>;
}

/** Version 3 has its sections at the top, beside `version`. */
function sectionsOf(document: Document): Section[] {
  if (shaped(document, Versioned).version < 3)
    return Object.entries(shaped(document, Nested).dependencies).map(([target, packages]) => ({
      target,
      path: ['dependencies', target],
      packages,
    }));
  const { version, ...value } = document.value as Record<string, unknown>;
  return Object.entries(shaped({ ...document, value }, Aliased)).map(([target, { dependencies }]) => ({
    target,
    path: [target, 'dependencies'],
    packages: dependencies,
  }));
}

const keyOf = (target: string, name: string) => `${target} ${name.toLowerCase()}`;

function read(source: Source): Lock {
  const document = source.json();
  const sections = sectionsOf(document);
  if (sections.length === 0) throw new FileFault('it has no target framework', document.lineOf('dependencies'));

  const spellings = new Map<string, string>();
  const locked = sections.flatMap(({ target, path, packages }) =>
    Object.entries(packages).map(([written, { type, resolved, dependencies = {} }]) => {
      const [line, isProject] = [document.lineOf(...path, written), type === 'project'];
      if (!isProject && !resolved) throw new FileFault('a package has no "resolved" version', line);
      const name = spellings.get(written.toLowerCase()) ?? written;
      spellings.set(written.toLowerCase(), name);
      const entry: Entry = { name, version: resolved, line, origin: isProject ? 'own' : undefined };
      return { target, type, entry, needs: Object.keys(dependencies) };
    }),
  );
  const entries = new Map(locked.map(({ target, entry }) => [keyOf(target, entry.name), entry]));

  const direct: Direct[] = [];
  const unlisted = new Map<string, Entry>();
  for (const { target, type, entry, needs } of locked) {
    // A runtime's section holds only what differs from its framework's.
    const [framework = target] = target.split('/');
    entry.needs = needs.flatMap((name) => {
      const needed = entries.get(keyOf(target, name)) ?? entries.get(keyOf(framework, name));
      if (needed) return needed;
      if (type !== 'project')
        throw new FileFault(`${name.slice(0, 100)} is a dependency, but it does not list it`, entry.line);
      const reason = 'a referenced project needs it, but it is not locked under that name';
      unlisted.set(name, { name, line: entry.line, origin: 'no_version', reason });
      return [];
    });
    if (type === 'direct' || type === 'project') direct.push({ node: entry });
  }

  const all = locked.map(({ entry }) => entry);
  const projects = new Map(all.filter(({ origin }) => origin).map((entry) => [entry.name, entry]));
  return { entries: [...all.filter(({ origin }) => !origin), ...projects.values(), ...unlisted.values()], direct };
}

const FILE_NAME = /(?:^|\/)packages\.(?:[^/]+\.)?lock\.json$/i;

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function recognises({ isJson, json, path }: Source): boolean {
  const value = isJson && json().value;
  if (!isTable(value) || 'lockfileVersion' in value || 'bomFormat' in value || 'spdxVersion' in value) return false;
  if (FILE_NAME.test(path)) return true;
  if (typeof value.version !== 'number') return false;
  const isPackage = (entry: unknown) => isTable(entry) && 'type' in entry;
  if (isTable(value.dependencies))
    return Object.values(value.dependencies).some(
      (section) => isTable(section) && Object.values(section).every(isPackage),
    );
  return Object.values(value).some(
    (section) => isTable(section) && 'framework' in section && isTable(section.dependencies),
  );
}

export const nugetLock: Format = {
  id: 'packages.lock.json',
  ecosystem: 'nuget',
  fileName: FILE_NAME,
  marker: /"type"\s*:\s*"(?:Direct|Transitive|CentralTransitive|Project)"/,
  recognises,
  read,
};
