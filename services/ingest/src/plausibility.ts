// What makes a file that could be read look wrong all the same. Each rule returns its reason, or nothing.

/** Losing this few is never suspect, whatever their share. */
const FEW = 10;
const MAX_SKIPPED_SHARE = 0.1;
const MAX_SHRINK_SHARE = 0.1;
/** OSV keeps withdrawn records in its export, so few ever leave an archive. */
const MAX_DEPARTED_SHARE = 0.01;
/** An archive that holds less of what we have is an addition, however small the numbers, and no later copy. */
const MIN_KEPT_SHARE = 1 / 3;

const isMany = (some: number, all: number, share: number) => some > FEW && some > all * share;

export function tooManySkipped(skipped: number, usable: number): string | undefined {
  if (isMany(skipped, skipped + usable, MAX_SKIPPED_SHARE))
    return `${skipped} of its ${skipped + usable} records cannot be read. Give --force to accept the rest`;
}

/** For a file that replaces the whole of its feed. */
export function shrunk(had: number, has: number): string | undefined {
  if (isMany(had - has, had, MAX_SHRINK_SHARE))
    return `it holds ${has} entries where we have ${had}. If that is right, give --force`;
}

/** Records that name the ecosystem under which they are filed, and records that name only others. */
export interface Census {
  own: number;
  foreign: number;
  /** An ecosystem that a foreign record names. */
  example?: string;
}

/** A record that names no ecosystem, as a withdrawn one may, counts for neither side. */
export function countRecord(census: Census, folder: string, ecosystems: string[] = []): void {
  if (ecosystems.some((name) => name.split(':')[0]?.toLowerCase() === folder.toLowerCase())) census.own++;
  else if (ecosystems.length > 0) {
    census.foreign++;
    census.example ??= ecosystems[0]?.slice(0, 40);
  }
}

export function misfiled({ own, foreign, example }: Census, folder: string): string | undefined {
  if (foreign > own)
    return `${foreign} of its records are not about ${folder}, and ${own} are. One is about ${example}`;
}

/**
 * Counts of records by their database, such as GHSA or MAL. Each is judged by itself: npm's archive could lose every
 * vulnerability and still be almost whole, since most of it is malware.
 */
export type ByDatabase = Map<string, number>;

export function countByDatabase(keys: string[], counts: ByDatabase = new Map()): ByDatabase {
  for (const [database = ''] of keys.map((key) => key.split('-', 1)))
    counts.set(database, (counts.get(database) ?? 0) + 1);
  return counts;
}

const isManyOfOne = (some: ByDatabase, all: ByDatabase, share: number) =>
  [...some].some(([name, count]) => isMany(count, all.get(name) ?? 0, share));

/** For the records that no longer name any software, out of those that the file shares with us. */
export function tooManyBlanked(blanked: string[], shared: ByDatabase): string | undefined {
  if (isManyOfOne(countByDatabase(blanked), shared, MAX_SHRINK_SHARE))
    return `${blanked.length} of its records no longer name any software, and are not withdrawn. If that is right, give --force`;
}

/** For the keys that a whole archive lacks, out of those that it should hold. */
export function tooManyDeparted(absent: string[], held: string[], kept: number): string | undefined {
  const lacksMany = isManyOfOne(countByDatabase(absent), countByDatabase(held), MAX_DEPARTED_SHARE);
  if (lacksMany || kept < (kept + absent.length) * MIN_KEPT_SHARE)
    return `it lacks ${absent.length} of the ${held.length} records that we have, which stay. To remove them, give --force`;
}

/** For an archive of any date. An old one is not expected to hold our later records, but it should hold many. */
export function holdsLittle(has: number, had: number): string | undefined {
  if (isMany(had - has, had, 1 - MIN_KEPT_SHARE))
    return `it holds ${has} records where we have ${had}, so it is cut or very old. The rest stay`;
}
