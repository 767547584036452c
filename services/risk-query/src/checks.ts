import { setImmediate as breathe } from 'node:timers/promises';
import type { CheckTuple } from '@assay/contracts';
import { counter, Rejected, Unavailable, type Log } from '@assay/runtime';
import { answer } from './answer.ts';
import type { Dossier, Target } from './dossier.ts';
import type { Knowledge } from './knowledge.ts';
import { planFor } from './plan.ts';
import { asBatches, asLines, type Answers } from './replies.ts';

/** A long list gives way to other requests after this many questions. A group of batches is answered in one go. */
const SLICE = 128;
const MAX_PASSES = 5;
const MAX_REPLY_MIB = 400;

const checks = counter('assay_checks_total', 'Checks answered by risk-query', 'outcome');

/** Resolves when the view is fresh and complete enough to answer from. */
export async function requireReady(knowledge: Knowledge): Promise<void> {
  if (!knowledge.isFresh()) await knowledge.sync([]);
  if (knowledge.dataset.notReady) throw new Unavailable(knowledge.dataset.notReady);
}

async function answerSlice(questions: CheckTuple[], knowledge: Knowledge, log: Log): Promise<Answers> {
  const answers = new Array<string | null | undefined>(questions.length).fill(undefined);
  let loaded: ReadonlyMap<string, Dossier> | undefined;
  let failed = 0;
  await requireReady(knowledge);

  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const missing: Target[] = [];
    const lookup = (target: Target) => knowledge.cached(target) ?? loaded?.get(target.key) ?? void missing.push(target);
    questions.forEach((question, at) => {
      if (answers[at] !== undefined) return;
      try {
        const plan = planFor(question, knowledge, lookup);
        answers[at] = plan && answer(question, plan, knowledge.dataset);
      } catch (err) {
        log.error({ err, product: question[0], version: question[1] }, 'a check failed');
        checks.inc({ outcome: 'failed' });
        failed++;
        answers[at] = null;
      }
    });
    if (missing.length === 0) {
      checks.inc({ outcome: 'answered' }, questions.length - failed);
      return answers as Answers;
    }
    loaded = await knowledge.sync(missing);
    if (knowledge.dataset.notReady) throw new Unavailable(knowledge.dataset.notReady);
  }
  throw new Unavailable('The data is changing too quickly to answer. Try again shortly.');
}

/** Adds the answers' size to what a reply already holds, and refuses one that grows too large. */
function sizeWith(answers: Answers, before = 0): number {
  const chars = answers.reduce((sum, json) => sum + (json?.length ?? 0), before);
  if (chars <= MAX_REPLY_MIB * 1024 * 1024) return chars;
  throw new Rejected(
    'too_large',
    `The answer would be larger than the limit of ${MAX_REPLY_MIB} MiB. Send fewer items, or leave out include=cves.`,
  );
}

export async function answerAll(questions: CheckTuple[], knowledge: Knowledge, log: Log): Promise<Buffer> {
  const slices: Buffer[] = [];
  let chars = 0;
  for (let at = 0; at < questions.length; at += SLICE) {
    if (at > 0) await breathe();
    const answers = await answerSlice(questions.slice(at, at + SLICE), knowledge, log);
    chars = sizeWith(answers, chars);
    slices.push(asLines(answers));
  }
  return slices.length === 1 ? (slices[0] as Buffer) : Buffer.concat(slices);
}

export async function answerBatches(batches: CheckTuple[][], knowledge: Knowledge, log: Log): Promise<Buffer> {
  const answers = await answerSlice(batches.flat(), knowledge, log);
  sizeWith(answers);
  return asBatches(batches, answers);
}
