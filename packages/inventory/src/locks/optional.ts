import { FileFault } from '../fault.ts';
import type { Source } from '../source.ts';

/** Reads a manifest that only adds detail to a lock file. One that cannot be read counts as missing. */
export function optionalBeside<Value>(source: Source, path: string, read: (text: string) => Value): Value | undefined {
  try {
    return source.beside(path, read);
  } catch (error) {
    if (error instanceof FileFault) return undefined;
    throw error;
  }
}
