import { hasPatchLevel, splitVersion } from './product.ts';
import { hasRevision } from './suffix.ts';
import { isYear } from './years.ts';

/** A style counts as the product's when at least this share of its versioned advisories use it. */
const MIN_SHARE = 0.2;

/** `dotted` (15.1.2507), `year` (2013, 2008 r2, 2018-01-05), or a letter prefix (r22). */
export function styleOf(text: string): string | null {
  const parts = splitVersion(text);
  if (!parts) return null;
  if (parts.prefix) return `prefix ${parts.prefix}`;
  return isYear(parts.release) && !parts.release.includes('.') ? 'year' : 'dotted';
}

/** How a product's versions are written, going by its advisories. */
export interface Conventions {
  /** An advisory names this very text. */
  names(version: string): boolean;
  accepts(version: string): boolean;
  /** The words and brackets that follow the numbers. */
  suffixWords: ReadonlySet<string>;
  /** `-11` is part of the version, as in ImageMagick's 7.0.8-11 or in a date, and not a distribution's revision. */
  hasRevisions: boolean;
  /** How many numbers a release has at least, up to three, in the series that is nearest to this first number. */
  fullLength(major: number): number;
  example: string | undefined;
}

/** Releases may have fewer numbers than the rest when at least this share of them do. */
const SHORT_SHARE = 0.3;

/** Gives the fewest numbers that releases commonly have, in the nearest series that is known. */
function lengthsBySeries(releases: string[]): (major: number) => number {
  const all = [...new Set(releases)].flatMap((version) => splitVersion(version)?.release ?? []);
  const isCommon = (count: number, among: unknown[]) => count >= SHORT_SHARE * among.length;
  // As Firefox's 115.0. Elsewhere `<2.0` and `<=8` are a short way to write a bound.
  const isWhole = (release: string) => /^\d+(\.0)?$/.test(release);
  if (isCommon(all.filter(isWhole).length, all)) return () => 1;

  const series = new Map<number, number[]>();
  // Bitnami pads 15.4 to 15.4.0, so a last 0 says nothing.
  for (const release of all.filter((text) => !isWhole(text) && !text.endsWith('.0'))) {
    const lengths = series.get(parseInt(release)) ?? [];
    lengths.push(release.split('.').length);
    series.set(parseInt(release), lengths);
  }
  const known = [...series]
    .map(([major, lengths]) => ({ major, length: isCommon(lengths.filter((n) => n === 2).length, lengths) ? 2 : 3 }))
    .sort((a, b) => a.major - b.major);
  return (wanted) => (known.findLast(({ major }) => major <= wanted) ?? known[0])?.length ?? 2;
}

const parentOf = (version: string) => /^(.+)\.[1-9]\d*(?:\.0)*$/.exec(splitVersion(version)?.release ?? '')?.[1];

/** Tells a version such as OpenSSL's `1.1.1.7`, which has a number where the advisories go on with a letter or a patch level. */
function patchLevelsAsNumbers(named: string[]): (version: string) => boolean {
  const patched = new Set(named.filter(hasPatchLevel).map((version) => splitVersion(version)?.release));
  for (const version of named) patched.delete(parentOf(version));
  return (version) => patched.has(parentOf(version) ?? '');
}

/** `advisories` holds the versions that each one names, upper bounds first. `releases` are those that are surely releases. */
export function learnConventions(advisories: string[][], releases: string[]): Conventions {
  const counts = new Map<string, { advisories: number; example: string }>();
  for (const versions of advisories) {
    const used = new Map<string, string>();
    for (const version of versions.toReversed()) {
      const style = styleOf(version);
      if (style) used.set(style, version);
      if (style === 'dotted' && isYear(version)) used.set('year', version);
      if (hasRevision(version)) used.set('revision', version);
      if (hasPatchLevel(version)) used.set('patch level', version);
    }
    for (const [style, example] of used) {
      counts.set(style, { advisories: (counts.get(style)?.advisories ?? 0) + 1, example });
    }
  }
  const ranked = [...counts]
    .filter(([style]) => style !== 'revision' && style !== 'patch level')
    .sort((a, b) => b[1].advisories - a[1].advisories);
  const isUsual = (style: string | null) =>
    style !== null &&
    (style === ranked[0]?.[0] || (counts.get(style)?.advisories ?? 0) > advisories.length * MIN_SHARE);
  const named = new Set(advisories.flat());
  const eras = new Set([...named].map(isYear));
  const numbersPatchLevel = isUsual('patch level') ? patchLevelsAsNumbers([...named]) : () => false;

  return {
    names: (version) => named.has(version),
    accepts: (version) =>
      ranked.length === 0 || (isUsual(styleOf(version)) && eras.has(isYear(version)) && !numbersPatchLevel(version)),
    suffixWords: new Set([...named].flatMap((version) => splitVersion(version)?.suffix.match(/[a-z]+|\(/g) ?? [])),
    hasRevisions: isUsual('revision'),
    fullLength: lengthsBySeries(releases),
    example: ranked[0]?.[1].example,
  };
}
