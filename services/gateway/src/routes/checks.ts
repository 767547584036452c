import type { Bus } from '@assay/bus';
import { BatchRequest, CheckItem, joinRows, riskQuery, splitAnswers, type Question } from '@assay/contracts';
import { coalesce } from '@assay/runtime';
import { includesCves, readJson, single, validated } from '../http/input.ts';
import type { Call, Routes } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';

const BATCH_TIMEOUT_MS = 10_000;
/** Below this size one copy of the pieces is cheaper than writing each. */
const JOIN_BELOW_BYTES = 1024 * 1024;

const questionOf = ({ product, version, ecosystem }: CheckItem, cves: boolean): Question => [
  product,
  version,
  ecosystem ?? null,
  cves,
];

function readCheck({ query }: Call): Question {
  const item = validated(CheckItem, {
    product: single(query, 'product'),
    version: single(query, 'version'),
    ecosystem: single(query, 'ecosystem'),
  });
  return questionOf(item, includesCves(query));
}

async function readBatch({ request, query, credential }: Call): Promise<Question[]> {
  credential(); // Without a key, the body is not even read.
  const cves = includesCves(query);
  return validated(BatchRequest, await readJson(request)).items.map((item) => questionOf(item, cves));
}

type Answers = (Uint8Array | null)[];

function batchBody(questions: Question[], answers: Answers): Uint8Array | Uint8Array[] {
  const rows = questions.map(([product, version], at) => ({ fields: { product, version }, answer: answers[at] }));
  const pieces = joinRows('{"results":', rows, `,"count":${rows.length}}`);
  return pieces.reduce((sum, piece) => sum + piece.length, 0) < JOIN_BELOW_BYTES ? Buffer.concat(pieces) : pieces;
}

export function checkRoutes(bus: Bus, meter: Meter): Routes {
  const ask = async (questions: Question[], timeoutMs?: number) =>
    splitAnswers(await bus.request(riskQuery.check, questions, timeoutMs));

  const checkOne = coalesce<Question, Uint8Array>({ name: 'check', concurrency: 8, maxGroup: 128 }, async (questions) =>
    (await ask(questions)).map((answer) => answer ?? new Error('risk-query failed on this check')),
  );
  // Batches travel apart from single checks, which would otherwise wait for them.
  const checkMany = coalesce<Question[], Answers>(
    { name: 'check batches', concurrency: 8, maxGroup: 8 },
    async (batches) => {
      const answers = await ask(batches.flat(), BATCH_TIMEOUT_MS);
      return batches.map(({ length }) => answers.splice(0, length));
    },
  );
  /** With its CVEs, one batch's answer can be too large, and must not take others down with it. */
  const checkBatch = (questions: Question[]) =>
    questions[0]?.[3] ? ask(questions, BATCH_TIMEOUT_MS) : checkMany(questions);

  return {
    '/v1/check': {
      GET(call) {
        let question: Question;
        try {
          question = readCheck(call);
        } catch (error) {
          return meter.refuse(call, error);
        }
        return meter.billed(call, 1, async () => ({ status: 200, body: await checkOne(question) }));
      },
    },
    '/v1/check/batch': {
      async POST(call) {
        const questions = await readBatch(call).catch((error: unknown) => meter.refuse(call, error));
        return meter.billed(call, questions.length, async () => ({
          status: 200,
          body: batchBody(questions, await checkBatch(questions)),
        }));
      },
    },
  };
}
