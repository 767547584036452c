import {
  compilePackageData,
  perEcosystem,
  productKey,
  slugsOf,
  splitSubject,
  subjectsOf,
  type PackageData,
  type SubjectRecords,
  type Target,
} from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { LRUCache } from 'lru-cache';
import { storedFor } from './reads.ts';
import type { References } from './references.ts';

const BYTES_PER_STORED_BYTE = 5;
const BASE_BYTES = 2000;

const NO_SIGNALS = { exploited: () => false, epss: () => undefined };

/** The data of a package against which nothing is recorded. */
export const NO_RECORDS = perEcosystem((ecosystem) =>
  compilePackageData({ key: '', ecosystem, popular: false }, [], NO_SIGNALS),
);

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
  private readonly byKey: LRUCache<string, PackageData>;

  constructor(maxBytes: number) {
    this.byKey = new LRUCache({ maxSize: maxBytes });
  }

  get = (target: Target) => this.byKey.get(target.key);

  clear = () => this.byKey.clear();

  /** Drops whatever was compiled from a subject's records. */
  forget(subject: string): void {
    this.byKey.delete(subject);
    for (const slug of [splitSubject(subject)[1], ...slugsOf(subject)]) this.byKey.delete(productKey(slug));
  }

  /** Reads the targets that are not cached. It returns them all, because the cache may be too small to keep them. */
  async load(sql: Sql, targets: Target[], references: References): Promise<Map<string, PackageData>> {
    const loaded = new Map<string, PackageData>();
    const missing: Target[] = [];
    for (const target of targets) {
      const data = this.get(target);
      if (data) loaded.set(target.key, data);
      else missing.push(target);
    }
    if (missing.length === 0) return loaded;

    const stored = await storedFor(sql, [...new Set(missing.flatMap(subjectsOf))]);
    for (const target of missing) {
      const records = subjectsOf(target).flatMap((subject) => stored.get(subject) ?? []);
      const size = records.reduce((sum, { bytes }) => sum + bytes * BYTES_PER_STORED_BYTE, BASE_BYTES);
      const data = compile(target, records, references);
      this.byKey.set(target.key, data, { size });
      loaded.set(target.key, data);
    }
    return loaded;
  }
}
