import type { EcosystemId } from '@assay/api';
import { EVERY_VERSION, type CompromiseEvent } from '@assay/contracts';
import type { Claim } from './claim.ts';
import { identityOf, notifiableVersions, scopeOf } from './scope.ts';
import { compileIncidents } from './supply-chain.ts';

/** Each `version` that a webhook about these claims would name, by its identity. */
function namedBy(ecosystem: EcosystemId, claims: Claim[]): Map<string, string> {
  const confirmations = claims.flatMap(({ statements, replaced = [] }) => [...replaced, ...statements]);
  const named = confirmations.flatMap((statement) =>
    statement.details ? notifiableVersions(ecosystem, statement) : [],
  );
  return new Map(named.map(({ identity, version }) => [identity, version]));
}

/** Whether a webhook's `version`, which may be a range or `*`, is still claimed by any source. */
function claimedBy(ecosystem: EcosystemId, claims: Claim[]): (version: string) => boolean {
  const incidents = compileIncidents(ecosystem, claims);
  const named = namedBy(ecosystem, claims);
  return (version) =>
    version === EVERY_VERSION || /^[<>]/.test(version)
      ? named.has(identityOf(ecosystem, version)) || named.has(EVERY_VERSION)
      : incidents.isCompromised(version) || incidents.droppedBy(version).length > 0;
}

/** The versions that a retraction took from the last claim on them. `before` and `after` are all the package's claims. */
export function clearedVersions(retraction: CompromiseEvent, before: Claim[], after: Claim[]): string[] {
  const { ecosystem } = retraction;
  const own = notifiableVersions(ecosystem, scopeOf(retraction));
  const named = new Map([
    ...own.map(({ identity, version }) => [identity, version] as const),
    ...namedBy(ecosystem, before),
  ]);
  const [was, is] = [claimedBy(ecosystem, before), claimedBy(ecosystem, after)];
  return [...named.values()].filter((version) => was(version) && !is(version));
}

/** Those of the versions that were cleared which are claimed again. */
export const reinstatedVersions = (ecosystem: EcosystemId, cleared: string[], claims: Claim[]): string[] =>
  cleared.filter(claimedBy(ecosystem, claims));
