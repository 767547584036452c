import { CVE_ID } from '@assay/api';
import { readLines, type Bytes } from '../read/bytes.ts';
import { MAX_ROW_CHARS } from '../read/limits.ts';
import type { Item } from '../source.ts';
import { detached } from './record.ts';
import { checkRow } from './rows.ts';

const DATE = /\d{4}-\d\d-\d\d/;
const COLUMNS = ['cve', 'epss', 'percentile'];
/** The real file has about a thousand. */
const MAX_BLOCKS = 100_000;

/** The day of the scores: from the file's `#model_version` line, else from its name. */
export async function epssDate(bytes: Bytes, name: string): Promise<number | undefined> {
  let day: string | undefined;
  for await (const [first = ''] of readLines(bytes, MAX_ROW_CHARS)) {
    day = DATE.exec(/score_date:.*/.exec(first)?.[0] ?? '')?.[0];
    break;
  }
  return Date.parse(day ?? DATE.exec(name)?.[0] ?? '') || undefined;
}

const probability = (cell: string | undefined) =>
  cell && Number(cell) >= 0 && Number(cell) <= 1 ? Number(cell) : undefined;

/** Scores travel in blocks of a thousand CVEs, because every one of them changes every day. */
export async function* readEpss(bytes: Bytes, modifiedMs: number): AsyncIterable<Item> {
  const blocks = new Map<string, number[]>();
  let layout: { separator: string; at: number[] } | undefined;
  let number = 0;
  const cellsOf = (line: string, separator: string) =>
    /["\s]/.test(line) ? line.split(separator).map((cell) => cell.replace(/["\s]/g, '')) : line.split(separator);

  for await (const lines of readLines(bytes, MAX_ROW_CHARS)) {
    for (const line of lines) {
      const overlong = checkRow(line, ++number);
      if (overlong) {
        yield overlong;
        continue;
      }
      if (!layout) {
        const separator = /[,;\t]/.exec(line)?.[0] ?? ',';
        const at = COLUMNS.map((column) => cellsOf(line.toLowerCase(), separator).indexOf(column));
        if (!at.includes(-1)) layout = { separator, at };
        continue;
      }
      const cells = cellsOf(line, layout.separator);
      const [cve = '', score, percentile] = layout.at.map((index) => cells[index]);
      const values = [probability(score), probability(percentile)];
      if (CVE_ID.test(cve) && values[0] !== undefined && values[1] !== undefined) {
        const block = cve.slice(0, -3);
        const scores = blocks.get(block) ?? [];
        if (scores.push(Number(cve.slice(-3)), values[0], values[1]) === 3) blocks.set(detached(block), scores);
        if (blocks.size > MAX_BLOCKS)
          throw new Error(`its CVEs fall into more than ${MAX_BLOCKS} blocks of a thousand`);
      } else if (cells.some(Boolean))
        yield { skipped: `line ${number}: "${line.slice(0, 60)}" is not a CVE with two numbers from 0 to 1` };
    }
  }
  if (!layout) throw new Error(`it has no header line with the columns ${COLUMNS.join(', ')}`);
  for (const [block, scores] of blocks) {
    blocks.delete(block);
    const entries = new Set(scores.filter((_, at) => at % 3 === 0)).size;
    yield { key: `epss:${block}`, entries, modifiedMs, body: { kind: 'epss', block, scores } };
  }
}
