// The files that a scan reads, which are a machine's own or those dropped on the portal.
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { FileFault } from '@assay/inventory';
import { messageOf } from '@assay/text';

export const STDIN = '-';

/** Paths are absolute. Reading throws FileFault for a file that is too large. */
export interface Disk {
  /** The folder in which the user stands. */
  current(): string;
  /** Undefined for what is missing. */
  kindOf(path: string): 'file' | 'folder' | 'other' | undefined;
  /** A link to a folder is `other`, since it may lead out of the project or in a circle. */
  list(folder: string): { name: string; kind: 'file' | 'folder' | 'other' }[];
  /** Undefined for what is missing or no regular file. */
  read(path: string): Uint8Array | undefined;
  /** A file that is to be scanned, which may be a pipe or STDIN. */
  readNamed(path: string): Promise<Uint8Array>;
  /** A file's first bytes. There are none when it cannot be read. */
  startOf(path: string, length: number): Uint8Array;
  /** The files that match, from `folder` and with forward slashes. A glob may start with `!`. */
  find(folder: string, globs: string[], ignore: string[]): string[];
  /** The files below a folder that count as committed, although .gitignore covers them. */
  tracked(folder: string): Set<string>;
  /** As reports name it. */
  shown(path: string): string;
}

export const withSlashes = (path: string) => path.split(sep).join('/');

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** A file that another one names. */
export const besidePath = (disk: Disk, path: string, other: string) =>
  resolve(path === STDIN ? disk.current() : dirname(path), other);

/** The folder that a path names, or that holds it. Standard input is in the current one. */
export const folderOf = (disk: Disk, path: string) =>
  path === STDIN ? disk.current() : disk.kindOf(path) === 'folder' ? path : dirname(path);

/** As in "app/yarn.lock:12: it has an unresolved merge conflict". */
export function describeFault(disk: Disk, path: string, error: unknown): string {
  if (!(error instanceof FileFault)) return `${disk.shown(path)}: ${messageOf(error)}`;
  const file = disk.shown(error.file ? besidePath(disk, path, error.file) : path);
  return `${file}${error.line ? `:${error.line}` : ''}: ${error.message}`;
}
