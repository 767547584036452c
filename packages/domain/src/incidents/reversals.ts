// Which webhook `version`s an event takes back, or brings back. Each is a version, a range as text, or `*`.
import type { EcosystemId } from '@assay/api';
import { EVERY_VERSION, type CompromiseEvent } from '@assay/contracts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { applyToClaim, type Claim, type Statement } from './claim.ts';
import { identityOf, notifiableVersions, scopeOf } from './scope.ts';
import { compileIncidents } from './supply-chain.ts';

const isExact = (version: string) => version !== EVERY_VERSION && !/^[<>]/.test(version);

const confirmationsOf = ({ statements, replaced = [] }: Claim) =>
  [...replaced, ...statements].filter(({ details }) => details);

/** What webhooks about these claims would name, by identity. */
function namedBy(ecosystem: EcosystemId, claims: Claim[]): Map<string, string> {
  const named = claims.flatMap(confirmationsOf).flatMap((statement) => notifiableVersions(ecosystem, statement));
  return new Map(named.map(({ identity, version }) => [identity, version]));
}

/** Leaves out the listed versions that have no bearing on the given ones, since a claim can list thousands. */
function narrowed(ecosystem: EcosystemId, claims: Claim[], versions: string[]): Claim[] {
  const wanted = new Set(versions.map((version) => identityOf(ecosystem, version)));
  function bears(version: string) {
    const key = ECOSYSTEMS[ecosystem].scheme.parse(version);
    return key === null || wanted.has(key);
  }
  const narrow = (statements: Statement[] = []) =>
    statements
      .filter((statement) => statement.spans.length > 0 || statement.versions.some(bears))
      .map((statement) => ({ ...statement, versions: statement.versions.filter(bears) }));
  return claims.map(({ source, statements, replaced }) => ({
    source,
    statements: narrow(statements),
    replaced: narrow(replaced),
  }));
}

/** Those of the versions that some source claims, or has dropped with no retraction. */
function claimedOf(ecosystem: EcosystemId, versions: string[], claims: Claim[]): string[] {
  const bearing = narrowed(ecosystem, claims, versions);
  const incidents = compileIncidents(ecosystem, bearing);
  // A retraction takes its versions out of every list, so one that is still listed is claimed.
  const listed = new Set(bearing.flatMap(confirmationsOf).flatMap((statement) => statement.versions));
  const named = namedBy(ecosystem, versions.every(isExact) ? [] : claims);
  return versions.filter((version) =>
    isExact(version)
      ? listed.has(version) || incidents.isCompromised(version) || incidents.droppedBy(version).length > 0
      : named.has(identityOf(ecosystem, version)) || named.has(EVERY_VERSION),
  );
}

/** The versions that a retraction took from the last claim on them. `before` and `after` are all the package's claims. */
export function clearedVersions(retraction: CompromiseEvent, before: Claim[], after: Claim[]): string[] {
  const { ecosystem } = retraction;
  const scope = scopeOf(retraction);
  const own = notifiableVersions(ecosystem, scope).map(({ identity, version }) => [identity, version] as const);
  const isWide = scope.spans.length > 0 || scope.versions.includes(EVERY_VERSION);
  const touched = new Map([...own, ...namedBy(ecosystem, isWide ? before : [])]);
  const were = claimedOf(ecosystem, [...touched.values()], before);
  const remain = new Set(claimedOf(ecosystem, were, after));
  return were.filter((version) => !remain.has(version));
}

/** Those of the cleared versions that a confirmation claims again. */
export const reinstatedVersions = (confirmation: CompromiseEvent, cleared: string[]): string[] =>
  claimedOf(confirmation.ecosystem, cleared, [applyToClaim(undefined, true, confirmation, '')]);
