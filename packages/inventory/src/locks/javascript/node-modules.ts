// Installed packages as nested folders, in which a dependency is found as Node finds it.
import { FileFault } from '../../fault.ts';
import { MAX_TEXT_DEPTH, pastLimit } from '../../syntax/limits.ts';
import type { Entry } from '../format.ts';

export interface Folder {
  depth: number;
  outer?: Folder;
  inner?: Map<string, Folder>;
  entry?: Entry;
}

/** Makes the folders that are not there yet. */
export function folderAt(start: Folder, steps: string[], line: number): Folder {
  if (start.depth + steps.length > MAX_TEXT_DEPTH)
    throw new FileFault(pastLimit('is nested deeper', MAX_TEXT_DEPTH, 'levels').message, line);
  return steps.reduce((outer, step) => {
    const folder = outer.inner?.get(step) ?? { depth: outer.depth + 1, outer };
    (outer.inner ??= new Map()).set(step, folder);
    return folder;
  }, start);
}

export function nearest(start: Folder, step: string): Entry | undefined {
  for (let folder: Folder | undefined = start; folder; folder = folder.outer) {
    const entry = folder.inner?.get(step)?.entry;
    if (entry) return entry;
  }
  return undefined;
}
