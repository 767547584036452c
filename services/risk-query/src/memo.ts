import type { CheckTuple } from '@assay/contracts';

type Scope = CheckTuple[2];

/** Values worked out from the current data, by scope and key. When it is full it starts again, which costs no upkeep. */
export class Memo<Value> {
  private readonly byScope = new Map<Scope, Map<string, Value>>();
  private size = 0;

  constructor(private readonly maxSize: number) {}

  get = (scope: Scope, key: string) => this.byScope.get(scope)?.get(key);

  set(scope: Scope, key: string, value: Value): void {
    if (++this.size > this.maxSize) this.clear();
    this.byScope.set(scope, (this.byScope.get(scope) ?? new Map<string, Value>()).set(key, value));
  }

  clear(): void {
    this.byScope.clear();
    this.size = 0;
  }
}
