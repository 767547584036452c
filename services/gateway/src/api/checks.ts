import type { CheckItem } from '@assay/api';
import type { Bus } from '@assay/bus';
import { riskQuery, splitLines, type CheckTuple } from '@assay/contracts';
import { coalesce } from '@assay/runtime';
import type { Meter } from '../metering/meter.ts';
import { Encoded, type Handlers } from './handler.ts';

const BATCH_TIMEOUT_MS = 10_000;

const toTuple = ({ product, version, ecosystem }: CheckItem, include: 'cves' | undefined): CheckTuple => [
  product,
  version,
  ecosystem ?? null,
  include === 'cves',
];

const bodiesIn = (reply: Uint8Array) =>
  splitLines(reply).map((line) => line ?? new Error('risk-query failed on this check'));

export function checkHandlers(bus: Bus, meter: Meter): Handlers<'check' | 'checkBatch'> {
  const checkOne = coalesce<CheckTuple, Uint8Array>({ name: 'check', concurrency: 8, maxGroup: 128 }, async (checks) =>
    bodiesIn(await bus.request(riskQuery.check, checks)),
  );

  // Batches are grouped apart from single checks, which would otherwise wait for them.
  const requestBatches = (batches: CheckTuple[][]) => bus.request(riskQuery.batches, batches, BATCH_TIMEOUT_MS);
  const checkGrouped = coalesce<CheckTuple[], Uint8Array>(
    { name: 'check batches', concurrency: 8, maxGroup: 8 },
    async (batches) => bodiesIn(await requestBatches(batches)),
  );

  return {
    check: ({ query }, call) =>
      meter.billed(call, 1, async () => new Encoded({ body: await checkOne(toTuple(query, query.include)) })),

    checkBatch({ query: { include }, body: { items } }, call) {
      const checks = items.map((item) => toTuple(item, include));
      // With its CVEs a batch can be refused as too large, so it is sent alone and cannot fail others.
      const send = () => (include ? requestBatches([checks]) : checkGrouped(checks));
      return meter.billed(call, checks.length, async () => new Encoded({ body: await send() }));
    },
  };
}
