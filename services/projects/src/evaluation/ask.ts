// Asks risk-query about components, each distinct question once.
import type { CheckResult } from '@assay/api';
import type { Bus } from '@assay/bus';
import { allowingGaps, outlineOf, riskQuery, splitGaps, splitLines, type CheckTuple, type Gap } from '@assay/contracts';
import { answersThroughOwner, type Plan } from '@assay/domain';
import type { Pacer } from '@assay/runtime';
import type { Answer } from '../project/assess.ts';

const CHECKS_PER_REQUEST = 1000;
/** Large results are asked for again, about this much at a time. */
const BYTES_PER_REQUEST = 2 * 1024 * 1024;
const TIMEOUT_MS = 9000;

const NO_ANSWER: Answer = { result: null, records: [] };
const decoder = new TextDecoder();

interface Options {
  pace: Pacer;
  /** Whether each finding comes with its details, or only as an id. */
  explained: boolean;
  /** Sees each explained result as it comes, and may throw to stop the asking. */
  onResult?: (result: CheckResult) => void;
}

export interface Answers {
  /** They include every write to risk data up to this one. */
  generation: number;
  of: (plan: Plan) => Answer;
}

function checksOf({ question, owner }: Plan, explained: boolean): CheckTuple[] {
  if (!question) return [];
  if (!owner) return [[...question, explained]];
  const probes = [owner.probe, ...(owner.history ? [owner.history] : [])];
  return [
    [...question, explained],
    [...owner.question, explained],
    ...probes.map((probe): CheckTuple => [...probe, false]),
  ];
}

export async function ask(
  bus: Pick<Bus, 'request'>,
  plans: Plan[],
  { pace, explained, onResult }: Options,
): Promise<Answers> {
  const checks = [
    ...new Map(plans.flatMap((plan) => checksOf(plan, explained)).map((check) => [check.join('\n'), check])).values(),
  ];
  const answers = new Map<string, Answer>();
  const gaps: Gap[] = [];
  let generation = Number.MAX_SAFE_INTEGER;

  async function request(operation: typeof riskQuery.assess, some: CheckTuple[]): Promise<void> {
    const reply = await bus.request(operation, some, TIMEOUT_MS);
    const headEnd = reply.indexOf(10);
    generation = Math.min(generation, Number(decoder.decode(reply.subarray(0, headEnd))));
    for (const [at, line] of splitLines(reply.subarray(headEnd + 1)).entries()) {
      if (pace.due()) await pace.rest();
      const [check, gap] = [some[at] as CheckTuple, line && splitGaps(line).gaps[0]];
      if (gap) gaps.push(gap);
      if (gap || !line) continue;
      const answer = JSON.parse(decoder.decode(line)) as Answer;
      if (answer.result && check[3]) onResult?.(answer.result);
      answers.set(check.join('\n'), answer);
    }
  }

  while (checks.length > 0) await request(allowingGaps(riskQuery.assess), checks.splice(0, CHECKS_PER_REQUEST));
  while (gaps.length > 0) {
    let bytes = 0;
    const last = gaps.findIndex((gap) => (bytes += gap.bytes) > BYTES_PER_REQUEST);
    await request(
      riskQuery.assess,
      gaps.splice(0, last < 0 ? gaps.length : last + 1).map(({ check }) => check),
    );
  }

  function of(plan: Plan): Answer {
    const all = checksOf(plan, explained).map((check) => answers.get(check.join('\n')) ?? NO_ANSWER);
    const outlines = all.flatMap(({ result }) => (result ? outlineOf(result) : []));
    const [own, owner, probe, history] = outlines;
    if (!own || outlines.length < all.length) return NO_ANSWER;
    return all[owner && probe && answersThroughOwner(own, owner, probe, history) ? 1 : 0] ?? NO_ANSWER;
  }

  return { generation, of };
}
