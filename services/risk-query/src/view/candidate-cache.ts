import { resolve, type Candidate, type Catalog, type CheckRequest } from '@assay/domain';

const MAX_NAMES = 200_000;

/** `resolve`, remembered for the names that have data. It starts again when it is full, which costs no upkeep. */
export class CandidateCache {
  private readonly byScope = new Map<CheckRequest['scope'], Map<string, Candidate[]>>();
  private size = 0;

  constructor(private readonly catalog: Catalog) {}

  resolve(request: CheckRequest): Candidate[] {
    // A purl's meaning depends on its version and its qualifiers too.
    if ('purl' in request) return resolve(request, this.catalog);
    const { name, scope } = request;
    const known = this.byScope.get(scope)?.get(name);
    if (known) return known;

    const candidates = resolve(request, this.catalog);
    // Unknown names are unbounded, so they are not cached.
    if (!candidates.some(({ target }) => target)) return candidates;
    if (++this.size > MAX_NAMES) this.clear();
    this.byScope.set(scope, (this.byScope.get(scope) ?? new Map<string, Candidate[]>()).set(name, candidates));
    return candidates;
  }

  clear(): void {
    this.byScope.clear();
    this.size = 0;
  }
}
