import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

export interface ScannedPackage {
  package: { name: string; version: string; ecosystem: string };
  vulnerabilities?: { id: string; aliases?: string[] }[];
}

/** Runs osv-scanner offline on the same archives that Assay imports. OSV_SCANNER names it if it is not on the PATH. */
export function osvScanner(feeds: string, workDir: string) {
  for (const ecosystem of ['npm', 'PyPI']) {
    mkdirSync(join(workDir, 'osv-scanner', ecosystem), { recursive: true });
    symlinkSync(join(feeds, 'osv', ecosystem, 'all.zip'), join(workDir, 'osv-scanner', ecosystem, 'all.zip'));
  }
  const env = { ...process.env, OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY: workDir };

  return (sbom: string) =>
    new Promise<string>((resolve, reject) => {
      const args = ['scan', 'source', '--offline', '--format', 'json', '--all-packages', '-L', sbom];
      execFile(process.env.OSV_SCANNER ?? 'osv-scanner', args, { env, maxBuffer: 1 << 29 }, (error, stdout) => {
        // It exits 1 when it finds something.
        if (error && error.code !== 1)
          reject(new Error('osv-scanner failed. Put it on the PATH or set OSV_SCANNER', { cause: error }));
        else resolve(stdout);
      });
    });
}

export const packagesIn = (report: string) =>
  (JSON.parse(report) as { results: { packages: ScannedPackage[] }[] }).results.flatMap(({ packages }) => packages);
