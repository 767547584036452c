import {
  constructFromEvents,
  CORE_SCHEMA,
  EVENT_ID,
  FAILSAFE_SCHEMA,
  getScalarValue,
  parseEvents,
  YAMLException,
  type Event,
} from 'js-yaml';
import { FileFault } from '../fault.ts';
import { addTo, documentOf, type Document, type Outline } from './document.ts';
import { MAX_TEXT_DEPTH, requireBoundedText } from './limits.ts';
import { lineFinder } from './lines.ts';

/** The outlines of all the documents, by their number. A mapping's value has the line of its key. */
function outlinesOf(text: string, events: Event[]): Outline {
  const lineAt = lineFinder(text);
  const top: Outline = { line: 1 };
  const open: { outline: Outline; isMapping: boolean; count: number; value?: Outline }[] = [
    { outline: top, isMapping: false, count: 0 },
  ];
  for (const event of events) {
    const around = open.at(-1);
    if (!around) break;
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const isScalar = event.type === EVENT_ID.SCALAR;
    const line = lineAt(isScalar ? event.valueStart : 'start' in event ? event.start : 0);
    const place = around.count++;
    if (!around.isMapping) around.value = addTo(around.outline, place, line);
    else if (place % 2 === 0) around.value = addTo(around.outline, isScalar ? getScalarValue(text, event) : '', line);
    if (around.value && !isScalar && event.type !== EVENT_ID.ALIAS)
      open.push({ outline: around.value, isMapping: event.type === EVENT_ID.MAPPING, count: 0 });
  }
  return top;
}

/**
 * Each document in the text. Every scalar is a string, so that the version 1.10 does not become 1.1, unless `typed` asks
 * for numbers, booleans and nulls.
 */
export function parseYaml(text: string, { typed = false } = {}): Document[] {
  requireBoundedText(text);
  try {
    const events = parseEvents(text, { maxDepth: MAX_TEXT_DEPTH });
    // No package manager writes aliases, and a few of them can stand for a document of any size.
    const options = { source: text, schema: typed ? CORE_SCHEMA : FAILSAFE_SCHEMA, maxAliases: typed ? 1000 : 0 };
    let all: Outline | undefined;
    return constructFromEvents(events, options).map((value, at) =>
      documentOf(value, () => (all ??= outlinesOf(text, events)).inner?.get(at)?.inner?.get(0) ?? all),
    );
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new FileFault(`it is not valid YAML: ${error.reason}`, (error.mark?.line ?? 0) + 1);
  }
}
