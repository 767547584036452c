import { describeProblems } from '@assay/api';
import { z } from 'zod';
type Inventory = { components: object[]; unchecked: object[] };

const Entry = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  resolved: z.string().optional().catch(undefined),
  link: z.boolean().optional(),
});
const TreeEntry = Entry.extend({
  get dependencies() {
    return z.record(z.string(), TreeEntry).optional();
  },
});
const Lock = z.object({
  packages: z.record(z.string(), Entry).optional(),
  dependencies: z.record(z.string(), TreeEntry).optional(),
});

type Installed = z.infer<typeof Entry> & { key: string; name: string };

/** Lock files of version 1 nest their entries, and write an alias as `npm:name@version`. */
function* fromTree(tree: Record<string, z.infer<typeof TreeEntry>> = {}): Iterable<Installed> {
  for (const [key, entry] of Object.entries(tree)) {
    const [, name = key, version = entry.version] = /^npm:(.+)@([^@]+)$/.exec(entry.version ?? '') ?? [];
    yield { ...entry, key, name, version };
    yield* fromTree(entry.dependencies);
  }
}

/** The project itself, its workspaces and the links to them are its own code and not dependencies. */
function* fromPaths(packages: Record<string, z.infer<typeof Entry>>): Iterable<Installed> {
  for (const [key, entry] of Object.entries(packages)) {
    const folder = /^(?:.*\/)?node_modules\/(.+)$/.exec(key)?.[1];
    if (folder && !entry.link) yield { ...entry, key, name: entry.name ?? folder };
  }
}

export function readPackageLock(json: unknown, text: string): Inventory {
  const lock = Lock.safeParse(json);
  if (!lock.success)
    throw new Error(`it is not a valid package-lock.json: ${describeProblems(lock.error, 'the file')}`);
  const lines = new Map(
    text
      .split('\n')
      .map((line, at) => [/^\s*"(.*)": \{/.exec(line)?.[1], at + 1] as const)
      .reverse(),
  );
  const inventory: Inventory = { components: [], unchecked: [] };
  const seen = new Set<string>();

  for (const { key, name, version, resolved = '' } of lock.data.packages
    ? fromPaths(lock.data.packages)
    : fromTree(lock.data.dependencies)) {
    const line = lines.get(key);
    const purl = `pkg:npm/${name.split('/').map(encodeURIComponent).join('/')}@${encodeURIComponent(version ?? '')}`;
    if (!version) inventory.unchecked.push({ name, line, reason: 'it has no version' });
    else if (/^(git|file:)/.test(resolved) || version.includes(':'))
      inventory.unchecked.push({ name, line, reason: 'it does not come from a registry' });
    else if (!seen.has(purl)) {
      seen.add(purl);
      inventory.components.push({ ref: key, purl, name, version, line });
    }
  }
  return inventory;
}
