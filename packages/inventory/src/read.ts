// Decides which format a file is in, and reads it.
import { FileFault } from './fault.ts';
import type { Inventory } from './inventory.ts';
import type { Format } from './locks/format.ts';
import { FORMATS } from './locks/index.ts';
import { listLock } from './locks/list.ts';
import { listSbom } from './sbom/list.ts';
import { holdsSbom } from './sbom/unwrap.ts';
import { HEAD_CHARS, sourceOf, type Neighbours, type Source } from './source.ts';
import { requireBoundedText, requireFewPackages } from './syntax/limits.ts';
import { lineFinder } from './syntax/lines.ts';

const CONFLICT = /^<{7}(?: |$)/m;

/** Zip, and tar, whose mark follows the first file's header. */
const ARCHIVE = /^PK\p{Cc}{2}|^.{100,256}\0ustar/su;
const BINARY = /^%PDF-|\0/;

export const formatNamed = (path: string) => FORMATS.find(({ fileName }) => fileName.test(path.replace(/\.gz$/i, '')));

/** The format that the content is in. That of the file's name is tried first. */
export function formatIn(source: Source): Format | undefined {
  const [named, head] = [formatNamed(source.path), source.text.slice(0, HEAD_CHARS)];
  return [...(named ? [named] : []), ...FORMATS].find(
    ({ marker, recognises }) => recognises?.(source) ?? (!source.isJson && marker.test(head)),
  );
}

export function readSource(source: Source): Inventory {
  const { text, path, isJson } = source;
  if (text.trim() === '') throw new FileFault('it is empty', 1);
  const head = text.slice(0, HEAD_CHARS);
  if (ARCHIVE.test(head)) throw new FileFault('it is an archive. Unpack it first');
  if (!isJson && !formatNamed(path) && BINARY.test(head))
    throw new FileFault('it is not text, so it is no lock file or SBOM');
  if (!isJson) requireBoundedText(text);
  const conflict = CONFLICT.exec(text);
  if (conflict) throw new FileFault('it has an unresolved merge conflict', lineFinder(text)(conflict.index));
  if (/^\s*</.test(text)) throw new FileFault('XML is not supported. Write the SBOM as JSON');

  // A file that nothing recognises gets the error of the format that its name promises.
  const expected = () => formatNamed(path) ?? (isJson ? undefined : formatNamed('requirements.txt'));
  const format = formatIn(source) ?? (isJson && holdsSbom(source.json().value) ? undefined : expected());
  if (!format) return listSbom(source);
  const lock = format.read(source);
  requireFewPackages(lock.entries.length);
  return listLock(format, lock);
}

/** What a lock file or an SBOM lists. Throws FileFault. */
export const readInventory = (bytes: Uint8Array, path?: string, neighbours?: Neighbours) =>
  readSource(sourceOf(bytes, path, neighbours));
