import { setImmediate as nextTurn } from 'node:timers/promises';
import { ITEM_FAILED, type CheckResult } from '@assay/api';
import type { Bus } from '@assay/bus';
import { riskQuery, type CheckTuple } from '@assay/contracts';
import type { CheckRequest } from '@assay/domain';
import { Rejected, type Log } from '@assay/runtime';
import type { View } from '../view/view.ts';
import { answer } from './answer.ts';
import { encode } from './encode.ts';

/** A long list pauses for other requests after this many checks. */
const SLICE = 128;
const MAX_REPLY_MIB = 400;

const toRequest = ([name, version, scope, includeCves]: CheckTuple): CheckRequest => ({
  name,
  version,
  scope,
  includeCves,
});

/** An `encode` for the results of one reply, which refuses a reply that grows too large. */
function boundedEncoder() {
  let chars = 0;
  return (result: CheckResult | null): string => {
    const json = result ? encode(result) : 'null';
    if ((chars += json.length) <= MAX_REPLY_MIB * 1024 * 1024) return json;
    throw new Rejected(
      'too_large',
      `The answer would be larger than the limit of ${MAX_REPLY_MIB} MiB. Send fewer items, or leave out include=cves.`,
    );
  };
}

export function serveChecks(bus: Bus, view: View, log: Log): void {
  bus.serve(riskQuery.check, async (tuples) => {
    const encodeNext = boundedEncoder();
    const slices: Buffer[] = [];
    for (let at = 0; at < tuples.length; at += SLICE) {
      if (at > 0) await nextTurn();
      const results = await answer(tuples.slice(at, at + SLICE).map(toRequest), view, log);
      slices.push(Buffer.from(`${results.map(encodeNext).join('\n')}\n`));
    }
    return Buffer.concat(slices);
  });

  bus.serve(
    riskQuery.batches,
    async (batches) => {
      const results = await answer(batches.flat().map(toRequest), view, log);
      let next = 0;
      return Buffer.from(
        batches
          .map(
            (tuples) =>
              JSON.stringify({
                results: tuples.map(([product, version]) => {
                  const result = results[next++];
                  return { product, version, error: result ? null : ITEM_FAILED, result };
                }),
                count: tuples.length,
              }) + '\n',
          )
          .join(''),
      );
    },
    { onePerTurn: true },
  );
}
