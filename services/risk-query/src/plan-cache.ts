import type { Question } from '@assay/contracts';

const MAX_PLANS = 100_000;
type Scope = Question[2];

/** What names were last found to mean. Any change to the data, and any dossier that leaves memory, empties it. */
export class PlanCache<Plan> {
  private readonly byScope = new Map<Scope, Map<string, Plan>>();
  private size = 0;

  get = (scope: Scope, name: string) => this.byScope.get(scope)?.get(name);

  set(scope: Scope, name: string, plan: Plan): void {
    if (++this.size > MAX_PLANS) this.clear();
    this.byScope.set(scope, (this.byScope.get(scope) ?? new Map<string, Plan>()).set(name, plan));
  }

  clear(): void {
    this.byScope.clear();
    this.size = 0;
  }
}
