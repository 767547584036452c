import type { Bus } from '@assay/bus';
import { GAPS_HINT, outlineOf, riskQuery, type CheckTuple, type Gap } from '@assay/contracts';
import type { Checked, CheckRequest } from '@assay/domain';
import { pacer, Unavailable, type Pacer } from '@assay/runtime';
import { answer, type Answering } from './answer.ts';
import { replyWriter, rowStart } from './reply.ts';

/** This many checks are answered and written before the next are begun, and share one read of their advisories. */
const SLICE = 128;

const toRequest = ([name, version, scope, includeCves]: CheckTuple): CheckRequest => ({
  name,
  version,
  scope,
  includeCves,
});

/** The rest of the answer was written when the gap was, and may have been sent. It must still agree with the result. */
function assertAsOutlined(gap: Gap | undefined, checked: Checked | null): void {
  const now = checked && outlineOf(checked.result);
  if (now?.verdict !== gap?.verdict || now?.risk_state !== gap?.risk_state || now?.compromised !== gap?.compromised)
    throw new Unavailable('The data changed while the answer was being written. Try again shortly.');
}

export function serveChecks(bus: Bus, answering: Answering): void {
  type Visit = (check: CheckTuple, checked: Checked | null, at: number) => Promise<void> | void;

  async function answerEach(checks: CheckTuple[], pace: Pacer, visit: Visit): Promise<void> {
    for (let first = 0; first < checks.length; first += SLICE) {
      const slice = checks.slice(first, first + SLICE);
      const results = await answer(slice.map(toRequest), answering, pace);
      for (const [at, check] of slice.entries()) {
        if (pace.due()) await pace.rest();
        const writing = visit(check, results[at] ?? null, first + at);
        if (writing) await writing;
      }
    }
  }

  bus.serve(riskQuery.check, async (checks, hint) => {
    const pace = pacer();
    const reply = replyWriter(pace, { gaps: hint === GAPS_HINT });
    await answerEach(checks, pace, (check, checked) => reply.writeResult('', check, checked, '\n'));
    return reply.finish();
  });

  bus.serve(riskQuery.batches, async (batches, hint) => {
    const pace = pacer();
    const reply = replyWriter(pace, { gaps: hint === GAPS_HINT });
    // Batches can be long, so even their first slice waits its turn.
    await pace.rest();
    for (const batch of batches) {
      reply.write('{"results":[');
      await answerEach(batch, pace, (check, checked, at) =>
        reply.writeResult((at > 0 ? ',' : '') + rowStart(check, !checked), check, checked, '}'),
      );
      reply.write(`],"count":${batch.length}}\n`);
    }
    return reply.finish();
  });

  bus.serve(riskQuery.fill, async ({ gaps, brief }) => {
    const pace = pacer();
    const reply = replyWriter(pace, { brief });
    const checks = gaps.map(({ check }) => check);
    await answerEach(checks, pace, (check, checked, at) => {
      assertAsOutlined(gaps[at], checked);
      return reply.writeResult('', check, checked, '\n');
    });
    return reply.finish();
  });
}
