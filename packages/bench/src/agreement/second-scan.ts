// Two habits of osv-scanner make it miss records. Scanning again with the records rewritten, to the same meaning, shows
// which differences come from them.
import { writeFeeds } from '@assay/testing';
import type { RawOsv } from '../lib/raw-feeds.ts';
import type { Package } from './packages.ts';

type Entry = NonNullable<RawOsv['affected']>[number];

export interface SecondScan {
  change: string;
  feeds: string;
  packages: Package[];
  /** Whether this scan, and not the first, is held to the targets. */
  decides: boolean;
}

/** These registries ignore the case of a name, and osv-scanner does not. */
const CASELESS = ['NuGet', 'crates.io'];

const lowerCase = <Named extends { name: string }>(named: Named) => ({ ...named, name: named.name.toLowerCase() });

const isGit = ({ type }: { type: string }) => type === 'GIT';

/** It reads no further than a GIT range, so it misses the version ranges that stand after one. */
const hidesRanges = ({ ranges = [] }: Entry) =>
  ranges.some((range, at) => !isGit(range) && ranges.slice(0, at).some(isGit));

/** Undefined when neither habit matters to the ecosystem. */
export async function secondScan(
  ecosystem: string,
  records: RawOsv[],
  packages: Package[],
): Promise<SecondScan | undefined> {
  const feedsWith = (rewrite: (entry: Entry) => Entry) =>
    writeFeeds({
      [`osv/${ecosystem}/all.zip`]: records.map((record) => ({ ...record, affected: record.affected?.map(rewrite) })),
    });

  if (CASELESS.includes(ecosystem)) {
    const feeds = await feedsWith((entry) =>
      entry.package?.name ? { ...entry, package: lowerCase(entry.package) } : entry,
    );
    return { change: 'names in lower case', feeds, packages: packages.map(lowerCase), decides: false };
  }
  if (!records.some(({ affected = [] }) => affected.some(hidesRanges))) return undefined;
  const feeds = await feedsWith((entry) => ({
    ...entry,
    ranges: entry.ranges?.toSorted((a, b) => Number(isGit(a)) - Number(isGit(b))),
  }));
  return { change: 'GIT ranges last', feeds, packages, decides: true };
}
