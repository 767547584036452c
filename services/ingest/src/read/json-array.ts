import type { Bytes } from './bytes.ts';
import { RECORD } from './limits.ts';

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [0x7b, 0x7d, 0x5b, 0x5d];

/**
 * Yields the text of each element of one array in a JSON object, without holding the document. It only tracks strings
 * and depth and leaves parsing to JSON.parse, so one malformed element spoils no other. A streaming library such
 * as @streamparser/json stops at the first fault, and takes over three times as long on NVD's files.
 *
 * An element beyond the limit for a record may be cut short, but stays beyond it, so the caller can tell.
 */
export async function* arrayElements(bytes: Bytes, property: string): AsyncIterable<string> {
  const opening = new RegExp(`"${property}"\\s*:\\s*$`);
  const state = { depth: 0, inString: false, escaped: false };
  let phase = 'before' as 'before' | 'inside' | 'after';
  let pending: Buffer[] = [];
  let pendingBytes = 0;

  for await (const chunk of bytes) {
    let start = 0;
    const takeUpTo = (end: number) => {
      const text =
        pending.length > 0
          ? Buffer.concat([...pending, chunk.subarray(start, end)]).toString()
          : chunk.toString('utf8', start, end);
      [pending, pendingBytes] = [[], 0];
      start = end + 1;
      return text;
    };
    for (const at of shallowMarks(chunk, state)) {
      const text = takeUpTo(at);
      if (phase === 'before' && chunk[at] === OPEN_ARRAY && opening.test(text)) phase = 'inside';
      else if (phase === 'inside') {
        if (chunk[at] === CLOSE_ARRAY) phase = 'after';
        if (text.length > RECORD.bytes || text.trim() !== '') yield text;
      }
    }
    if (phase !== 'after' && pendingBytes <= RECORD.bytes) {
      pending.push(chunk.subarray(start));
      pendingBytes += chunk.length - start;
    }
  }
  if (phase === 'before') throw new Error(`it is not a JSON object with a "${property}" array`);
  if (phase === 'inside' || state.depth !== 0) throw new Error('it is cut off');
}

/** The offsets of the brackets and commas of the arrays that are direct members of the outermost object. */
function shallowMarks(chunk: Buffer, state: { depth: number; inString: boolean; escaped: boolean }): number[] {
  const marks: number[] = [];
  const length = chunk.length;
  let { depth, inString } = state;
  let at = state.escaped ? 1 : 0;
  while (at < length) {
    if (inString) {
      while (at < length) {
        const byte = chunk[at++];
        if (byte === BACKSLASH) at++;
        else if (byte === QUOTE) {
          inString = false;
          break;
        }
      }
      continue;
    }
    const byte = chunk[at];
    if (byte === QUOTE) inString = true;
    else if (byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_OBJECT) depth--;
    else if (byte === OPEN_ARRAY ? ++depth === 2 : byte === CLOSE_ARRAY ? depth-- === 2 : byte === COMMA && depth === 2)
      marks.push(at);
    at++;
  }
  Object.assign(state, { depth, inString, escaped: at > length });
  return marks;
}
