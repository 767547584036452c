import { MAX_ROW_CHARS, MAX_ROWS } from '../read/limits.ts';
import type { Skipped } from '../source.ts';

/** For files of one short row a line. Skips a line that is too long, and throws when there are too many. */
export function checkRow(line: string, number: number): Skipped | undefined {
  if (number > MAX_ROWS) throw new Error(`it has more than ${MAX_ROWS} lines`);
  if (line.length > MAX_ROW_CHARS) return { skipped: `line ${number}: it is longer than ${MAX_ROW_CHARS} characters` };
}
