// Fills the caches of one side from all its ecosystems.
import { existsSync } from 'node:fs';
import { MAX_BATCH_ITEMS } from '@assay/api';
import { drawBoundaries } from '../agreement/boundaries.ts';
import { ECOSYSTEMS, purlOf } from '../agreement/packages.ts';
import { send, type Target } from '../lib/load.ts';
import { osvArchive, readOsv } from '../lib/raw-feeds.ts';

const EVERY_BOUND = { count: Infinity, seed: 1, neighbours: false };

/** Asks once about each package that has a bound in an advisory, in each of its releases, and returns their number. */
export async function askAboutEveryPackage(side: Target, feeds: string): Promise<number> {
  const purls: string[] = [];
  for (const ecosystem of ECOSYSTEMS.filter((name) => existsSync(osvArchive(feeds, name)))) {
    const bounds = drawBoundaries(ecosystem, await readOsv(feeds, ecosystem), EVERY_BOUND);
    for (const item of new Map(bounds.map((one) => [`${one.ecosystem} ${one.name}`, one])).values())
      purls.push(purlOf(item));
  }
  for (let at = 0; at < purls.length; at += MAX_BATCH_ITEMS) {
    const items = purls.slice(at, at + MAX_BATCH_ITEMS).map((purl) => ({ purl }));
    const { status } = await send(side, '/v1/check/batch', Buffer.from(JSON.stringify({ items })));
    if (status !== 200) throw new Error(`A batch of purls gave ${status}`);
  }
  return purls.length;
}
