import {
  isBaseEcosystem,
  Name,
  parsePurl,
  type Component,
  type EcosystemId,
  type OutsideReason,
  type SbomRow,
} from '@assay/api';
import { ecosystemOfPurl, ECOSYSTEMS } from '../ecosystems/index.ts';
import { findProduct } from '../names/products.ts';

const OS_PACKAGE_TYPES = new Set(['deb', 'apk', 'alpine', 'rpm', 'alpm']);
const NO_VERSION = /^\s*(|unknown|noassertion|none)\s*$/i;

export type Row = Omit<SbomRow, 'result' | 'error' | 'installed_by'>;

/** The first that is a version, or the empty string. */
export const firstVersion = (...texts: (string | undefined)[]) =>
  texts.find((text) => !NO_VERSION.test(text ?? '')) ?? '';

/** A component's row, without its result. The purl names the package, and the component fills in a missing version. */
export function mapComponent(component: Component): Row & { ecosystem: EcosystemId | null } {
  const purl = component.purl === null ? null : parsePurl(component.purl);
  const registry = purl && ecosystemOfPurl(purl.type);
  const ecosystem = registry && isBaseEcosystem(registry) ? registry : null;
  const version = firstVersion(purl?.version, component.version);
  const checkable = ecosystem !== null || purl?.type === 'generic';
  const purlName = purl && ecosystem ? ECOSYSTEMS[ecosystem].purl.packageName(purl) : (purl?.name ?? '');
  const name = checkable ? purlName : component.name || purlName;

  let reason: OutsideReason | null = null;
  if (!purl) reason = component.purl?.trim() ? 'invalid_purl' : 'missing_purl';
  else if (!checkable) reason = OS_PACKAGE_TYPES.has(purl.type) ? 'os_package' : 'unsupported_purl_type';
  else if (!ecosystem && !findProduct(name)) reason = 'unknown_product';
  else if (version === '') reason = 'missing_version';
  else if (!Name.safeParse(name).success || !Name.safeParse(version).success) reason = 'invalid_purl';

  return {
    bom_ref: component.ref,
    purl: component.purl,
    name,
    version,
    ecosystem,
    outside_coverage: reason !== null,
    outside_coverage_reason: reason,
  };
}
