// Turns an answer with gaps into a reply that is sent as the gaps are filled. contracts/requests/gaps.ts has the format.
import type { Bus } from '@assay/bus';
import { ANSWER_LIMITS, ANSWER_TOO_LARGE, riskQuery, splitGaps, splitLines, type Gap } from '@assay/contracts';
import { Rejected, Unavailable } from '@assay/runtime';
import { assertCallerWaits, type Call } from '../http/reply.ts';
import type { Billed } from '../metering/meter.ts';

/** Gaps are filled about this much at a time, and at least one. */
const FILL_BYTES = 256 * 1024;
/** One filling is about as much work as this many checks. */
export const FILL_CHECKS = 400;
const FILL_TIMEOUT_MS = 10_000;

const sizeOf = (gap: Gap, bytesBefore: number) => (bytesBefore > ANSWER_LIMITS.explained ? gap.briefBytes : gap.bytes);

/** Where the run of gaps ends that is filled next. */
function endOfFill(gaps: Gap[], first: number, bytesBefore: number): number {
  let [end, bytes] = [first, 0];
  while (end < gaps.length && bytes < FILL_BYTES) bytes += sizeOf(gaps[end++] as Gap, bytesBefore);
  return end;
}

/**
 * It holds the answer's frame and one filling, and takes room for those in the place of the request's body. The first
 * filling is made at once, within the caller's turn, so that most faults still get their own status.
 */
export async function replyWith(bus: Bus, call: Call, answer: Uint8Array): Promise<Billed> {
  const { texts, gaps } = splitGaps(answer);
  if (gaps.reduce((bytes, gap) => bytes + sizeOf(gap, bytes), answer.length) > ANSWER_LIMITS.whole)
    throw new Rejected('too_large', ANSWER_TOO_LARGE);
  const filling = gaps.length === 0 ? 0 : FILL_BYTES + Math.max(...gaps.map(({ bytes }) => bytes));
  call.share.giveBack('bytes');
  call.share.take('bytes', answer.length + filling);
  if (gaps.length === 0) return { body: answer };

  let [next, sent] = [0, 0];
  async function fill(): Promise<Buffer> {
    assertCallerWaits(call);
    const [first, end] = [next, endOfFill(gaps, next, sent)];
    const request = { gaps: gaps.slice(first, end), brief: sent > ANSWER_LIMITS.explained };
    const results = splitLines(await bus.request(riskQuery.fill, request, FILL_TIMEOUT_MS));
    if (!results.every((result) => result !== null))
      throw new Unavailable('The data changed while the answer was being written. Try again shortly.');
    const pieces = results.flatMap((result, at) => [result, texts[first + at + 1] as Uint8Array]);
    const piece = Buffer.concat(first === 0 ? [texts[0] as Uint8Array, ...pieces] : pieces);
    [next, sent] = [end, sent + piece.length];
    return piece;
  }

  async function* rest(): AsyncIterable<Uint8Array> {
    while (next < gaps.length) yield await call.share.inTurn(FILL_CHECKS, fill, true);
  }

  const body = await fill();
  return next < gaps.length ? { body, rest: rest() } : { body };
}
