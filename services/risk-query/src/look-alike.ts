import { EcosystemId, type Typosquat } from '@assay/api';
import { canonicalName } from '@assay/domain';
import type { References } from './references.ts';
import type { PackageTarget } from './resolve.ts';
import { HAS_ADVISORIES, HAS_INCIDENTS } from './store/reads.ts';

/** What a name imitates: in its own registry when that is known, else in the one where the match is better. */
export function lookAlike(
  name: string,
  ecosystem: EcosystemId | null,
  known: PackageTarget | undefined,
  references: References,
): Typosquat | null {
  // A package with ordinary advisories and no incident is a real one that people use.
  if (known && (known.obscurity !== Infinity || known.flags === HAS_ADVISORIES)) return null;
  const knownMalware = known?.flags === HAS_INCIDENTS;
  let best: Typosquat | null = null;
  for (const registry of ecosystem ? [ecosystem] : EcosystemId.options) {
    const canonical = canonicalName(registry, name);
    const found = references.names[registry]?.inspect(canonical, {
      exists: references.exists(registry, canonical),
      knownMalware,
    });
    if (found && (!best || found.confidence > best.confidence)) best = found;
  }
  return best;
}
