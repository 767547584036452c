// Dropped files, as a disk whose root holds them.
import { basename, dirname, join, normalize, relative } from 'node:path';
import { MAX_FILE_BYTES, tooLarge } from '@assay/inventory';
import { isWithin, type Disk } from '@assay/scan';
import picomatch from 'picomatch';

export const ROOT = '/';

export interface DroppedFile {
  /** Its name, after those of the dropped folders that it is in. */
  path: string;
  size: number;
  /** Its first bytes. Only what is needed is read, since a folder may hold anything. */
  bytes(length: number): Uint8Array;
}

/** What a browser or a file manager adds to the name of a copy, as in `package (1).json` and `yarn copy 2.lock`. */
const COPY_MARK = /(?: ?\(\d+\)| (?:- )?copy(?: \d+| \(\d+\))?)(?=(?:\.\w+)*$)/i;

/** A copy gets its first name back where that is free, since names tell formats and lead to manifests. */
function placed(dropped: DroppedFile[]): Map<string, DroppedFile> {
  const given = new Set(dropped.map(({ path }) => path));
  const files = new Map<string, DroppedFile>();
  for (const file of dropped) {
    const original = file.path.includes('/') ? file.path : file.path.replace(COPY_MARK, '');
    const path = given.has(original) || files.has(ROOT + original) ? file.path : original;
    if (files.has(ROOT + path)) throw new Error(`Two files are called ${path}. Drop their folders, or one at a time.`);
    files.set(ROOT + path, file);
  }
  return files;
}

/** The names in each folder. */
function foldersOf(paths: Iterable<string>): Map<string, Set<string>> {
  const folders = new Map([[ROOT, new Set<string>()]]);
  for (let path of paths)
    for (; path !== ROOT; path = dirname(path))
      folders.set(dirname(path), (folders.get(dirname(path)) ?? new Set<string>()).add(basename(path)));
  return folders;
}

export function droppedDisk(dropped: DroppedFile[]): Disk {
  const files = placed(dropped);
  const folders = foldersOf(files.keys());
  const below = (folder: string) => [...files.keys()].filter((path) => isWithin(folder, path));

  function read(path: string): Uint8Array | undefined {
    const file = files.get(path);
    if (file && file.size > MAX_FILE_BYTES) throw tooLarge();
    return file?.bytes(file.size);
  }

  return {
    current: () => ROOT,
    kindOf: (path) => (files.has(path) ? 'file' : folders.has(path) ? 'folder' : undefined),
    list: (folder) =>
      [...(folders.get(folder) ?? [])].map((name) => ({
        name,
        kind: files.has(join(folder, name)) ? 'file' : 'folder',
      })),
    read,
    readNamed: (path) => Promise.resolve(read(path) ?? new Uint8Array()),
    startOf: (path, length) => files.get(path)?.bytes(length) ?? new Uint8Array(),
    find(folder, globs, ignore) {
      const unwanted = globs.filter((glob) => glob.startsWith('!')).map((glob) => normalize(glob.slice(1)));
      const wanted = globs.filter((glob) => !glob.startsWith('!'));
      const matches = picomatch(wanted, { ignore: [...ignore, ...unwanted] });
      return [...files.keys()].map((path) => relative(folder, path)).filter((path) => matches(path));
    },
    // There is no git to ask, and to scan an ignored lock file does less harm than to miss a committed one.
    tracked: (folder) => new Set(below(folder)),
    shown: (path) => files.get(path)?.path ?? relative(ROOT, path),
  };
}
