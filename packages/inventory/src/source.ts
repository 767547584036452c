import { FileFault } from './fault.ts';
import type { Document } from './syntax/document.ts';
import { parseJson } from './syntax/json.ts';
import { textOfFile } from './syntax/text.ts';

/** The files around one. Paths start at its folder, and have forward slashes. */
export interface Neighbours {
  /** Undefined when there is no such file. */
  read(path: string): Uint8Array | undefined;
  /** The files that match any of the patterns, outside installed dependencies. A pattern may start with `!`. */
  find(globs: string[]): string[];
}

const ALONE: Neighbours = { read: () => undefined, find: () => [] };

/** How much of a file's start is searched for the marker of a format. */
export const HEAD_CHARS = 16 * 1024;

/** A file to read. */
export interface Source {
  /** As far as it is known. It may be empty, or say nothing about the format. */
  path: string;
  /** With `\n` as the only line end. */
  text: string;
  /** It starts as JSON does. */
  isJson: boolean;
  /** The text as strict JSON, parsed once. Throws FileFault. */
  json: () => Document;
  /** Reads a file beside this one, such as its manifest, if that exists. A FileFault from `read` is given its path. */
  beside: <Value>(path: string, read: (text: string) => Value) => Value | undefined;
  find: Neighbours['find'];
}

export function sourceOf(bytes: Uint8Array, path = '', neighbours = ALONE): Source {
  const text = textOfFile(bytes);
  let json: Document | undefined;
  return {
    path,
    text,
    isJson: /^\s*(\{|\[\s*[{"\]\d]|\[{3})/.test(text),
    json: () => (json ??= parseJson(text)),
    beside(other, read) {
      try {
        const found = neighbours.read(other);
        return found && read(textOfFile(found));
      } catch (error) {
        throw error instanceof FileFault ? new FileFault(error.message, error.line, error.file ?? other) : error;
      }
    },
    find: (globs) => neighbours.find(globs),
  };
}
