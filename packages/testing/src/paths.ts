import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { projectRoot } from '@assay/stack';

let base = process.env.ASSAY_TEST_DIR;

/** A new empty folder, removed when the test run or the program ends. */
export function scratchDir(): string {
  if (!base) {
    const own = (base = mkdtempSync(join(tmpdir(), 'assay-')));
    process.once('exit', () => rmSync(own, { recursive: true, force: true }));
  }
  return mkdtempSync(join(base, 'scratch-'));
}

/** A path in the optional folder of real data beside the checkout, or undefined when it is not there. */
export function sharedPath(path: string): string | undefined {
  const full = join(projectRoot(), '../shared', path);
  return existsSync(full) ? full : undefined;
}
