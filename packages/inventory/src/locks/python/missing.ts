// Dependencies that have no entry in the lock file.
import { FileFault } from '../../fault.ts';
import { lineFinder } from '../../syntax/lines.ts';
import type { Entry } from '../format.ts';
import type { Graph, Locked } from './link.ts';
import type { Group, Manifest } from './manifest.ts';
import { canonical } from './names.ts';
import type { Wanted } from './wanted.ts';

/** Older tools take these to be installed already, and do not lock them. */
export const NEVER_LOCKED = ['pip', 'setuptools', 'wheel', 'distribute'];

const MAX_SHOWN = 100;
const shown = (name: string) => name.slice(0, MAX_SHOWN).replace(/[^\w.-]/g, '?');

export const noEntry = (name: string, line: number) =>
  new FileFault(`${shown(name)} is named here but has no entry, so the file is damaged or cut short`, line);

const isMissing = ({ name, isConditional }: Wanted, { named }: Graph, manifest?: Manifest) =>
  !isConditional &&
  named(name).length === 0 &&
  !NEVER_LOCKED.includes(canonical(name)) &&
  !manifest?.leftOut.has(canonical(name));

/**
 * Throws for a dependency that has no entry. The project itself has none, though a tool or a plugin may depend on it.
 * So when no manifest names the project, one such name is returned as an entry that cannot be checked.
 */
export function requireEntries(packages: Locked[], graph: Graph, manifest: Manifest | undefined): Entry[] {
  let supposed: Entry | undefined;
  for (const { name: dependent, wanted, line } of packages)
    for (const one of wanted) {
      if (!isMissing(one, graph, manifest)) continue;
      const name = canonical(one.name);
      const isDeployed = graph.named(dependent).some(({ entries }) => entries[0]?.development === false);
      const mayNeedProject = !isDeployed || canonical(dependent).includes(name);
      if (manifest?.project || !mayNeedProject || (supposed && supposed.name !== name)) throw noEntry(name, line);
      supposed ??= {
        name,
        line,
        origin: 'no_version',
        reason: 'it has no entry, so it is the project itself or was lost',
      };
    }
  return supposed ? [supposed] : [];
}

/** What the manifest asks for and the lock lacks. Either may be the stale one, so this is no fault. */
export function notLocked(groups: Group[], graph: Graph, manifest: Manifest | undefined): Entry[] {
  const missing = groups.flatMap(({ wanted }) => wanted).filter((one) => isMissing(one, graph, manifest));
  return [...new Set(missing.map(({ name }) => canonical(name)))].map((name) => ({
    name,
    line: 1,
    direct: true,
    origin: 'unpinned',
    reason: 'pyproject.toml asks for it, but it is not locked. Lock again',
  }));
}

/** Older locks end with a table of hashes, whose keys start with the name of a package. */
export function requireHashedEntries(keys: string[], { named }: Graph, text: string): void {
  for (const key of keys) {
    const [name = ''] = key.split(/[ []/, 1);
    if (named(name).length > 0) continue;
    const offset = Math.max(text.lastIndexOf(`\n${key} =`), text.lastIndexOf(`\n"${key}" =`));
    throw noEntry(name, lineFinder(text)(offset + 1));
  }
}
