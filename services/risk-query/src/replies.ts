import { ITEM_FAILED } from '@assay/api';
import type { CheckTuple } from '@assay/contracts';

/** Each question's result as JSON, or null for a check that failed. */
export type Answers = (string | null)[];

const NEEDS_NO_ESCAPE = /^[\w.@/:+~-]*$/;

/** The same as JSON.stringify, without calling it for the usual name or version. */
export const quoted = (text: string) => (NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : JSON.stringify(text));

export const asLines = (answers: Answers) =>
  Buffer.from(answers.reduce<string>((text, json) => `${text}${json}\n`, ''));

function batchResponse(questions: CheckTuple[], answers: Answers): string {
  let rows = '';
  questions.forEach(([product, version], at) => {
    const outcome = answers[at] ? `null,"result":${answers[at]}` : `"${ITEM_FAILED}","result":null`;
    rows += `${at > 0 ? ',' : ''}{"product":${quoted(product)},"version":${quoted(version)},"error":${outcome}}`;
  });
  return `{"results":[${rows}],"count":${questions.length}}\n`;
}

/** A BatchResponse a line, from the answers to all of the batches' questions in order. */
export function asBatches(batches: CheckTuple[][], answers: Answers): Buffer {
  let taken = 0;
  const lines = batches.map((questions) => batchResponse(questions, answers.slice(taken, (taken += questions.length))));
  const reply = Buffer.allocUnsafe(lines.reduce((sum, line) => sum + Buffer.byteLength(line), 0));
  let written = 0;
  for (const line of lines) written += reply.write(line, written);
  return reply;
}
