import { MAX_STALENESS_MS } from '@assay/contracts';
import { slugsOf, splitSubject } from '@assay/domain';
import type { Database, Sql } from '@assay/event-store';
import { coalesce } from '@assay/runtime';
import { LRUCache } from 'lru-cache';
import { datasetOf, type Dataset } from './dataset.ts';
import { compileDossier, productKey, subjectsOf, type Dossier, type Target } from './dossier.ts';
import { Memo } from './memo.ts';
import type { Plan } from './plan.ts';
import { References } from './references.ts';
import { changesBetween, currentGeneration } from './store/changes.ts';
import { feedStates } from './store/feeds.ts';
import { HAS_ADVISORIES, presence, references, storedFor } from './store/reads.ts';
import { REFERENCE_PREFIX } from './store/schema.ts';

const MAX_PLANS = 100_000;

/**
 * One replica's view of the data. The names that have data and the reference tables are always in memory; dossiers
 * are read on demand into a bounded cache. The view follows the `changes` table, and is never used once it is older
 * than MAX_STALENESS_MS.
 */
export class Knowledge {
  generation = -1;
  dataset: Dataset = datasetOf([]);
  /** Subjects with data, and whether that is advisories, incidents or both. */
  subjects = new Map<string, number>();
  readonly references = new References();
  /** Any change to the data empties it. */
  readonly plans = new Memo<Plan>(MAX_PLANS);
  private readonly dossiers: LRUCache<string, Dossier>;
  private confirmedAtMs = -Infinity;

  constructor(
    private readonly db: Database,
    cacheBytes: number,
  ) {
    // Plans keep dossiers alive that the cache has dropped, so they go too once that comes to a tenth of it.
    let droppedBytes = 0;
    this.dossiers = new LRUCache({
      maxSize: cacheBytes,
      sizeCalculation: ({ bytes }) => bytes,
      dispose: ({ bytes }) => {
        if ((droppedBytes += bytes) < cacheBytes / 10) return;
        droppedBytes = 0;
        this.plans.clear();
      },
    });
  }

  isFresh = () => performance.now() - this.confirmedAtMs < MAX_STALENESS_MS;

  cached = (target: Target) => this.dossiers.get(target.key);

  /** Catches up with the database and reads dossiers from the same snapshot, one run at a time. */
  readonly sync = coalesce<Target[], ReadonlyMap<string, Dossier>>(
    { name: 'read advisories', concurrency: 1, maxGroup: 64 },
    async (wanted) => {
      const startedAtMs = performance.now();
      const targets = [...new Map(wanted.flat().map((target) => [target.key, target])).values()];
      let loaded = new Map<string, Dossier>();
      if (targets.length > 0 || (await currentGeneration(this.db)) !== this.generation) {
        loaded = await this.db.transaction(async (sql) => {
          await this.catchUp(sql);
          return this.load(sql, targets);
        }, 'snapshot');
      }
      this.confirmedAtMs = startedAtMs;
      return wanted.map(() => loaded);
    },
  );

  private async catchUp(sql: Sql): Promise<void> {
    const generation = await currentGeneration(sql);
    if (generation === this.generation) return;
    const changed = await changesBetween(sql, this.generation, generation);
    const dataset = datasetOf(await feedStates(sql));
    const subjects = changed && changed.filter((subject) => !subject.startsWith(REFERENCE_PREFIX));
    const keys =
      changed &&
      changed
        .filter((subject) => subject.startsWith(REFERENCE_PREFIX))
        .map((key) => key.slice(REFERENCE_PREFIX.length));
    const present = subjects?.length === 0 ? [] : await presence(sql, subjects);

    // Until the last lines the view is part old and part new, so it may say "not ready" sooner but not "ready".
    if (dataset.notReady) this.dataset = dataset;
    const unseen = new Set(keys ? [] : this.references.keys());
    for await (const [key, reference] of references(sql, keys)) {
      this.references.set(key, reference);
      unseen.delete(key);
    }
    for (const key of unseen) this.references.set(key, undefined);

    if (!subjects) this.subjects = new Map();
    if (keys?.length !== 0) this.dossiers.clear();
    for (const subject of subjects ?? []) this.forget(subject);
    for (const [subject, flag] of present) {
      this.subjects.set(subject, (this.subjects.get(subject) ?? 0) | flag);
      if (flag === HAS_ADVISORIES && subject.startsWith('npm:'))
        this.references.noteNpmSpelling(splitSubject(subject)[1]);
    }
    this.plans.clear();
    this.dataset = dataset;
    this.generation = generation;
  }

  private forget(subject: string): void {
    this.subjects.delete(subject);
    this.dossiers.delete(subject);
    for (const slug of [splitSubject(subject)[1], ...slugsOf(subject)]) this.dossiers.delete(productKey(slug));
  }

  private async load(sql: Sql, targets: Target[]): Promise<Map<string, Dossier>> {
    const loaded = new Map<string, Dossier>();
    const missing = targets.filter((target) => {
      const dossier = this.cached(target);
      if (dossier) loaded.set(target.key, dossier);
      return !dossier;
    });
    if (missing.length === 0) return loaded;
    const stored = await storedFor(sql, [...new Set(missing.flatMap(subjectsOf))]);
    for (const target of missing) {
      const dossier = compileDossier(
        target,
        subjectsOf(target).flatMap((subject) => stored.get(subject) ?? []),
        this.references,
      );
      this.dossiers.set(target.key, dossier);
      loaded.set(target.key, dossier);
    }
    return loaded;
  }
}
