// Reading users' files within the limits, and naming them.
import { closeSync, createReadStream, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { constants, gunzipSync } from 'node:zlib';
import { FileFault, HEAD_CHARS, isGzip, MAX_FILE_BYTES, tooLarge } from '@assay/inventory';
import { userPath } from '@assay/terminal';
import { messageOf } from '@assay/text';

export const STDIN = '-';

export const withSlashes = (path: string) => path.split(sep).join('/');

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** As reports name it: from the current folder when it is in there. */
export const shownPath = (path: string) =>
  path === STDIN ? path : withSlashes(isWithin(userPath('.'), path) ? relative(userPath('.'), path) || '.' : path);

/** A file that another one names. */
export const besidePath = (path: string, other: string) =>
  resolve(path === STDIN ? userPath('.') : dirname(path), other);

export function statOf(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** Undefined for what is missing or no regular file. Reading a pipe or a device might never end. */
export function readRegular(path: string): Buffer | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_FILE_BYTES) throw tooLarge();
  return readFileSync(path);
}

/** A file that the user named, which may be a pipe. */
export async function readNamed(path: string): Promise<Buffer> {
  const whole = path === STDIN ? undefined : readRegular(path);
  if (whole) return whole;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (path === STDIN ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_FILE_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A file's start, inflated. It is empty when the file cannot be read. */
export function peek(path: string): Uint8Array {
  const head = Buffer.alloc(HEAD_CHARS);
  try {
    const file = openSync(path, 'r');
    const bytes = head.subarray(0, readSync(file, head));
    closeSync(file);
    return isGzip(bytes) ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, HEAD_CHARS) : bytes;
  } catch {
    return new Uint8Array();
  }
}

/** As in "app/yarn.lock:12: it has an unresolved merge conflict". */
export function describeFault(path: string, error: unknown): string {
  if (!(error instanceof FileFault)) return `${shownPath(path)}: ${messageOf(error)}`;
  const file = shownPath(error.file ? besidePath(path, error.file) : path);
  return `${file}${error.line ? `:${error.line}` : ''}: ${error.message}`;
}

/** The folder that a path names, or that holds it. Standard input is in the current one. */
export const folderOf = (path: string) =>
  path === STDIN ? userPath('.') : statOf(path)?.isDirectory() ? path : dirname(path);
