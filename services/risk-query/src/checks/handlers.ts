import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Bus } from '@assay/bus';
import { riskQuery, type CheckTuple } from '@assay/contracts';
import type { CheckRequest } from '@assay/domain';
import { Rejected, type Log } from '@assay/runtime';
import type { View } from '../view/view.ts';
import { answer } from './answer.ts';
import { encode, encodeBatch, encodeRow } from './encode.ts';

/** A long list pauses for other requests after this many checks. */
const SLICE = 128;
const MAX_REPLY_MIB = 400;

const toRequest = ([name, version, scope, includeCves]: CheckTuple): CheckRequest => ({
  name,
  version,
  scope,
  includeCves,
});

/** Passes on the pieces of one reply, and refuses the reply when it grows too large. */
function sizeLimit() {
  let chars = 0;
  return (json: string): string => {
    if ((chars += json.length) <= MAX_REPLY_MIB * 1024 * 1024) return json;
    throw new Rejected(
      'too_large',
      `The answer would be larger than the limit of ${MAX_REPLY_MIB} MiB. Send fewer items, or leave out include=cves.`,
    );
  };
}

export function serveChecks(bus: Bus, view: View, log: Log): void {
  bus.serve(riskQuery.check, async (tuples) => {
    const limited = sizeLimit();
    const slices: Buffer[] = [];
    for (let at = 0; at < tuples.length; at += SLICE) {
      if (at > 0) await nextTurn();
      const results = await answer(tuples.slice(at, at + SLICE).map(toRequest), view, log);
      slices.push(Buffer.from(results.map((result) => `${limited(result ? encode(result) : 'null')}\n`).join('')));
    }
    return Buffer.concat(slices);
  });

  bus.serve(
    riskQuery.batches,
    async (tuples) => {
      const limited = sizeLimit();
      const batches = tuples.map((batch) => batch.map(toRequest));
      const results = await answer(batches.flat(), view, log);
      let next = 0;
      const nextRow = (request: CheckRequest) => limited(encodeRow(request, results[next++] ?? null));
      return Buffer.concat(batches.map((batch) => Buffer.from(`${encodeBatch(batch.map(nextRow))}\n`)));
    },
    { onePerTurn: true },
  );
}
