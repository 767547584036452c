import type { Bus } from '@assay/bus';
import { BatchRequest, CheckItem, riskQuery, splitAnswers, type Question } from '@assay/contracts';
import { coalesce } from '@assay/runtime';
import { includesCves, readJson, single, validated } from '../http/input.ts';
import type { Call, Routes } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';

const BATCH_TIMEOUT_MS = 10_000;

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

export function checkRoutes(bus: Bus, meter: Meter): Routes {
  const bodiesIn = (reply: Uint8Array) =>
    splitAnswers(reply).map((answer) => answer ?? new Error('risk-query failed on this check'));
  const checkOne = coalesce<Question, Uint8Array>({ name: 'check', concurrency: 8, maxGroup: 128 }, async (questions) =>
    bodiesIn(await bus.request(riskQuery.check, questions)),
  );

  // Batches travel apart from single checks, which would otherwise wait for them.
  const askBatches = (batches: Question[][]) => bus.request(riskQuery.batches, batches, BATCH_TIMEOUT_MS);
  const checkMany = coalesce<Question[], Uint8Array>(
    { name: 'check batches', concurrency: 8, maxGroup: 8 },
    async (batches) => bodiesIn(await askBatches(batches)),
  );
  /** With its CVEs, one batch's answer can be too large, and must not take others down with it. */
  const checkBatch = (questions: Question[]) => (questions[0]?.[3] ? askBatches([questions]) : checkMany(questions));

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
        return meter.billed(call, questions.length, async () => ({ status: 200, body: await checkBatch(questions) }));
      },
    },
  };
}
