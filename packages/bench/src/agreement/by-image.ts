// Compares the two tools on the distribution packages of the SBOMs in a folder. Assay is given each whole document.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Api } from '@assay/testing';
import { askBySbom } from './assay.ts';
import { compareAll } from './compare.ts';
import { installedIn, type Document } from './installed.ts';
import { labelOf } from './packages.ts';
import { askPeer } from './peer.ts';
import { printDifferences, type Outcome } from './report.ts';

async function compareImage(api: Api, feeds: string, title: string, text: string): Promise<Outcome> {
  const all = installedIn(JSON.parse(text) as Document);
  const installed = all.flatMap(({ purl, source }) => (source ? [{ purl, source }] : []));
  const unplaced = all.length - installed.length;
  const left = unplaced > 0 ? [`${title}: ${unplaced} with no release of Debian, Ubuntu or Alpine`] : [];
  if (installed.length === 0) return { rows: [], left };

  const [purls, sources] = [installed.map(({ purl }) => purl), installed.map(({ source }) => source)];
  const comparisons = compareAll(await askBySbom(api, text, purls), await askPeer(feeds, sources));
  for (const [at, { purl, source }] of installed.entries())
    printDifferences(`${title}: ${purl}, from ${labelOf(source)}`, comparisons[at]?.differences ?? []);
  return { rows: [{ title, comparisons }], left };
}

export async function compareImages(api: Api, feeds: string, dir: string): Promise<Outcome[]> {
  const outcomes = [];
  for (const file of readdirSync(dir, { recursive: true, encoding: 'utf8' }).sort()) {
    const text = file.endsWith('.json') ? readFileSync(join(dir, file), 'utf8') : '';
    if (/"pkg:(deb|apk|alpine|rpm)\//.test(text)) outcomes.push(await compareImage(api, feeds, file, text));
  }
  return outcomes;
}
