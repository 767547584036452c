// Compares the two tools on the boundary versions of one ecosystem.
import { existsSync } from 'node:fs';
import type { Api } from '@assay/testing';
import { UnsupportedEcosystem } from '../lib/osv-scanner.ts';
import { osvArchive, readOsv } from '../lib/raw-feeds.ts';
import { askByPurl } from './assay.ts';
import { drawBoundaries, type Draw } from './boundaries.ts';
import { compareAll } from './compare.ts';
import { labelOf, purlOf } from './packages.ts';
import { askPeer } from './peer.ts';
import { printDifferences, type Outcome, type Row } from './report.ts';
import { secondScan } from './second-scan.ts';

export async function compareEcosystem(api: Api, feeds: string, ecosystem: string, draw: Draw): Promise<Outcome> {
  if (!existsSync(osvArchive(feeds, ecosystem))) return { rows: [], left: [`${ecosystem}: the feeds have no archive`] };
  const records = await readOsv(feeds, ecosystem);
  const packages = drawBoundaries(ecosystem, records, draw);

  let theirs;
  try {
    theirs = await askPeer(feeds, packages);
  } catch (error) {
    if (!(error instanceof UnsupportedEcosystem)) throw error;
    return { rows: [], left: [`${ecosystem}: osv-scanner cannot judge it ("${error.message}")`] };
  }
  const ours = await askByPurl(api, packages.map(purlOf));
  const published = compareAll(ours, theirs);
  const second = await secondScan(ecosystem, records, packages);
  const again = second && compareAll(ours, await askPeer(second.feeds, second.packages));

  for (const [at, label] of packages.map(labelOf).entries()) {
    const [first = [], last = first] = [published[at]?.differences, again?.[at]?.differences];
    if (last.length > 0) printDifferences(label, last);
    else printDifferences(`${label}: agrees with ${second?.change}`, first);
  }
  const rows: Row[] = [{ title: ecosystem, comparisons: published, aside: second?.decides }];
  if (again) rows.push({ title: `${ecosystem}, ${second.change}`, comparisons: again, aside: !second.decides });
  return { rows, left: [] };
}
