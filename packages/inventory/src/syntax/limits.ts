// What is refused before it is parsed. A parser takes many times the memory of its text.
import { MAX_SBOM_COMPONENTS } from '@assay/api';
import { FileFault } from '../fault.ts';

const MIB = 1024 * 1024;

/** Of any file, counted after inflating. */
export const MAX_FILE_BYTES = 64 * MIB;
const MAX_LINES = 3_000_000;

/** Enough for every component of a request to be the child of the one before. */
export const MAX_JSON_DEPTH = 2 * MAX_SBOM_COMPONENTS + 100;
export const MAX_JSON_VALUES = 3_000_000;

/** Of the formats that are not JSON. */
const MAX_TEXT_CHARS = 32 * MIB;
const MAX_TEXT_VALUES = 1_000_000;
const MAX_DOTS = 2_000_000;
export const MAX_TEXT_DEPTH = 100;

/** Of one file. */
export const MAX_PACKAGES = 200_000;

export const pastLimit = (what: string, limit: number, unit: string) =>
  new FileFault(`it ${what} than the limit of ${limit.toLocaleString('en')} ${unit}`);

export const tooLarge = (maxBytes = MAX_FILE_BYTES) => pastLimit('is larger', maxBytes / MIB, 'MiB');

export function requireFewPackages(count: number): void {
  if (count > MAX_PACKAGES) throw pastLimit('has more', MAX_PACKAGES, 'packages');
}

/** Which limit JSON text passes. An escape in a string counts as a value, since it costs as much. */
export function jsonExcess(text: string): 'depth' | 'values' | undefined {
  let values = 0;
  for (let at = 0, depth = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 0x22) {
      while (++at < text.length && text.charCodeAt(at) !== 0x22) {
        if (text.charCodeAt(at) !== 0x5c) continue;
        at++;
        values++;
      }
    } else if (code === 0x5d || code === 0x7d) depth--;
    else if (code === 0x2c || code === 0x5b || code === 0x7b) {
      values++;
      if (code !== 0x2c && ++depth > MAX_JSON_DEPTH) return 'depth';
    }
  }
  return values > MAX_JSON_VALUES ? 'values' : undefined;
}

export function requireBoundedJson(text: string): void {
  const excess = jsonExcess(text);
  if (excess === 'depth') throw pastLimit('is nested deeper', MAX_JSON_DEPTH, 'levels');
  if (excess === 'values') throw pastLimit('has more', MAX_JSON_VALUES, 'values');
}

/** `separator` has the flag `g`. */
function requireAtMost(limit: number, separator: RegExp, unit: string, text: string): void {
  if (text.length <= limit) return;
  for (let count = 0; separator.test(text);) if (++count > limit) throw pastLimit('has more', limit, unit);
}

export const requireBoundedLines = (text: string) => requireAtMost(MAX_LINES, /\r\n?|\n/g, 'lines', text);

/** In TOML, each dot of a key makes a table. */
export const requireBoundedDots = (text: string) => requireAtMost(MAX_DOTS, /\./g, 'dots', text);

export function requireBoundedText(text: string): void {
  if (text.length > MAX_TEXT_CHARS) throw tooLarge(MAX_TEXT_CHARS);
  requireAtMost(MAX_TEXT_VALUES, /[\n,[{]/g, 'lines and values', text);
}
