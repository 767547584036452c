import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { decodeText } from '@assay/text';
import { userPath } from './paths.ts';

/** A file that someone names on the command line, or standard input for `-`. */
export function readInput(file: string): Promise<Buffer> {
  return (file === '-' ? buffer(process.stdin) : readFile(userPath(file))).catch((cause: unknown) => {
    throw new Error(`Cannot read ${file}`, { cause });
  });
}

export async function readJsonInput(file: string): Promise<unknown> {
  const bytes = await readInput(file);
  try {
    return JSON.parse(decodeText(bytes));
  } catch (cause) {
    throw new Error(`${file} is not valid JSON`, { cause });
  }
}
