const MIB = 1024 * 1024;

/** Parsing takes many times a text's size in memory, and most for a text of many small values. */
export interface Limits {
  bytes: number;
  values: number;
}

/** One advisory. Ubuntu's largest have 5 MB, most of it short strings. */
export const RECORD: Limits = { bytes: 16 * MIB, values: 1_000_000 };
/** A file that is parsed whole: KEV, or a list of popular names. */
export const DOCUMENT: Limits = { bytes: 32 * MIB, values: 1_000_000 };
export const MAX_DEPTH = 64;
/** A line of EPSS or of a list of names. */
export const MAX_ROW_CHARS = 4096;
/** Such a file is gathered in memory before it is stored. */
export const MAX_ROWS = 10_000_000;
/** A record's products and ranges multiply. */
export const MAX_SPANS = 200_000;

export const tooLarge = ({ bytes }: Limits) => `it is larger than ${bytes / MIB} MiB`;

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [0x7b, 0x7d, 0x5b, 0x5d];

/** True for most records, which spares them the slower look at every character. */
function hasFewBrackets(text: string): boolean {
  let count = 0;
  for (const bracket of '{[') {
    for (let at = text.indexOf(bracket); at >= 0; at = text.indexOf(bracket, at + 1)) {
      if (++count > MAX_DEPTH) return false;
    }
  }
  return true;
}

function checkShape(text: string, limits: Limits): void {
  let [depth, values] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      while (++at < text.length && text.charCodeAt(at) !== QUOTE) if (text.charCodeAt(at) === BACKSLASH) at++;
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      values++;
      if (++depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} deep`);
    } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) depth--;
    else if (code === COMMA) values++;
  }
  if (values > limits.values) throw new Error(`it holds more than ${limits.values} values`);
}

/** Parses JSON from outside, unless it is too large, too deep or of too many values. */
export function parseWithin(limits: Limits, text: string): unknown {
  if (text.length > limits.bytes / 3 && Buffer.byteLength(text) > limits.bytes) throw new Error(tooLarge(limits));
  if (text.length > limits.values || !hasFewBrackets(text)) checkShape(text, limits);
  return JSON.parse(text);
}
