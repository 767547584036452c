// The crates of a Cargo.lock file, linked to each other.
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import { formatVersion, shaped } from '../../syntax/document.ts';
import { lastLine, lineFinder } from '../../syntax/lines.ts';
import { parseToml } from '../../syntax/toml.ts';

export interface Crate extends z.output<typeof Package> {
  line: number;
  needs: Crate[];
}

const Package = z.object({
  name: z.string().regex(/^[\p{L}\p{N}_:-]+$/u, "is no crate's name"),
  version: z.string().regex(/^\d+\.\d+\.\d[\w.+-]*$/, 'is no version'),
  source: z
    .string()
    .regex(/^[a-z-]+\+/, 'is no source')
    .optional(),
  checksum: z.string().optional(),
  dependencies: z.array(z.string()).optional(),
  replace: z.string().optional(),
});
const Lockfile = z.object({
  // The first two versions have no number.
  version: formatVersion(1, 2, 3, 4).optional(),
  root: Package.optional(),
  package: z.array(Package).default([]),
  patch: z.object({ unused: z.array(Package).optional() }).optional(),
});

/** A dependency is written with only as much of "name version (source)" as tells it from the others. */
function finderOf(crates: Crate[]): (reference: string) => Crate | undefined {
  const [whole, short] = [new Map<string, Crate>(), new Map<string, Crate | undefined>()];
  for (const crate of crates) {
    const { name, version, source, line } = crate;
    const id = source ? `${name} ${version} (${source.split('#')[0]})` : `${name} ${version}`;
    if (whole.has(id)) throw new FileFault(`it lists ${name} ${version} twice`, line);
    whole.set(id, crate);
    for (const key of [name, `${name} ${version}`]) short.set(key, short.has(key) ? undefined : crate);
  }
  return (reference) => whole.get(reference.replace(/#[\da-f]+\)$/, ')')) ?? short.get(reference);
}

function link(crates: Crate[]): void {
  const find = finderOf(crates);
  for (const crate of crates) {
    const { name, source, checksum, dependencies = [], replace, line } = crate;
    if (checksum && !source) throw new FileFault(`${name} has a checksum but no source`, line);
    for (const reference of replace ? [replace] : dependencies) {
      const needed = find(reference);
      const shown = /^[\w-]{0,64}(?: [\w.+-]{1,64})?/.exec(reference)?.[0];
      if (!needed) throw new FileFault(`${name} depends on ${shown}, which matches no single package`, line);
      crate.needs.push(needed);
    }
  }
}

export function cratesOf(text: string): { crates: Crate[]; unusedPatches: Crate[] } {
  const document = parseToml(text);
  const { root, package: packages, patch } = shaped(document, Lockfile);
  const crates = packages.map((crate, at): Crate => ({ ...crate, line: document.lineOf('package', at), needs: [] }));
  if (root) crates.push({ ...root, line: 1, needs: [] });
  link(crates);
  if (crates.length === 0)
    throw new FileFault("it lacks the project's own package, so it is cut short", lastLine(text));

  const lineAt = lineFinder(text);
  const lines = Array.from(text.matchAll(/^[ \t]*\[\[patch\.unused\]\]/gm), ({ index }) => lineAt(index));
  const unusedPatches = (patch?.unused ?? []).map((crate, at) => ({ ...crate, line: lines[at] ?? 1, needs: [] }));
  return { crates, unusedPatches };
}
