import { setImmediate as breathe } from 'node:timers/promises';
import type { Question } from '@assay/contracts';
import { counter, Rejected, Unavailable, type Log } from '@assay/runtime';
import { answer } from './answer.ts';
import type { Dossier, Target } from './dossier.ts';
import type { Knowledge } from './knowledge.ts';
import { planFor, type Lookup } from './plan.ts';

/** A large request gives way to others after this many questions. */
const SLICE = 128;
const MAX_PASSES = 5;
/** Keeping an answer costs more than making it. By chance, those that recur are soon kept and the rest seldom are. */
const KEEP_CHANCE = 1 / 16;
const MAX_ANSWER_MIB = 400;

const checks = counter('assay_checks_total', 'Checks answered by risk-query', 'outcome');

/** Resolves when the view is fresh and complete enough to answer from. */
export async function requireReady(knowledge: Knowledge): Promise<void> {
  if (!knowledge.isFresh()) await knowledge.sync([]);
  if (knowledge.dataset.notReady) throw new Unavailable(knowledge.dataset.notReady);
}

/** Builds ask about the same versions again and again, so answers without per-CVE records are kept. */
function answerOne(question: Question, knowledge: Knowledge, lookup: Lookup): string | undefined {
  const [name, version, scope, includeCves] = question;
  const key = `${name}\n${version}`;
  const known = includeCves ? undefined : knowledge.answers.get(scope, key);
  if (known !== undefined) return known;
  const plan = planFor(question, knowledge, lookup);
  const json = plan && answer(question, plan, knowledge.dataset);
  if (json && !includeCves && Math.random() < KEEP_CHANCE)
    knowledge.answers.set(scope, key, json, Buffer.byteLength(json));
  return json;
}

async function answerSlice(questions: Question[], knowledge: Knowledge, log: Log): Promise<string[]> {
  const answers = new Array<string | undefined>(questions.length).fill(undefined);
  let loaded: ReadonlyMap<string, Dossier> | undefined;
  await requireReady(knowledge);

  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const missing: Target[] = [];
    const lookup = (target: Target) => knowledge.cached(target) ?? loaded?.get(target.key) ?? void missing.push(target);
    questions.forEach((question, at) => {
      try {
        answers[at] ??= answerOne(question, knowledge, lookup);
      } catch (err) {
        log.error({ err, product: question[0], version: question[1] }, 'a check failed');
        checks.inc({ outcome: 'failed' });
        answers[at] = 'null';
      }
    });
    if (missing.length === 0) return answers as string[];
    loaded = await knowledge.sync(missing);
    if (knowledge.dataset.notReady) throw new Unavailable(knowledge.dataset.notReady);
  }
  throw new Unavailable('The data is changing too quickly to answer. Try again shortly.');
}

export async function answerAll(questions: Question[], knowledge: Knowledge, log: Log): Promise<Buffer> {
  const slices: Buffer[] = [];
  let bytes = 0;
  for (let at = 0; at < questions.length; at += SLICE) {
    if (at > 0) await breathe();
    const answers = await answerSlice(questions.slice(at, at + SLICE), knowledge, log);
    if ((bytes += answers.reduce((sum, json) => sum + json.length, 0)) > MAX_ANSWER_MIB * 1024 * 1024) {
      throw new Rejected(
        'too_large',
        `The answer would be larger than the limit of ${MAX_ANSWER_MIB} MiB. Send fewer items, or leave out include=cves.`,
      );
    }
    checks.inc({ outcome: 'answered' }, answers.filter((json) => json !== 'null').length);
    slices.push(Buffer.from(`${answers.join('\n')}\n`));
  }
  return slices.length === 1 ? (slices[0] as Buffer) : Buffer.concat(slices);
}
