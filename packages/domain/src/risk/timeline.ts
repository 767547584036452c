import type { Span } from '@assay/contracts';
import { withUpdate, type Interval } from '../ranges/span.ts';
import type { Key } from '../versions/key.ts';
import type { Scheme } from '../versions/scheme.ts';
import type { Entry, Finding } from './findings.ts';

export interface Placed {
  entry: Entry;
  span: Span;
  interval: Interval;
}

/** A span laid on the timeline. It covers the segments from `first` to `last`. */
export interface Stretch {
  entry: Entry;
  span: Span;
  first: number;
  last: number;
}

/**
 * The bounds of all a subject's advisories cut its versions into segments. All versions in one segment get the same
 * assessment, and matching is a comparison of small integers.
 */
export interface Timeline {
  scheme: Scheme;
  segments: number;
  segmentOf(key: Key): number;
  findings: { finding: Finding; stretches: Stretch[] }[];
  /** CVEs with an entry that cannot be placed on any version. */
  unconfirmed: string[];
  /** Named fixes, ascending. Each starts its segment. */
  fixes: { version: string; segment: number }[];
  sourceCount: number;
}

interface Input {
  scheme: Scheme;
  findings: { finding: Finding; placed: Placed[] }[];
  unconfirmed: string[];
  /** Fixes that incidents name. */
  otherFixes?: string[];
  isCandidate?: (version: string) => boolean;
}

export function layOut({ scheme, findings, unconfirmed, otherFixes = [], isCandidate = () => true }: Input): Timeline {
  const bounds = new Set<Key>();
  const fixes = new Map<Key, string>();
  const sources = new Set<string>();
  const addFix = (version: string) => {
    const key = scheme.parse(version);
    if (key !== null && !fixes.has(key) && isCandidate(version)) fixes.set(key, version);
  };
  for (const { placed } of findings) {
    for (const { entry, span, interval } of placed) {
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
  const stretch = ({ entry, span, interval }: Placed): Stretch => ({
    entry,
    span,
    first: segmentOf(interval.low),
    last: segmentOf(interval.high) - 1,
  });

  return {
    scheme,
    segments: sorted.length + 1,
    segmentOf,
    findings: findings.map(({ finding, placed }) => ({ finding, stretches: placed.map(stretch) })),
    unconfirmed,
    fixes: [...fixes]
      .map(([key, version]) => ({ version, segment: segmentOf(key) }))
      .sort((a, b) => a.segment - b.segment),
    sourceCount: sources.size,
  };
}
