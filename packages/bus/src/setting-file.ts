import { readFileSync } from 'node:fs';
import { BadSetting } from '@assay/runtime';

/** Reads and parses the file that a setting names. An error repeats neither: the path may be a pasted secret. */
export function loadFile<Parsed>(
  setting: string,
  path: string,
  holds: string,
  parse: (data: Buffer) => Parsed,
): Parsed {
  let data: Buffer;
  try {
    data = readFileSync(path);
  } catch (error) {
    throw new BadSetting(`${setting}: the file cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
  try {
    return parse(data);
  } catch {
    throw new BadSetting(`${setting}: the file does not hold ${holds}`);
  }
}
