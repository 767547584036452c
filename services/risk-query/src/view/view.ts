import type { EcosystemId } from '@assay/api';
import { MAX_STALENESS_MS } from '@assay/contracts';
import {
  isDistro,
  ProductNames,
  Releases,
  splitSubject,
  subjectsOf,
  type Catalog,
  type Records,
  type Target,
} from '@assay/domain';
import type { Database, Sql, Transaction } from '@assay/event-store';
import { coalesce, Unavailable } from '@assay/runtime';
import { feedStates } from '../advisories/feeds.ts';
import { CandidateCache } from './candidate-cache.ts';
import { changesBetween, currentGeneration } from './changes.ts';
import { datasetOf, type Dataset } from './dataset.ts';
import { NO_RECORDS, PackageCache, type Compiled, type Wanted } from './package-cache.ts';
import { references, subjectsWithRecords } from './reads.ts';
import { References } from './references.ts';

const NO_SUBJECTS = { advisories: [] as string[], incidents: [] as string[] };

/**
 * One replica's in-memory view of the database. It always holds the names that have data and the reference tables, and
 * reads advisories on demand. It follows the `changes` table, and is not used once it is older than MAX_STALENESS_MS.
 */
export class View implements Catalog {
  /** The number of the last write that the view has caught up with. */
  generation = -1;
  dataset: Dataset = datasetOf([]);
  subjects = new Map<string, Records>();
  productNames = new ProductNames();
  releases = new Releases();
  readonly references = new References();
  readonly registries = this.references.registries;
  readonly candidates = new CandidateCache(this);
  private readonly packages: PackageCache;
  private confirmedAtMs = -Infinity;

  constructor(
    private readonly db: Database,
    cacheBytes: number,
  ) {
    this.packages = new PackageCache(cacheBytes);
  }

  /** Catches up with the database, unless it has just done so. */
  async refresh(): Promise<void> {
    if (performance.now() - this.confirmedAtMs >= MAX_STALENESS_MS) await this.sync([]);
  }

  /** Resolves when the view is fresh and complete enough to answer from. */
  async requireReady(): Promise<void> {
    await this.refresh();
    if (this.dataset.notReady) throw new Unavailable(this.dataset.notReady);
  }

  /** A target's data, or undefined when `sync` must read it first. */
  cached(target: Target): Compiled | undefined {
    const data = this.packages.get(target);
    if (data || 'product' in target || subjectsOf(target).some((subject) => this.subjects.has(subject))) return data;
    return NO_RECORDS['distro' in target ? target.distro : target.ecosystem];
  }

  /** Catches up with the database and reads the targets' data from the same snapshot, one run at a time. */
  readonly sync = coalesce<Wanted[], ReadonlyMap<string, Compiled>>(
    { name: 'read advisories', concurrency: 1, maxGroup: 64 },
    async (wanted) => {
      const startedAtMs = performance.now();
      const targets = wanted.flat();
      let loaded = new Map<string, Compiled>();
      if (targets.length > 0 || (await currentGeneration(this.db)) !== this.generation) {
        const compile = await this.db.transaction(async (sql) => {
          await this.catchUp(sql);
          return this.packages.read(sql, targets, this.references);
        }, 'snapshot');
        loaded = await compile();
      }
      this.confirmedAtMs = startedAtMs;
      return wanted.map(() => loaded);
    },
  );

  private async catchUp(sql: Transaction): Promise<void> {
    const generation = await currentGeneration(sql);
    if (generation === this.generation) return;
    const changed = await changesBetween(sql, this.generation, generation);
    if (!changed.subjects) sql.bePatient();
    const dataset = datasetOf(await feedStates(sql));
    const found = changed.subjects?.length === 0 ? NO_SUBJECTS : await subjectsWithRecords(sql, changed.subjects);

    // While references load, checks see a view that is part old and part new. So "not ready" takes effect before
    // that, and "ready" only after it.
    if (dataset.notReady) this.dataset = dataset;
    await this.loadReferences(sql, changed.references);

    if (changed.references?.length !== 0) this.packages.clear();
    this.replaceSubjects(changed.subjects, found);
    this.candidates.clear();
    this.dataset = dataset;
    this.generation = generation;
  }

  /** Null reloads them all. */
  private async loadReferences(sql: Sql, keys: string[] | null): Promise<void> {
    const gone = new Set(keys ? [] : this.references.keys());
    for await (const [key, reference] of references(sql, keys)) {
      this.references.set(key, reference);
      gone.delete(key);
    }
    for (const key of gone) this.references.set(key, undefined);
  }

  /** Null replaces them all. */
  private replaceSubjects(changed: string[] | null, { advisories, incidents }: typeof NO_SUBJECTS): void {
    if (!changed)
      [this.subjects, this.productNames, this.releases] = [
        new Map<string, Records>(),
        new ProductNames(),
        new Releases(),
      ];
    for (const subject of changed ?? []) {
      const wasKnown = this.subjects.delete(subject);
      this.packages.forget(subject);
      const [kind, name] = splitSubject(subject);
      if (kind === 'cpe') this.productNames.delete(name);
      else if (wasKnown && isDistro(kind)) this.releases.count(subject, -1);
    }
    for (const subject of advisories) {
      this.subjects.set(subject, 'advisories');
      const [kind, name] = splitSubject(subject);
      if (kind === 'cpe') this.productNames.add(name);
      else if (isDistro(kind)) this.releases.count(subject, 1);
      else if (kind in this.registries) this.registries[kind as EcosystemId].noteSpelling(name);
    }
    for (const subject of incidents) this.subjects.set(subject, this.subjects.has(subject) ? 'both' : 'incidents');
  }
}
