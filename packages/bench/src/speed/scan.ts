// `assay scan` as a build runs it: a new process for each scan.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { runCli, scratchDir, writeTree } from '@assay/testing';
import { alternate, median, timed } from '../lib/load.ts';
import { osvScanner } from '../lib/osv-scanner.ts';
import type { Setting } from './setting.ts';

/** As npm writes it: a tree in which each package needs the next four. */
function packageLock(packages: [name: string, version: string][]): string {
  const entries = packages.map(([name, version], at) => [
    `node_modules/${name}`,
    {
      version,
      resolved: `https://registry.example/${name}/-/${name.split('/').at(-1)}-${version}.tgz`,
      integrity: `sha512-${createHash('sha512').update(name).digest('base64')}`,
      license: 'MIT',
      dependencies: Object.fromEntries(packages.slice(4 * at + 40, 4 * at + 44)),
      engines: { node: '>=18' },
    },
  ]);
  const root = { name: 'bench', dependencies: Object.fromEntries(packages.slice(0, 40)) };
  return JSON.stringify(
    { lockfileVersion: 3, packages: Object.fromEntries([['', root], ...entries]) as object },
    null,
    2,
  );
}

export async function scan({ feeds, target, board, draw, rounds }: Setting): Promise<void> {
  const dir = scratchDir();
  const peer = osvScanner(feeds, dir);
  const fileOf = (size: number) => join(dir, `${size}/package-lock.json`);

  /** Writes a new lock file, and times one scan of it. */
  function scanNew(size: number): Promise<number> {
    writeTree({ [`${size}/package-lock.json`]: packageLock(draw.installed(size)) }, dir);
    return timed(async () => {
      const { code, stderr } = await runCli(['scan', fileOf(size), '--json'], {
        ASSAY_URL: target.url,
        ASSAY_API_KEY: target.key,
      });
      if (code > 1) throw new Error(`The scan failed: ${stderr}`);
    });
  }

  const { ours, theirs, large } = await alternate(rounds, {
    ours: () => scanNew(1000),
    theirs: () => timed(() => peer(fileOf(1000))),
    large: () => scanNew(10_000),
  });
  board.ratio('osv-scanner against a scan of 1,000 packages', median(theirs), median(ours), 'ms', ['>=', 30]);
  board.ratio('A scan of 10,000 against one of 1,000', median(large), median(ours), 'ms', ['<=', 10]);
}
