import { EVERY_VERSION, type CompromiseEvent } from '@assay/contracts';
import type { Catalog } from '../check/catalog.ts';
import { canonicalName } from '../names/packages.ts';
import { scopeOf } from './scope.ts';

/**
 * The package that an event may mean too, where letter case tells packages apart: `lodash` for `Lodash`, and
 * `JSONStream` for `jsonstream`. Undefined when the name is known as it is spelled.
 */
export function otherSpelling(event: CompromiseEvent, { subjects, registries }: Catalog): string | undefined {
  const { ecosystem } = event;
  const registry = registries[ecosystem];
  const isEstablished = (name: string) =>
    registry.popular.has(name) || (subjects.get(`${ecosystem}:${name}`) ?? 'incidents') !== 'incidents';
  const name = canonicalName(ecosystem, event.package);
  const lower = name.toLowerCase();
  const other = isEstablished(lower) ? lower : (registry.capitalised.get(lower) ?? lower);
  if (other === name || isEstablished(name) || registry.exists(name)) return undefined;
  // A name that is malware at every version and differs from a real one only in case is an imitation of it.
  return isEstablished(other) && scopeOf(event).versions.includes(EVERY_VERSION) ? undefined : other;
}
