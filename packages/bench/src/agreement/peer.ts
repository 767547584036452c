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

/** Of two packages with one name and version it keeps the first, whatever their releases, so they are scanned apart. */
function inScans(packages: Package[]): Package[][] {
  const scans: Map<string, Package>[] = [];
  for (const item of new Map(packages.map((other) => [keyOf(other), other])).values()) {
    const twin = `${item.name} ${item.version}`;
    const scan = scans.find((other) => other.size < PER_SCAN && !other.has(twin));
    if (scan) scan.set(twin, item);
    else scans.push(new Map([[twin, item]]));
  }
  return scans.map((scan) => [...scan.values()]);
}

/** One answer for each package, in order. */
export async function askPeer(feeds: string, packages: Package[]): Promise<PeerAnswer[]> {
  const dir = scratchDir();
  const [scan, file] = [osvScanner(feeds, dir), join(dir, 'packages.json')];
  const answers = new Map<string, PeerAnswer>();
  for (const part of inScans(packages)) {
    const listed = part.map((item) => ({ package: item }));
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
