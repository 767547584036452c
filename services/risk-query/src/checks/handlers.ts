import type { Asked, Bus } from '@assay/bus';
import { GAPS_HINT, outlineOf, riskQuery, type CheckTuple, type Gap } from '@assay/contracts';
import type { Checked } from '@assay/domain';
import { counter, pacer } from '@assay/runtime';
import { answer, type Answering } from './answer.ts';
import { rateMeter } from './rate.ts';
import { replyWriter, rowStart, type Prepared } from './reply.ts';

/** This many checks are answered and written before the next are begun, and share one read of their advisories. */
const SLICE = 128;

const outcomes = counter('assay_checks_total', 'Checks answered by risk-query', 'outcome');

/** The rest of the answer was written when the gap was, and may have been sent. The result must still agree with it. */
function isAsOutlined(gap: Gap | undefined, { result }: Checked): boolean {
  const { verdict, risk_state, compromised } = outlineOf(result);
  return verdict === gap?.verdict && risk_state === gap.risk_state && compromised === gap.compromised;
}

/** The texts that go before and after a result. */
type Frame = (check: CheckTuple, failed: boolean, at: number, records?: string[]) => [before: string, after: string];

const asLine: Frame = () => ['', '\n'];
const asRow: Frame = (check, failed, at) => [(at > 0 ? ',' : '') + rowStart(check, failed), '}'];
const withRecords: Frame = (_check, _failed, _at, records = []) => [
  `{"records":${JSON.stringify(records)},"result":`,
  '}\n',
];

/** Answers lists of checks into one reply. */
function replying(answering: Answering, { hint, untilMs }: Asked, brief = false) {
  const pace = pacer(untilMs);
  const reply = replyWriter(pace, { gaps: hint === GAPS_HINT, brief });

  /** A result that `accepts` turns down counts as failed. */
  async function writeAll(checks: CheckTuple[], frame: Frame, accepts?: (checked: Checked, at: number) => boolean) {
    for (let first = 0; first < checks.length; first += SLICE) {
      const slice = checks.slice(first, first + SLICE);
      const records: Checked['records'][] = [];
      let answered = 0;
      const keep = (checked: Checked, at: number): Prepared | null => {
        records[at] = checked.records;
        const isWanted = accepts?.(checked, first + at) !== false;
        const prepared = isWanted ? reply.prepare(slice[at] as CheckTuple, checked) : null;
        answered++;
        return prepared;
      };
      const results = await answer(slice, answering, pace, keep);
      outcomes.inc({ outcome: 'answered' }, answered);
      if (answered < slice.length) outcomes.inc({ outcome: 'failed' }, slice.length - answered);
      for (const [at, result] of results.entries()) {
        const [before, after] = frame(slice[at] as CheckTuple, result === null, first + at, records[at]);
        const writing = reply.writeResult(before, result, after);
        if (writing) await writing;
      }
    }
  }

  return { pace, reply, writeAll };
}

/** Returns the function that tells how many checks a second clients are making. */
export function serveChecks(bus: Bus, answering: Answering): () => number {
  const rate = rateMeter();

  async function answerChecks(checks: CheckTuple[], asked: Asked) {
    const { reply, writeAll } = replying(answering, asked);
    rate.add(checks.length);
    await writeAll(checks, asLine);
    return reply.finish();
  }

  async function answerBatches(batches: CheckTuple[][], asked: Asked) {
    const { pace, reply, writeAll } = replying(answering, asked);
    await pace.rest();
    for (const batch of batches) {
      rate.add(batch.length);
      reply.write('{"results":[');
      await writeAll(batch, asRow);
      reply.write(`],"count":${batch.length}}\n`);
    }
    return reply.finish();
  }

  bus.serve(riskQuery.check, answerChecks);
  bus.serve(riskQuery.checkAny, answerChecks);
  bus.serve(riskQuery.batches, answerBatches);
  bus.serve(riskQuery.batchesAny, answerBatches);
  bus.serve(riskQuery.assess, async (checks, asked) => {
    await answering.view.sync([]);
    // These answers are kept. A compromise that is still on its way reaches them as a change.
    const { reply, writeAll } = replying({ ...answering, isBehind: () => ({ base: false, others: false }) }, asked);
    reply.write(`${answering.view.generation}\n`);
    await writeAll(checks, withRecords);
    return reply.finish();
  });
  bus.serve(riskQuery.fill, async ({ gaps, brief }, asked) => {
    const { reply, writeAll } = replying(answering, asked, brief);
    const checks = gaps.map(({ check }) => check);
    await writeAll(checks, asLine, (checked, at) => isAsOutlined(gaps[at], checked));
    return reply.finish();
  });
  return rate.perSecond;
}
