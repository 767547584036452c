export type { Catalog, Records, Registry } from './check/catalog.ts';
export { check, checkBriefly, type Checked } from './check/check.ts';
export {
  compilePackageData,
  productKey,
  subjectsOf,
  type PackageData,
  type SubjectRecords,
  type Target,
} from './check/package-data.ts';
export type { Freshness } from './check/result.ts';
export type { Candidate } from './check/candidate.ts';
export { requestOf, type CheckRequest } from './check/request.ts';
export { resolve } from './check/resolve.ts';
export { contextOf } from './lookup/context.ts';
export type { Library } from './lookup/listing.ts';
export { listAffected, search } from './lookup/search.ts';
export { distroSubject, EVERY_RELEASE, Releases, splitRelease } from './distros/releases.ts';
export { withStreams } from './distros/modules.ts';
export { DISTROS } from './distros/table.ts';
export { UNIMPORTANT } from './risk/minor.ts';
export { ecosystemOfPurl, ECOSYSTEMS, perEcosystem } from './ecosystems/index.ts';
export { ecosystemOfOsv, isDistro, osvFeed, osvNameOf, perAnyEcosystem } from './ecosystems/osv-names.ts';
export { describeAdvisory, type StoredAdvisory } from './risk/advisory.ts';
export { assess, type Assessment } from './risk/assess.ts';
export { bestCvss, readVector } from './risk/cvss.ts';
export type { Timeline } from './risk/timeline.ts';
export { summarise } from './risk/summary.ts';
export { cvesOf, idsOf, isErratum, type StoredFacts } from './risk/vulnerability.ts';
export { applyToClaim, claimKey, isEmptyClaim, type Claim } from './incidents/claim.ts';
export { isImpossibleName } from './incidents/read-package.ts';
export { isAboutOtherRegistry, readCompromise, readEvent, type ReadEvent } from './incidents/event.ts';
export { reportOf } from './incidents/report.ts';
export { clearedVersions, reinstatedVersions } from './incidents/reversals.ts';
export { identityOf, isListable, isUsable, notifiableVersions, scopeOf } from './incidents/scope.ts';
export { otherSpelling } from './incidents/spelling.ts';
export { isMalware } from './incidents/malware.ts';
export { buildNameIndex, type NameIndex } from './names/integrity/name-index.ts';
export { canonicalName, packageSubject, splitSubject } from './names/packages.ts';
export { cnaSubjects } from './names/cna.ts';
export { ProductNames } from './names/namesakes.ts';
export { findProduct, PRODUCTS, productsOf, slugsOf, type Product } from './names/products.ts';
export { inRegistryShard, registryHash } from './names/registry.ts';
export { parseCpe } from './ranges/cpe.ts';
export { spansOfEvents } from './ranges/osv-events.ts';
export { contains, describeSpan, parseComparators, toInterval, versionsIn } from './ranges/span.ts';
export { complement } from './ranges/complement.ts';
export { productScheme } from './versions/product.ts';
export { isYear } from './versions/years.ts';
export { answersThroughOwner } from './sbom/ownership.ts';
export { planAll, planBase, type Plan } from './sbom/plan.ts';
export type { Question } from './sbom/reading.ts';
export { advisoryDetails, cveDetails } from './risk/details.ts';
export { keysOfChange, watchedKeys } from './check/watched.ts';
export { identitiesOf, purlOfPlan } from './sbom/identity.ts';
export { keysOfAffected, readSought, type Match } from './sbom/search.ts';
