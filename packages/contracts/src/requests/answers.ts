import { ITEM_FAILED } from '../http/check.ts';

const LINE_BREAK = 10;
const NULL = Buffer.from('null');

/** Splits a reply to `riskQuery.check` into each result's JSON, without parsing or copying. Null for a failed check. */
export function splitAnswers(reply: Uint8Array): (Uint8Array | null)[] {
  const answers = [];
  for (let start = 0, end; (end = reply.indexOf(LINE_BREAK, start)) >= 0; start = end + 1) {
    answers.push(end - start === NULL.length ? null : reply.subarray(start, end));
  }
  return answers;
}

/** The rows of a batch or an SBOM as a JSON array, in pieces. An answer is undefined for a row that was not checked. */
export function joinRows(
  before: string,
  rows: { fields: object; answer: Uint8Array | null | undefined }[],
  after: string,
): Uint8Array[] {
  const pieces: Uint8Array[] = [];
  for (const { fields, answer } of rows) {
    const error = answer === null ? JSON.stringify(ITEM_FAILED) : 'null';
    const opening = `${pieces.length > 0 ? '},' : `${before}[`}${JSON.stringify(fields).slice(0, -1)},"error":${error},"result":`;
    pieces.push(Buffer.from(opening), answer ?? NULL);
  }
  pieces.push(Buffer.from(`${pieces.length > 0 ? '}' : `${before}[`}]${after}`));
  return pieces;
}
