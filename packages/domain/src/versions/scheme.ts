import type { Key } from './key.ts';

export interface Scheme {
  /** Reads a version that someone asks about. Null when the text is no version. */
  parse: (text: string) => Key | null;
  /** Reads a bound from a feed, which may be sloppier. Null when it cannot be compared at all. */
  bound: (text: string) => Key | null;
  /** The highest key that an inclusive upper bound still covers. */
  ceiling: (text: string) => Key | null;
  /** The lowest key that a listed version or the start of a range covers, where that takes in its pre-releases. */
  floor?: (text: string) => Key | null;
}
