import {
  compilePackageData,
  isDistro,
  perAnyEcosystem,
  productKey,
  slugsOf,
  splitSubject,
  subjectsOf,
  type PackageData,
  type SubjectRecords,
  type Target,
} from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { pacer } from '@assay/runtime';
import { LRUCache } from 'lru-cache';
import { storedFor } from './reads.ts';
import type { References } from './references.ts';

const BYTES_PER_STORED_BYTE = 5;
const BYTES_PER_TEXT_BYTE = 2;
const BASE_BYTES = 2000;

/** Summaries and references are half of what is stored, so they are held only once a check is to be `explained`. */
export interface Wanted {
  target: Target;
  explained: boolean;
}

export type Compiled = PackageData & { explained: boolean };

type Entry = Compiled & { joint: readonly string[] };

/** The data, if it is enough for a check that is or is not to be explained. */
export const ifEnough = (data: Compiled | undefined, explained: boolean) =>
  explained && !data?.explained ? undefined : data;

const NO_SIGNALS = { exploited: () => false, epss: () => undefined };

/** The data of a package against which nothing is recorded. */
export const NO_RECORDS = perAnyEcosystem((id): Compiled => {
  const target = isDistro(id) ? { key: '', distro: id, subjects: [] } : { key: '', ecosystem: id, popular: false };
  return { ...compilePackageData(target, [], NO_SIGNALS), explained: true };
});

/** Records that cannot be compiled fail the checks of their own target, and not of others that were loaded with it. */
function compile(target: Target, records: SubjectRecords[], references: References): PackageData {
  try {
    return compilePackageData(target, records, references);
  } catch (cause) {
    const locate = () => {
      throw new Error(`The data of ${target.key} cannot be compiled`, { cause });
    };
    return { ...NO_RECORDS.npm, index: { locate } };
  }
}

/** The compiled data of the packages and products that were asked about most recently, within a budget of memory. */
export class PackageCache {
  private readonly byKey: LRUCache<string, Entry>;
  /** The keys of the cached packages that are compiled from several subjects, by each of those. */
  private readonly jointKeys = new Map<string, Set<string>>();

  constructor(maxBytes: number) {
    this.byKey = new LRUCache({
      maxSize: maxBytes,
      onInsert: ({ joint }, key) => {
        for (const subject of joint)
          this.jointKeys.set(subject, (this.jointKeys.get(subject) ?? new Set<string>()).add(key));
      },
      dispose: ({ joint }, key) => {
        for (const subject of joint) {
          const keys = this.jointKeys.get(subject);
          keys?.delete(key);
          if (keys?.size === 0) this.jointKeys.delete(subject);
        }
      },
    });
  }

  get = (target: Target): Compiled | undefined => this.byKey.get(target.key);

  clear = () => this.byKey.clear();

  /** Drops whatever was compiled from a subject's records. */
  forget(subject: string): void {
    const [, name] = splitSubject(subject);
    for (const key of [subject, ...(this.jointKeys.get(subject) ?? [])]) this.byKey.delete(key);
    for (const slug of [name, ...slugsOf(subject)]) this.byKey.delete(productKey(slug));
  }

  /**
   * Reads the targets that are not cached, and returns the function that compiles them, which needs no connection. That
   * returns all the targets, because the cache may be too small to keep them.
   */
  async read(sql: Sql, wanted: Wanted[], references: References): Promise<() => Promise<Map<string, Compiled>>> {
    const loaded = new Map<string, Compiled>();
    const byKey = new Map<string, Wanted>();
    for (const { target, explained } of wanted) {
      const data = ifEnough(this.get(target), explained);
      if (data) loaded.set(target.key, data);
      else if (!byKey.get(target.key)?.explained) byKey.set(target.key, { target, explained });
    }
    if (byKey.size === 0) return () => Promise.resolve(loaded);

    const missing = [...byKey.values()];
    const subjectsIn = (some: Wanted[]) => new Set(some.flatMap(({ target }) => subjectsOf(target)));
    const stored = await storedFor(
      sql,
      [...subjectsIn(missing)],
      subjectsIn(missing.filter(({ explained }) => explained)),
    );
    return async () => {
      const pace = pacer();
      for (const { target, explained } of missing) {
        if (pace.due()) await pace.rest();
        const records = subjectsOf(target).flatMap((subject) => stored.get(subject) ?? []);
        const size = records.reduce(
          (sum, { bytes, textBytes }) => sum + bytes * BYTES_PER_STORED_BYTE + textBytes * BYTES_PER_TEXT_BYTE,
          BASE_BYTES,
        );
        const joint = 'product' in target ? [] : (target.subjects ?? []);
        const data = { ...compile(target, records, references), explained, joint };
        this.byKey.set(target.key, data, { size });
        loaded.set(target.key, data);
      }
      return loaded;
    };
  }
}
