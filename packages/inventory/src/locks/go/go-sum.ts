import { FileFault } from '../../fault.ts';
import type { Module } from './directives.ts';
import { isExact } from './versions.ts';

export const GO_SUM = 'go.sum';

/** The modules whose code was downloaded. Of the others, Go read only the go.mod file. */
export function downloadedModules(text: string): Module[] {
  return text.split('\n').flatMap((content, at) => {
    const [name = '', version = '', hash = '', ...rest] = content.trim().split(/\s+/);
    if (name === '') return [];
    if (rest.length > 0 || !hash.includes(':') || !isExact(version.replace(/\/go\.mod$/, '')))
      throw new FileFault('a line is not a module, a version and a hash', at + 1);
    return version.endsWith('/go.mod') ? [] : [{ name, version, file: GO_SUM, line: at + 1, direct: false }];
  });
}
