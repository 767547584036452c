import { createScanner, parse, printParseErrorCode, visit, type ParseError, type ParseOptions } from 'jsonc-parser';
import { FileFault } from '../fault.ts';
import { addTo, documentOf, type Document, type Outline, type Step } from './document.ts';
import { requireBoundedJson } from './limits.ts';

/** The library's scanner takes some 35 bytes of memory for each space in a run of them. */
const squeezed = (text: string) => text.replace(/(?<![ \t])[ \t]{200}[ \t]*/g, ' ');

/** The lines of objects and arrays. Other values take the line of what holds them. */
function outlineOf(text: string): Outline {
  const top: Outline = { line: 1 };
  const open: { outline: Outline; step: Step }[] = [{ outline: top, step: 0 }];
  const scanner = createScanner(text, true);
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const [mark, around] = [text[scanner.getTokenOffset()], open.at(-1)];
    if (!around) break;
    if (mark === '{' || mark === '[')
      open.push({
        outline: addTo(around.outline, around.step, scanner.getTokenStartLine() + 1),
        step: mark === '[' ? 0 : '',
      });
    else if (mark === '}' || mark === ']') open.pop();
    else if (typeof around.step === 'number') around.step += Number(mark === ',');
    else if (mark === '"') around.step = scanner.getTokenValue();
  }
  return top.inner?.get(0) ?? top;
}

/** JSON.parse does not say on which line it stopped. */
function requireValid(text: string, options: ParseOptions): void {
  const onError = (code: number, offset: number, _length: number, line: number) => {
    const problem = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
    throw new FileFault(
      `it is not valid JSON: ${offset >= text.trimEnd().length ? 'it ends too early' : problem.toLowerCase()}`,
      line + 1,
    );
  };
  visit(text, { onError }, options);
}

export function parseJson(text: string): Document {
  requireBoundedJson(text);
  try {
    return documentOf(JSON.parse(text), () => outlineOf(squeezed(text)));
  } catch {
    requireValid(squeezed(text), { disallowComments: true });
    throw new FileFault('it is not valid JSON', 1);
  }
}

/** JSON with comments and trailing commas. */
export function parseJsonc(given: string): Document {
  requireBoundedJson(given);
  const text = squeezed(given);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) requireValid(text, { allowTrailingComma: true });
  return documentOf(value, () => outlineOf(text));
}
