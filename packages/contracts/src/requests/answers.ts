import { ITEM_FAILED } from '../http/check.ts';

const LINE_BREAK = 10;
const NULL_LENGTH = 'null'.length;

/** Splits a reply to `riskQuery.check` into each result's JSON, without parsing or copying. Null for a failed check. */
export function splitAnswers(reply: Uint8Array): (Uint8Array | null)[] {
  const answers = [];
  for (let start = 0, end; (end = reply.indexOf(LINE_BREAK, start)) >= 0; start = end + 1) {
    answers.push(end - start === NULL_LENGTH ? null : reply.subarray(start, end));
  }
  return answers;
}

/** A row of a batch or an SBOM up to its result, which follows as JSON with a closing brace. */
export const rowOpening = (fields: object, failed: boolean) =>
  `${JSON.stringify(fields).slice(0, -1)},"error":${failed ? JSON.stringify(ITEM_FAILED) : 'null'},"result":`;
