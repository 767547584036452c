import type { CompromiseEvent, RecordBody } from '@assay/contracts';

/** Raise this when a format's reader changes, so that the files and live feeds that were read before are read again. */
export const READER_VERSION = 4;

/** One upstream record, in Assay's own terms. */
export interface SourceRecord {
  key: string;
  modifiedMs: number;
  publishedMs?: number;
  /** The date of the copy that its extras come from, when that is not its own. See `extras.ts`. */
  extrasMs?: number;
  /** How many upstream entries it stands for, when not one. */
  entries?: number;
  /** Null when nothing in it bears on vulnerabilities, as with a withdrawn record. */
  body: RecordBody | null;
  claims?: CompromiseEvent[];
  /** It names no software, although it is neither withdrawn nor rejected. */
  blank?: boolean;
  /** Of an OSV record: the ecosystems that it names, whether Assay covers them or not. */
  ecosystems?: string[];
  /** The length of the text that it was read from. */
  chars?: number;
}

/** A record that could not be read, with its name and the reason. */
export interface Skipped {
  skipped: string;
  /** Its id upstream, where that can be told. */
  id?: string;
}

export type Item = SourceRecord | Skipped;
export type Cursor = Record<string, unknown>;

/** A file or a page. It is stored whole, together with its cursor, or not at all. */
export interface Part {
  name: string;
  items(): AsyncIterable<Item> | Iterable<Item>;
  /** Merged into the feed's cursor. */
  cursor?: Cursor;
  mayBeEmpty?: boolean;
  /** It holds the whole feed, so what it lacks is gone. */
  snapshot?: boolean;
}

export interface ReadContext {
  cursor: Cursor;
  signal: AbortSignal;
  /** When our copy of each of these records was modified upstream. */
  modifiedOf(keys: string[]): Promise<Map<string, number>>;
  progress: (step: string, fraction: number) => void;
}

export interface Source {
  feed: string;
  essential: boolean;
  /** A live feed that a mirror need not have. */
  mayBeAbsent?: boolean;
  maxAgeHours: number | null;
  /** A live feed stores each part as it comes and resumes. A folder's first import is stored all at once. */
  live?: { everyMs: number };
  /** Changes when the feed's files do, without their being read. */
  stamp?: string;
  parts(context: ReadContext): AsyncIterable<Part> | Iterable<Part>;
}

/** How old a feed's data may be before it is called stale. */
export const MAX_AGE_HOURS = { advisories: 48, kev: 72, epss: 96, names: 24 * 90 };
