// Joins the blocks of a yarn.lock, classic or Berry, by the descriptors (`name@range`) that head them.
import type { Entry } from '../format.ts';
import { isRange, splitName } from './address.ts';
import { isRequired, tableOf, type Manifest, type Wanted } from './manifest.ts';
import { dangling, type StandIn } from './missing.ts';

export interface Block {
  entry: Entry;
  descriptors: string[];
  wanted: Wanted[];
}

/** Berry adds `npm:` and `::locator=` to a descriptor in some places and not in others. */
const plain = (range: string) => range.replace(/^npm:|::.*/gs, '');
const keyOf = (name: string, range: string) => `${name}@${plain(range)}`;

/** More than a real file has under one name. It keeps the number of edges linear. */
const MAX_CANDIDATES = 32;

function byName(descriptors: [string, Entry][]): Map<string, Set<Entry>> {
  const named = new Map<string, Set<Entry>>();
  for (const [descriptor, entry] of descriptors) {
    const [name] = splitName(descriptor);
    const entries = named.get(name) ?? new Set();
    if (entries.size < MAX_CANDIDATES) named.set(name, entries.add(entry));
  }
  return named;
}

/** The name that a key of `resolutions` ends in: `parent/@scope/name@^1` is about `@scope/name`. */
function nameIn(pattern: string): string {
  const [scope, last = ''] = `/${pattern}`.split('/').slice(-2);
  const [name] = splitName(last);
  return scope?.startsWith('@') ? `${scope}/${name}` : name;
}

/** Makes a test for the names whose ranges the project replaces. npm keeps a yarn.lock too, and has `overrides`. */
export function replacedIn(manifest: Manifest | undefined): (name: string) => boolean {
  const names = new Set<string>();
  const tables = new Set([manifest?.resolutions, manifest?.overrides]);
  for (const table of tables)
    for (const [pattern, inner] of Object.entries(tableOf(table))) {
      names.add(nameIn(pattern));
      tables.add(inner);
    }
  return (name) => names.has(name);
}

/** The entries that may answer a dependency. There are none when the file should have one and has not. */
type Find = (wanted: Wanted) => Entry[];

/**
 * Resolutions, catalogs and relative paths make a dependency differ from its descriptor. It is then answered by
 * descriptors of its name that nothing asks for, or else by any of that name.
 */
export function finder(blocks: Block[], alsoWanted: Wanted[], isReplaced: (name: string) => boolean): Find {
  const exact = new Map(
    blocks.flatMap(({ descriptors, entry }) => descriptors.map((text) => [keyOf(...splitName(text)), entry] as const)),
  );
  const asked = new Set(
    [...blocks.flatMap(({ wanted }) => wanted), ...alsoWanted].map(({ name, range }) => keyOf(name, range)),
  );
  const [all, spare] = [byName([...exact]), byName([...exact].filter(([key]) => !asked.has(key)))];

  return ({ name, range }) => {
    const entry = exact.get(keyOf(name, range));
    if (entry) return [entry];
    const mayDiffer = isReplaced(name) || !isRange(plain(range));
    return [...(spare.get(name) ?? (mayDiffer ? all.get(name) : undefined) ?? [])];
  };
}

/** Throws FileFault when a package that Yarn would have resolved has no entry. */
export function needsOf({ entry }: Block, wanted: Wanted, find: Find, standIn: StandIn): Entry[] {
  const found = find(wanted);
  if (found.length > 0 || wanted.kind === 'peer') return found;
  // npm, when it writes this file, leaves out what a linked folder needs.
  if (isRequired(wanted) && entry.origin !== 'path') throw dangling(wanted.name, entry.line);
  return [standIn(wanted.name, entry.line)];
}
