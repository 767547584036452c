import { parse, TomlError } from 'smol-toml';
import { FileFault } from '../fault.ts';
import { addTo, documentOf, type Document, type Outline } from './document.ts';
import { MAX_TEXT_DEPTH, requireBoundedDots, requireBoundedText } from './limits.ts';
import { lineFinder } from './lines.ts';

const ARRAY_HEADER = /^[ \t]*\[\[[ \t]*["']?([\w-]+)["']?[ \t]*\]\]/gm;

/** The lines of the tables in top-level arrays, such as `[[package]]`. The library keeps no positions. */
function outlineOf(text: string): Outline {
  const lineAt = lineFinder(text);
  const top: Outline = { line: 1 };
  for (const { 1: name = '', index } of text.matchAll(ARRAY_HEADER)) {
    const array = top.inner?.get(name) ?? addTo(top, name, lineAt(index));
    addTo(array, array.inner?.size ?? 0, lineAt(index));
  }
  return top;
}

export function parseToml(text: string): Document {
  requireBoundedText(text);
  requireBoundedDots(text);
  try {
    return documentOf(parse(text, { maxDepth: MAX_TEXT_DEPTH, integersAsBigInt: 'asNeeded' }), () => outlineOf(text));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [problem] = error.message.replace('Invalid TOML document: ', '').split('\n');
    throw new FileFault(`it is not valid TOML: ${problem}`, error.line);
  }
}
