// Compares the two tools on the boundary versions of one ecosystem.
import { existsSync } from 'node:fs';
import type { Api } from '@assay/testing';
import { UnsupportedEcosystem } from '../lib/osv-scanner.ts';
import { osvArchive, readOsv } from '../lib/raw-feeds.ts';
import { askByPurl } from './assay.ts';
import { drawBoundaries, type Draw } from './boundaries.ts';
import { compareAll } from './compare.ts';
import { feedsWithGitLast } from './git-last.ts';
import { labelOf, purlOf } from './packages.ts';
import { askPeer } from './peer.ts';
import { printDifferences, type Outcome } from './report.ts';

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
  const otherFeeds = await feedsWithGitLast(ecosystem, records);
  const reordered = otherFeeds === undefined ? undefined : compareAll(ours, await askPeer(otherFeeds, packages));

  for (const [at, label] of packages.map(labelOf).entries()) {
    const [first = [], last = first] = [published[at]?.differences, reordered?.[at]?.differences];
    const hidden = first.length > 0 && last.length === 0;
    printDifferences(label, hidden ? first.map((text) => `${text} (behind a GIT range)`) : last);
  }
  const rows = [{ title: ecosystem, comparisons: published, superseded: reordered !== undefined }];
  if (reordered) rows.push({ title: `${ecosystem}, GIT ranges last`, comparisons: reordered, superseded: false });
  return { rows, left: [] };
}
