import { setImmediate as nextTurn } from 'node:timers/promises';
import type { CheckResult } from '@assay/api';
import type { Bus } from '@assay/bus';
import { riskQuery, type CheckTuple } from '@assay/contracts';
import type { CheckRequest } from '@assay/domain';
import { answer, type Answering } from './answer.ts';
import { encode, encodeBatch, encodeRow } from './encode.ts';
import { sizedReply } from './reply-size.ts';

/** A long list pauses for other requests after this many checks. */
const SLICE = 128;

const toRequest = ([name, version, scope, includeCves]: CheckTuple): CheckRequest => ({
  name,
  version,
  scope,
  includeCves,
});

const encodeLine = (result: CheckResult | null) => `${result ? encode(result) : 'null'}\n`;

export function serveChecks(bus: Bus, answering: Answering): void {
  bus.serve(riskQuery.check, async (tuples) => {
    const sized = sizedReply();
    const slices: Buffer[] = [];
    for (let at = 0; at < tuples.length; at += SLICE) {
      if (at > 0) await nextTurn();
      const results = await answer(tuples.slice(at, at + SLICE).map(toRequest), answering);
      slices.push(Buffer.from(results.map((result) => sized(result, encodeLine)).join('')));
    }
    return Buffer.concat(slices);
  });

  bus.serve(
    riskQuery.batches,
    async (tuples) => {
      const sized = sizedReply();
      const batches = tuples.map((batch) => batch.map(toRequest));
      const results = await answer(batches.flat(), answering);
      let next = 0;
      const nextRow = (request: CheckRequest) => sized(results[next++] ?? null, (result) => encodeRow(request, result));
      return Buffer.concat(batches.map((batch) => Buffer.from(`${encodeBatch(batch.map(nextRow))}\n`)));
    },
    { onePerTurn: true },
  );
}
