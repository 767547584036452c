// The files that were dropped, with those in folders.
import { INSTALLED } from '@assay/scan/installed';
import { count } from './format.ts';

export interface Dropped {
  /** Its name, after those of the dropped folders that it is in. */
  path: string;
  file: File;
}

const MAX_FILES = 100_000;

/** A reader gives a folder's entries a few at a time, and none at the end. */
async function* entriesIn(folder: FileSystemDirectoryEntry): AsyncIterable<FileSystemEntry> {
  const reader = folder.createReader();
  const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let some = await next(); some.length > 0; some = await next()) yield* some;
}

async function* filesIn(folder: FileSystemDirectoryEntry): AsyncIterable<Dropped> {
  for await (const entry of entriesIn(folder)) {
    if (entry.isFile) {
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      yield { path: entry.fullPath.slice(1), file };
    } else if (!INSTALLED.includes(entry.name)) yield* filesIn(entry as FileSystemDirectoryEntry);
  }
}

/** It must be called during the drop event, after which the browser empties the transfer. */
export async function droppedFiles({ items }: DataTransfer): Promise<Dropped[]> {
  const tops = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found: Dropped[] = [];
  for (const { entry, file } of tops) {
    if (entry?.isDirectory) {
      for await (const each of filesIn(entry as FileSystemDirectoryEntry))
        if (found.push(each) > MAX_FILES)
          throw new Error(`${entry.name} holds more than ${count(MAX_FILES)} files. Drop the lock files themselves.`);
    } else if (file) found.push({ path: file.name, file });
  }
  if (found.length > 0) return found;
  const folder = tops.find(({ entry }) => entry)?.entry?.name;
  throw new Error(`${folder ?? 'What was dropped'} holds no file. Drop a lock file, an SBOM or a project’s folder.`);
}
