const LINE_BREAK = 10;
const NULL = Buffer.from('null');

/** Splits a reply from risk-query into its lines of JSON, without parsing or copying. Null for a failed check. */
export function splitLines(reply: Uint8Array): (Uint8Array | null)[] {
  const lines = [];
  for (let start = 0, end; (end = reply.indexOf(LINE_BREAK, start)) >= 0; start = end + 1) {
    lines.push(end - start === NULL.length ? null : reply.subarray(start, end));
  }
  return lines;
}
