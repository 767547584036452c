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
import { besidePath, describeFault, STDIN, withSlashes, type Disk } from './disk.ts';
import { INSTALLED } from './installed.ts';
import { walk, type Rules, type Walked } from './walk.ts';

export interface Collected {
  files: { path: string; inventory: Inventory }[];
  /** Files that declare dependencies which no file that was read pins. */
  unlocked: { path: string; reason: string }[];
}

const MAX_LISTED_FAULTS = 10;

/** Some files are damaged, or are no lock file or SBOM. */
export class Unreadable extends Error {
  constructor(
    /** What is wrong, by the path of the file that was being read. */
    readonly faults: Map<string, string>,
    advice = '',
  ) {
    const all = [...new Set(faults.values())];
    const more = all.length > MAX_LISTED_FAULTS ? [`${all.length - MAX_LISTED_FAULTS} more files`] : [];
    const listed = [...all.slice(0, MAX_LISTED_FAULTS), ...more].map((fault) => fault.replace(/\.$/, ''));
    super(`Cannot scan ${listed.join('; nor ')}${advice}`);
  }
}

const IN_INSTALLED = INSTALLED.map((name) => `**/${name}/**`);

const neighboursOf = (disk: Disk, path: string): Neighbours => ({
  read: (other) => (path === STDIN ? undefined : disk.read(besidePath(disk, path, other))),
  find: (globs) => (path === STDIN ? [] : disk.find(dirname(path), globs, IN_INSTALLED).sort()),
});

/** A file's name may tell its format or that it is for development, and so may its folder's. Those above do not. */
const nameOf = (path: string) => (path === STDIN ? path : withSlashes(relative(dirname(dirname(path)), path)));

/** Git does not ignore a file that is committed. It is asked only when a lock file depends on the answer. */
function filesIn(disk: Disk, folder: string, excluded: Rules[]): Walked[] {
  const walked = [...walk(disk, folder, excluded)];
  if (!walked.some(({ path, ignored }) => ignored && formatNamed(nameOf(path)))) return walked;
  const tracked = disk.tracked(folder);
  return walked.map(({ path, ignored }) => ({ path, ignored: ignored && !tracked.has(path) }));
}

function unlockedAmong(disk: Disk, walked: Walked[], files: Collected['files']): Collected['unlocked'] {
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
  const read = new Set(files.map(({ path }) => path));
  return walked.flatMap(({ path, ignored }) => {
    const manifest = ignored || read.has(path) ? undefined : manifestNamed(basename(path));
    if (!manifest) return [];
    const place = manifest.ecosystem && `${manifest.ecosystem} ${dirname(path)}`;
    if (place && locked.has(place)) return [];
    if (manifest.declares && !manifest.declares.test(textOfFile(disk.read(path) ?? new Uint8Array()))) return [];
    const isIgnored = place && ignoredLocks.has(place);
    return { path, reason: isIgnored ? 'its lock file is in .gitignore. Name that file to scan it' : manifest.reason };
  });
}

/** `paths` are absolute, or `-`. Throws Unreadable when any file is damaged, since a shorter list would pass for a clean one. */
export async function collect(
  disk: Disk,
  paths: string[],
  excludedIn: (folder: string) => Rules[],
  others: string[],
): Promise<Collected> {
  const folders = paths.filter((path) => path !== STDIN && disk.kindOf(path) === 'folder');
  const named = paths.filter((path) => !folders.includes(path));
  const found = folders.flatMap((folder) => filesIn(disk, folder, excludedIn(folder)));
  const walked = [...new Map(found.map((file) => [file.path, file])).values()];

  const files: Collected['files'] = [];
  const faults = new Map<string, string>();
  for (const path of new Set(named)) {
    try {
      files.push({
        path,
        inventory: readInventory(await disk.readNamed(path), nameOf(path), neighboursOf(disk, path)),
      });
    } catch (error) {
      const isManifest = manifestNamed(basename(path))?.declares && disk.kindOf(path);
      const advice = `${disk.shown(path)}: it is a manifest, and not an SBOM or a lock file. Scan its folder`;
      faults.set(path, isManifest ? advice : describeFault(disk, path, error));
    }
  }
  const done = new Set([...named, ...others]);
  for (const { path, ignored } of walked) {
    if (ignored || done.has(path) || !mayList(nameOf(path), (length) => disk.startOf(path, length))) continue;
    try {
      const inventory = readFound(await disk.readNamed(path), nameOf(path), neighboursOf(disk, path));
      if (inventory) files.push({ path, inventory });
    } catch (error) {
      faults.set(path, describeFault(disk, path, error));
    }
  }

  if (faults.size === 0) return { files, unlocked: unlockedAmong(disk, walked, files) };
  const advice = folders.length > 0 ? '. To leave a file out, list it under `exclude` in assay.yaml' : '';
  throw new Unreadable(faults, advice);
}
