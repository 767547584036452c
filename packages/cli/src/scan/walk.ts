// Lists the files below a folder that belong to the project.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { textOfFile } from '@assay/inventory';
import ignore, { type Ignore } from 'ignore';
import { isWithin, readRegular, statOf, withSlashes } from './files.ts';

/** Folders that hold only installed dependencies or a tool's own state. */
export const INSTALLED = [
  ...['node_modules', 'bower_components', 'jspm_packages', '.yarn', '.pnpm-store', '.npm'],
  ...['site-packages', 'dist-packages', '__pypackages__', '.tox', '.nox', '.eggs'],
  ...['.git', '.hg', '.svn', '.gradle', '.m2', '.nuget', '.terraform', '.assay'],
];

/** What a tool leaves in a folder that it filled, whatever that is called: a virtual environment, a cache, a crate. */
const INSTALLED_MARKS = ['pyvenv.cfg', 'conda-meta', 'CACHEDIR.TAG', '.cargo-checksum.json'];
/** The same for `vendor`, which may as well hold the project's own code: Go, Composer and Bundler. */
const VENDOR_MARKS = ['modules.txt', 'autoload.php', 'composer/installed.json'];

function isInstalled(folder: string, names: string[]): boolean {
  if (INSTALLED_MARKS.some((mark) => names.includes(mark))) return true;
  const path = withSlashes(folder);
  if (/\/(vendor\/(bundle|cache)|pkg\/mod|\.cargo\/(registry|git))$/.test(path) && !names.includes('go.mod'))
    return true;
  return path.endsWith('/vendor') && VENDOR_MARKS.some((mark) => existsSync(join(folder, mark)));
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

function rulesIn(folder: string, file: string): Rules[] {
  const bytes = readRegular(join(folder, file));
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
export function upToRepository(folder: string): string[] | undefined {
  if (existsSync(join(folder, '.git'))) return [folder];
  const above = dirname(folder) === folder ? undefined : upToRepository(dirname(folder));
  return above && [folder, ...above];
}

/** The files below a folder that are committed although .gitignore covers them. Without git there are none. */
export function trackedThoughIgnored(folder: string): Set<string> {
  // A repository's own settings could name a program to run as `fsmonitor`.
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  const { stdout } = spawnSync('git', args, { cwd: folder, encoding: 'utf8', timeout: 10_000 });
  return new Set((stdout ?? '').split('\0').map((path) => join(folder, path)));
}

export interface Walked {
  path: string;
  /** By .gitignore. Nothing in an ignored folder is listed at all. */
  ignored: boolean;
}

function* below(folder: string, inherited: Rules[], excluded: Rules[], isTop: boolean): Iterable<Walked> {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  const names = entries.map(({ name }) => name);
  if (!isTop && isInstalled(folder, names)) return;
  // Rules that ignore this very folder were overruled, by the user or by a nearer file.
  const holding = (all: Rules[]) => all.filter((each) => !applied(each, folder, true).ignored);
  const rules = [...holding(inherited), ...(names.includes('.gitignore') ? rulesIn(folder, '.gitignore') : [])];
  const leftOut = holding(excluded);

  for (const entry of entries) {
    const [path, isFolder] = [join(folder, entry.name), entry.isDirectory()];
    if (isIgnored(leftOut, path, isFolder)) continue;
    const ignored = isIgnored(rules, path, isFolder) ?? false;
    // A link to a folder is not followed, since it may lead out of the project or in a circle.
    if (entry.isFile() || (entry.isSymbolicLink() && statOf(path)?.isFile())) yield { path, ignored };
    else if (isFolder && !ignored && !INSTALLED.includes(entry.name)) yield* below(path, rules, leftOut, false);
  }
}

export function walk(folder: string, excluded: Rules[]): Iterable<Walked> {
  const chain = upToRepository(folder)?.toReversed() ?? [];
  const inherited = [
    ...chain.slice(0, 1).flatMap((root) => rulesIn(root, '.git/info/exclude')),
    ...chain.slice(0, -1).flatMap((above) => rulesIn(above, '.gitignore')),
  ];
  return below(folder, inherited, excluded, true);
}
