import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { osvArchive } from './raw-feeds.ts';

export interface ScannedRecord {
  id: string;
  aliases?: string[];
  upstream?: string[];
  related?: string[];
}

export interface ScannedPackage {
  package: { name: string; version: string; ecosystem: string };
  vulnerabilities?: ScannedRecord[];
}

/** osv-scanner has no order for the versions of an ecosystem. */
export class UnsupportedEcosystem extends Error {}

/** Runs osv-scanner offline on the same archives that Assay imports. OSV_SCANNER names it if it is not on the PATH. */
export function osvScanner(feeds: string, workDir: string) {
  for (const ecosystem of readdirSync(join(feeds, 'osv'))) {
    mkdirSync(join(workDir, 'osv-scanner', ecosystem), { recursive: true });
    symlinkSync(osvArchive(feeds, ecosystem), join(workDir, 'osv-scanner', ecosystem, 'all.zip'));
  }
  const env = { ...process.env, OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY: workDir };

  /** `file` is an SBOM, or a lock file behind the name of its format and a colon. */
  return (file: string) =>
    new Promise<Buffer>((resolve, reject) => {
      const args = ['scan', 'source', '--offline', '--format', 'json', '--all-packages', '--all-vulns', '-L', file];
      const options = { env, encoding: 'buffer', maxBuffer: 2 ** 31 - 1 } as const;
      execFile(process.env.OSV_SCANNER ?? 'osv-scanner', args, options, (error, stdout, stderr) => {
        const unsupported = /unsupported ecosystem.*/.exec(stderr.toString());
        if (unsupported) reject(new UnsupportedEcosystem(unsupported[0]));
        // It exits 1 when it finds something.
        else if (error && error.code !== 1)
          reject(new Error('osv-scanner failed. Put it on the PATH or set OSV_SCANNER', { cause: error }));
        else resolve(stdout);
      });
    });
}

/** A report can be longer than the longest string, so each package is found by its indent and parsed alone. */
export function* packagesIn(report: Buffer): Iterable<ScannedPackage> {
  const [open, close] = ['\n        {\n', '\n        }'];
  for (let start = report.indexOf(open); start >= 0;) {
    const end = report.indexOf(close, start) + close.length;
    yield JSON.parse(report.toString('utf8', start, end)) as ScannedPackage;
    start = report.indexOf(open, end);
  }
}
