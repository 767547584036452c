// Lists the files below a folder that belong to the project.
import { dirname, join, relative } from 'node:path';
import { textOfFile } from '@assay/inventory';
import ignore, { type Ignore } from 'ignore';
import { isWithin, withSlashes, type Disk } from './disk.ts';
import { INSTALLED } from './installed.ts';

/** What a tool leaves in a folder that it filled, whatever that is called: a virtual environment, a cache, a crate. */
const INSTALLED_MARKS = ['pyvenv.cfg', 'conda-meta', 'CACHEDIR.TAG', '.cargo-checksum.json'];
/** The same for `vendor`, which may as well hold the project's own code: Go, Composer and Bundler. */
const VENDOR_MARKS = ['modules.txt', 'autoload.php', 'composer/installed.json'];

function isInstalled(disk: Disk, folder: string, names: string[]): boolean {
  if (INSTALLED_MARKS.some((mark) => names.includes(mark))) return true;
  const path = withSlashes(folder);
  if (/\/(vendor\/(bundle|cache)|pkg\/mod|\.cargo\/(registry|git))$/.test(path) && !names.includes('go.mod'))
    return true;
  return path.endsWith('/vendor') && VENDOR_MARKS.some((mark) => disk.kindOf(join(folder, mark)));
}

/** Patterns as in .gitignore, and the folder that they start from. */
export interface Rules {
  folder: string;
  patterns: Ignore;
}

export const rulesOf = (folder: string, patterns: string | string[]): Rules => ({
  folder,
  patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns),
});

function rulesIn(disk: Disk, folder: string, file: string): Rules[] {
  const bytes = disk.read(join(folder, file));
  return bytes ? [rulesOf(folder, textOfFile(bytes))] : [];
}

function applied({ folder, patterns }: Rules, path: string, isFolder: boolean) {
  const way = withSlashes(relative(folder, path));
  return way && isWithin(folder, path)
    ? patterns.test(isFolder ? `${way}/` : way)
    : { ignored: false, unignored: false };
}

/** The nearest file that says anything decides. */
const isIgnored = (rules: Rules[], path: string, isFolder: boolean) =>
  rules.map((each) => applied(each, path, isFolder)).findLast(({ ignored, unignored }) => ignored || unignored)
    ?.ignored;

/** A folder and those above it up to its repository's root, nearest first. Undefined outside a repository. */
export function upToRepository(disk: Disk, folder: string): string[] | undefined {
  if (disk.kindOf(join(folder, '.git'))) return [folder];
  const above = dirname(folder) === folder ? undefined : upToRepository(disk, dirname(folder));
  return above && [folder, ...above];
}

export interface Walked {
  path: string;
  /** By .gitignore. Nothing in an ignored folder is listed at all. */
  ignored: boolean;
}

function* below(disk: Disk, folder: string, inherited: Rules[], excluded: Rules[], isTop: boolean): Iterable<Walked> {
  const entries = disk.list(folder).sort((a, b) => (a.name < b.name ? -1 : 1));
  const names = entries.map(({ name }) => name);
  if (!isTop && isInstalled(disk, folder, names)) return;
  // Rules that ignore this very folder were overruled, by the user or by a nearer file.
  const holding = (all: Rules[]) => all.filter((each) => !applied(each, folder, true).ignored);
  const rules = [...holding(inherited), ...(names.includes('.gitignore') ? rulesIn(disk, folder, '.gitignore') : [])];
  const leftOut = holding(excluded);

  for (const entry of entries) {
    const [path, isFolder] = [join(folder, entry.name), entry.kind === 'folder'];
    if (isIgnored(leftOut, path, isFolder)) continue;
    const ignored = isIgnored(rules, path, isFolder) ?? false;
    if (entry.kind === 'file') yield { path, ignored };
    else if (isFolder && !ignored && !INSTALLED.includes(entry.name)) yield* below(disk, path, rules, leftOut, false);
  }
}

export function walk(disk: Disk, folder: string, excluded: Rules[]): Iterable<Walked> {
  const chain = upToRepository(disk, folder)?.toReversed() ?? [];
  const inherited = [
    ...chain.slice(0, 1).flatMap((root) => rulesIn(disk, root, '.git/info/exclude')),
    ...chain.slice(0, -1).flatMap((above) => rulesIn(disk, above, '.gitignore')),
  ];
  return below(disk, folder, inherited, excluded, true);
}
