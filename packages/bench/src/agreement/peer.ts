// What osv-scanner says of packages. Its own lock file format is the one input that can name any release.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '@assay/testing';
import { osvScanner, packagesIn, type ScannedRecord } from '../lib/osv-scanner.ts';
import { labelOf, type Package } from './packages.ts';

export interface PeerAnswer {
  /** Empty when it calls the version clean. */
  records: string[];
  /** Each CVE, with a record that names it. */
  cves: Map<string, string>;
}

/** A report repeats each matching record in full, and one kernel matches thousands. */
const PER_SCAN = 150;
const CVE = /CVE-\d{4}-\d+$/;
const ERRATUM = /^(DSA|DLA|DTSA|USN|LSN|(AL|RL|RX)[SBE]A)-/;

/** Only in an erratum does `related` name what is fixed. */
const cvesOf = ({ id, aliases = [], upstream = [], related = [] }: ScannedRecord) =>
  [id, ...aliases, ...upstream, ...(ERRATUM.test(id) ? related : [])].flatMap((other) => CVE.exec(other) ?? []);

/** It reports a PyPI package under its normalised name. */
const keyOf = (item: Package) =>
  labelOf(item.ecosystem === 'PyPI' ? { ...item, name: item.name.toLowerCase().replace(/[-_.]+/g, '-') } : item);

/** One answer for each package, in order. */
export async function askPeer(feeds: string, packages: Package[]): Promise<PeerAnswer[]> {
  const dir = scratchDir();
  const [scan, file] = [osvScanner(feeds, dir), join(dir, 'packages.json')];
  const distinct = [...new Map(packages.map((item) => [keyOf(item), item])).values()];
  const answers = new Map<string, PeerAnswer>();
  for (let at = 0; at < distinct.length; at += PER_SCAN) {
    const listed = distinct.slice(at, at + PER_SCAN).map((item) => ({ package: item }));
    writeFileSync(file, JSON.stringify({ results: [{ packages: listed }] }));
    for (const { package: item, vulnerabilities = [] } of packagesIn(await scan(`osv-scanner:${file}`))) {
      answers.set(keyOf(item), {
        records: vulnerabilities.map(({ id }) => id),
        cves: new Map(vulnerabilities.flatMap((record) => cvesOf(record).map((cve) => [cve, record.id] as const))),
      });
    }
  }
  return packages.map((item) => {
    const answer = answers.get(keyOf(item));
    if (!answer) throw new Error(`osv-scanner's report lacks ${labelOf(item)}`);
    return answer;
  });
}
