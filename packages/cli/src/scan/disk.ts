// This machine's files, read within the limits.
import { spawnSync } from 'node:child_process';
import { closeSync, createReadStream, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { MAX_FILE_BYTES, tooLarge } from '@assay/inventory';
import { isWithin, STDIN, withSlashes, type Disk } from '@assay/scan';
import { userPath } from '@assay/terminal';
import { globSync } from 'tinyglobby';

function statOf(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function kindOf(path: string) {
  const stats = statOf(path);
  return stats && (stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other');
}

const list: Disk['list'] = (folder) =>
  readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const isFile = entry.isFile() || (entry.isSymbolicLink() && kindOf(join(folder, entry.name)) === 'file');
    return { name: entry.name, kind: isFile ? 'file' : entry.isDirectory() ? 'folder' : 'other' };
  });

/** Reading a pipe or a device might never end. */
function read(path: string): Buffer | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_FILE_BYTES) throw tooLarge();
  return readFileSync(path);
}

async function readNamed(path: string): Promise<Buffer> {
  const whole = path === STDIN ? undefined : read(path);
  if (whole) return whole;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (path === STDIN ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_FILE_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function startOf(path: string, length: number): Uint8Array {
  const head = Buffer.alloc(length);
  try {
    const file = openSync(path, 'r');
    const bytes = head.subarray(0, readSync(file, head));
    closeSync(file);
    return bytes;
  } catch {
    return new Uint8Array();
  }
}

/** Without git there are none. */
function tracked(folder: string): Set<string> {
  // A repository's own settings could name a program to run as `fsmonitor`.
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  const { stdout } = spawnSync('git', args, { cwd: folder, encoding: 'utf8', timeout: 10_000 });
  return new Set((stdout ?? '').split('\0').map((path) => join(folder, path)));
}

const current = () => userPath('.');

export const DISK: Disk = {
  ...{ current, kindOf, list, read, readNamed, startOf, tracked },
  find: (cwd, globs, ignore) => globSync(globs, { cwd, ignore, expandDirectories: false, followSymbolicLinks: false }),
  // From the current folder, when it is in there.
  shown: (path) =>
    path === STDIN ? path : withSlashes(isWithin(current(), path) ? relative(current(), path) || '.' : path),
};
