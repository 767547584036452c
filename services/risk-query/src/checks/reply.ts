import { ITEM_FAILED } from '@assay/api';
import { ANSWER_LIMITS, ANSWER_TOO_LARGE, encodeGap, type CheckTuple } from '@assay/contracts';
import { requestOf, type Checked } from '@assay/domain';
import { Rejected, type Pacer } from '@assay/runtime';
import { encode, quoted } from './encode.ts';
import { writeExplained } from './explain.ts';
import { gapChooser } from './gaps.ts';

/** Text is turned into bytes in small pieces, because one character beyond Latin-1 slows down the whole of its piece. */
const PIECE_CHARS = 2 * 1024;

/** A result's JSON, or the result itself when its findings are yet to be written. */
export type Prepared = string | Checked;

/** The start of one row of a BatchResponse. The result and a closing brace follow. */
export function rowStart(check: CheckTuple, failed: boolean): string {
  const { name, version } = requestOf(check);
  const purl = check[2] === 'purl' ? `"purl":${quoted(check[0])},` : '';
  return `{"product":${quoted(name)},"version":${quoted(version)},${purl}"error":${failed ? `"${ITEM_FAILED}"` : 'null'},"result":`;
}

/** Builds one reply. Without gaps, its findings first get brief as it grows, and then it is refused. */
export function replyWriter(pace: Pacer, { gaps = false, brief = false, limits = ANSWER_LIMITS } = {}) {
  const gapFor = gaps ? gapChooser() : undefined;
  const pieces: Buffer[] = [];
  let [text, chars] = ['', 0];

  function write(json: string): void {
    if ((chars += json.length) > limits.whole) throw new Rejected('too_large', ANSWER_TOO_LARGE);
    if ((text += json).length < PIECE_CHARS) return;
    pieces.push(Buffer.from(text));
    text = '';
  }

  return {
    write,
    prepare(check: CheckTuple, checked: Checked): Prepared {
      const gap = gapFor?.(check, checked);
      if (gap) return encodeGap(gap);
      return check[3] ? checked : encode(checked.result);
    },
    /** Writes a result between two texts. It is null for a check that failed. Only a long one returns a promise. */
    writeResult(before: string, result: Prepared | null, after: string): Promise<void> | void {
      if (result === null || typeof result === 'string') return write(`${before}${result}${after}`);
      write(before);
      return writeExplained(result, brief || chars > limits.explained, pace, write).then(() => write(after));
    },
    finish: () => (pieces.length === 0 ? Buffer.from(text) : Buffer.concat([...pieces, Buffer.from(text)])),
  };
}
