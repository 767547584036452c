// What the lock files in TOML have in common.
import { FileFault } from '../../fault.ts';
import type { Document } from '../../syntax/document.ts';
import { lineFinder } from '../../syntax/lines.ts';
import { parseToml } from '../../syntax/toml.ts';

const HEADER_OR_PACKAGE =
  /^[ \t]*(\[\[[ \t"']*(?:packages?|distribution)[ \t"']*\]\])|^name = "[^"\n]*"\nversion = "/gm;

const TOML_START = String.raw`(?:[ \t]*(?:#.*)?\n)*[ \t]*(?:\[|[\w-]+[ \t]*=)`;

/** Matches text that starts as TOML does, and has a line that starts with each of the patterns. */
export const tomlMarker = (...lines: RegExp[]) =>
  new RegExp(`^${lines.map(({ source }) => String.raw`(?=(?:[^]*\n)?[ \t]*(?:${source}))`).join('')}${TOML_START}`);

/** A package that has lost its header is still valid TOML: it becomes a part of the table above it. */
export function parseTomlLock(text: string): Document {
  const document = parseToml(text);
  let hasHeader = false;
  for (const { 1: header, index } of text.matchAll(HEADER_OR_PACKAGE)) {
    if (!header && !hasHeader) throw new FileFault('this package has lost its header', lineFinder(text)(index));
    hasHeader = header !== undefined;
  }
  return document;
}
