import type { Span } from '@assay/contracts';
import { withUpdate, type Interval } from '../ranges/span.ts';
import type { Key } from '../versions/key.ts';
import type { Scheme } from '../versions/scheme.ts';
import type { AffectedEntry, Vulnerability } from './vulnerability.ts';

/** One range of versions that an advisory names. */
export interface Constraint {
  entry: AffectedEntry;
  span: Span;
  /** NVD's range overrules this one, so it can raise the confidence of a match but not make one. */
  onlyCorroborates?: boolean;
}

/** A constraint whose bounds could be read as version keys. */
export interface ParsedConstraint extends Constraint {
  interval: Interval;
}

/** A vulnerability's constraint on the timeline. It covers the segments from `first` to `last`. */
export interface SegmentRange extends Constraint {
  vulnerability: Vulnerability;
  first: number;
  last: number;
}

/**
 * The bounds of all the advisories of a package or product cut its versions into segments. All versions in one segment
 * get the same assessment, and matching is a comparison of small integers.
 */
export interface Timeline {
  scheme: Scheme;
  segments: number;
  segmentOf(key: Key): number;
  /** A list for each vulnerability, in the order of their ids. */
  ranges: SegmentRange[][];
  /** Those with a constraint that neither matches nor clears a version. */
  unconfirmed: Vulnerability[];
  /** Named fixes that may be recommended, ascending, by the segment that each one starts. */
  fixes: ReadonlyMap<number, string>;
  sourceCount: number;
}

interface Input {
  scheme: Scheme;
  vulnerabilities: { vulnerability: Vulnerability; constraints: ParsedConstraint[] }[];
  unconfirmed: Vulnerability[];
  /** Fixes that incidents name. */
  otherFixes?: string[];
  /** Whether a named fix may be recommended. */
  mayRecommend?: (version: string) => boolean;
}

export function buildTimeline(input: Input): Timeline {
  const { scheme, vulnerabilities, unconfirmed, otherFixes = [], mayRecommend = () => true } = input;
  const bounds = new Set<Key>();
  const fixes = new Map<Key, string>();
  const sources = new Set<string>();
  const addFix = (version: string) => {
    const key = scheme.parse(version);
    if (key !== null && !fixes.has(key) && mayRecommend(version)) fixes.set(key, version);
  };
  for (const { constraints } of vulnerabilities) {
    for (const { entry, span, interval } of constraints) {
      bounds.add(interval.low).add(interval.high);
      sources.add(entry.facts.source === 'cna' ? 'nvd' : entry.facts.source);
      if (span.fixed !== undefined) addFix(withUpdate(span.fixed, span));
    }
  }
  otherFixes.forEach(addFix);
  for (const key of fixes.keys()) bounds.add(key);
  const sorted = [...bounds].sort();

  const segmentOf = (key: Key) => {
    let low = 0;
    let high = sorted.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((sorted[middle] ?? '') <= key) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  const ranges = vulnerabilities.map(({ vulnerability, constraints }) =>
    constraints.map(({ entry, span, onlyCorroborates, interval }) => ({
      vulnerability,
      entry,
      span,
      onlyCorroborates,
      first: segmentOf(interval.low),
      last: segmentOf(interval.high) - 1,
    })),
  );

  return {
    scheme,
    segments: sorted.length + 1,
    segmentOf,
    ranges,
    unconfirmed,
    fixes: new Map([...fixes].map(([key, version]) => [segmentOf(key), version] as const).sort(([a], [b]) => a - b)),
    sourceCount: sources.size,
  };
}
