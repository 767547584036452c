// Draws versions from the bounds of advisories, as they are written. One that Assay cannot read is drawn like any other.
import { seeded } from '../lib/random.ts';
import type { RawOsv } from '../lib/raw-feeds.ts';
import { labelOf, withoutRelease, type Package } from './packages.ts';

export interface Draw {
  count: number;
  seed: number;
  /** Also the versions whose last number is one less and one more. */
  neighbours: boolean;
}

const nudge = (version: string, by: number) =>
  version.replace(/\d+$/, (last) => String(Math.max(0, Number(last) + by)));

export function drawBoundaries(ecosystem: string, records: RawOsv[], { count, seed, neighbours }: Draw): Package[] {
  const found = new Map<string, Package>();
  // Reports of malware have no CVE to compare.
  const entries = records.flatMap(({ id, affected = [] }) => (id.startsWith('MAL-') ? [] : affected));
  for (const { package: named, ranges = [] } of entries) {
    // Some entries have an empty package.
    if (!named?.ecosystem || withoutRelease(named.ecosystem) !== ecosystem) continue;
    const versions = ranges
      .filter(({ type }) => type !== 'GIT')
      .flatMap(({ events }) => events.flatMap((event) => Object.values(event)))
      .filter((bound) => bound !== '0')
      .flatMap((bound) => (neighbours ? [bound, nudge(bound, -1), nudge(bound, 1)] : [bound]));
    for (const version of versions) {
      const item = { ecosystem: named.ecosystem, name: named.name, version };
      found.set(labelOf(item), item);
    }
  }
  return seeded(seed)
    .shuffle([...found.values()])
    .slice(0, count);
}
