import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { projectRoot } from '@assay/stack';
import { cpe, kevFile, malware, nvdCve, nvdFile, scratchDir, writeFeeds } from '@assay/testing';
import { expect, test } from 'vitest';

test('the audit of a running stack exits 1 on a fault that is not known, and names that one alone', async () => {
  const inverted = (id) => nvdCve(id, [cpe('acme:tool', { from: '3.1', fixed: '2.1' })]);
  const feeds = await writeFeeds({
    'nvd/nvdcve-2.0-2024.json.gz': nvdFile([
      nvdCve('CVE-2024-0001', [cpe('acme:tool', { from: '1.1', fixed: '1.5' })]),
      inverted('CVE-2024-0002'),
      inverted('CVE-2024-0003'),
    ]),
    'osv/npm/all.zip': [malware('MAL-1', 'npm/some-malware', ['1.0.0'])],
    'kev/known_exploited_vulnerabilities.json': kevFile(['CVE-2024-0001']),
  });
  const known = join(scratchDir(), 'known.txt');
  writeFileSync(known, 'inverted_range CVE-2024-0002\r\n');

  const command = [join(projectRoot(), 'packages/bench/dist/audit-data.js'), '--feeds', feeds, '--known', known];
  const { code, stdout } = await promisify(execFile)(process.execPath, command).catch((error) => error);
  expect(stdout.match(/NEW.*/g)).toEqual(['NEW CVE-2024-0003: acme:tool >=3.1 <2.1']);
  expect(stdout).toContain('An inverted range: 2, of which 1 new');
  expect(code).toBe(1);
});
