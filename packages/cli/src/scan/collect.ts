// Reads every lock file and SBOM that a scan is pointed at.
import { basename, dirname, relative, resolve } from 'node:path';
import {
  formatNamed,
  manifestNamed,
  mayList,
  readFound,
  readInventory,
  textOfFile,
  type Inventory,
  type Neighbours,
} from '@assay/inventory';
import { globSync } from 'tinyglobby';
import {
  besidePath,
  describeFault,
  peek,
  readNamed,
  readRegular,
  shownPath,
  statOf,
  STDIN,
  withSlashes,
} from './files.ts';
import { INSTALLED, trackedThoughIgnored, walk, type Rules, type Walked } from './walk.ts';

export interface Collected {
  files: { path: string; inventory: Inventory }[];
  /** Files that declare dependencies which no file that was read pins. */
  unlocked: { path: string; reason: string }[];
}

const MAX_LISTED_FAULTS = 10;

const neighboursOf = (path: string): Neighbours => ({
  read: (other) => (path === STDIN ? undefined : readRegular(besidePath(path, other))),
  find: (globs) =>
    path === STDIN
      ? []
      : globSync(globs, {
          cwd: dirname(path),
          ignore: INSTALLED.map((name) => `**/${name}/**`),
          expandDirectories: false,
          followSymbolicLinks: false,
        }).sort(),
});

/** A file's name may tell its format or that it is for development, and so may its folder's. Those above do not. */
const nameOf = (path: string) => (path === STDIN ? path : withSlashes(relative(dirname(dirname(path)), path)));

/** Git does not ignore a file that is committed. It is asked only when a lock file depends on the answer. */
function filesIn(folder: string, excluded: Rules[]): Walked[] {
  const walked = [...walk(folder, excluded)];
  if (!walked.some(({ path, ignored }) => ignored && formatNamed(nameOf(path)))) return walked;
  const tracked = trackedThoughIgnored(folder);
  return walked.map(({ path, ignored }) => ({ path, ignored: ignored && !tracked.has(path) }));
}

function unlockedAmong(walked: Walked[], files: Collected['files']): Collected['unlocked'] {
  const locked = new Set(
    files.flatMap(({ path, inventory: { ecosystem, folders } }) =>
      folders.map((folder) => `${ecosystem} ${resolve(dirname(path), folder)}`),
    ),
  );
  const ignoredLocks = new Set(
    walked
      .filter(({ ignored }) => ignored)
      .map(({ path }) => `${formatNamed(nameOf(path))?.ecosystem} ${dirname(path)}`),
  );
  return walked.flatMap(({ path, ignored }) => {
    const manifest = ignored ? undefined : manifestNamed(basename(path));
    if (!manifest) return [];
    const place = manifest.ecosystem && `${manifest.ecosystem} ${dirname(path)}`;
    if (place && locked.has(place)) return [];
    if (manifest.declares && !manifest.declares.test(textOfFile(readRegular(path) ?? new Uint8Array()))) return [];
    const isIgnored = place && ignoredLocks.has(place);
    return { path, reason: isIgnored ? 'its lock file is in .gitignore. Name that file to scan it' : manifest.reason };
  });
}

/** `paths` are absolute, or `-`. Throws when any file is damaged, since a shorter list would pass for a clean one. */
export async function collect(
  paths: string[],
  excludedIn: (folder: string) => Rules[],
  others: string[],
): Promise<Collected> {
  const folders = paths.filter((path) => path !== STDIN && statOf(path)?.isDirectory());
  const named = paths.filter((path) => !folders.includes(path));
  const found = folders.flatMap((folder) => filesIn(folder, excludedIn(folder)));
  const walked = [...new Map(found.map((file) => [file.path, file])).values()];

  const files: Collected['files'] = [];
  const faults = new Set<string>();
  for (const path of new Set(named)) {
    try {
      files.push({ path, inventory: readInventory(await readNamed(path), nameOf(path), neighboursOf(path)) });
    } catch (error) {
      const isManifest = manifestNamed(basename(path))?.declares && statOf(path);
      const advice = `${shownPath(path)}: it is a manifest, and not an SBOM or a lock file. Scan its folder`;
      faults.add(isManifest ? advice : describeFault(path, error));
    }
  }
  const done = new Set([...named, ...others]);
  for (const { path, ignored } of walked) {
    if (ignored || done.has(path) || !mayList(nameOf(path), () => peek(path))) continue;
    try {
      const inventory = readFound(await readNamed(path), nameOf(path), neighboursOf(path));
      if (inventory) files.push({ path, inventory });
    } catch (error) {
      faults.add(describeFault(path, error));
    }
  }

  if (faults.size === 0) return { files, unlocked: unlockedAmong(walked, files) };
  const more = faults.size > MAX_LISTED_FAULTS ? [`${faults.size - MAX_LISTED_FAULTS} more files`] : [];
  const listed = [...[...faults].slice(0, MAX_LISTED_FAULTS), ...more].map((fault) => fault.replace(/\.$/, ''));
  const advice = folders.length > 0 ? '. To leave a file out, list it under `exclude` in assay.yaml' : '';
  throw new Error(`Cannot scan ${listed.join('; nor ')}${advice}`);
}
