import { parsePurl, type EcosystemId, type Purl } from '@assay/api';
import type { CheckTuple } from '@assay/contracts';
import { withEpoch } from '../distros/purl.ts';
import { ecosystemOfPurl, ECOSYSTEMS } from '../ecosystems/index.ts';

export type CheckRequest = { name: string; version: string; includeCves: boolean } & (
  | {
      /** Where to look: in one registry, among products, or (null) wherever a bare name is answered. */
      scope: EcosystemId | 'product' | null;
    }
  | {
      /** `root` is for the component that an SBOM is about. */
      scope: 'purl' | 'root';
      purl: Purl;
    }
);

/** A purl's name and version are spelled as its registry or distribution does. A generic one names a product. */
export function requestOf([name, given, scope, includeCves]: CheckTuple): CheckRequest {
  if (scope !== 'purl' && scope !== 'root') return { name, version: given, scope, includeCves };
  const purl = parsePurl(name);
  const version = purl?.version ?? given;
  if (!purl || purl.type === 'generic') return { name: purl?.name ?? name, version, scope: 'product', includeCves };
  const ecosystem = ecosystemOfPurl(purl.type);
  return ecosystem
    ? { name: ECOSYSTEMS[ecosystem].purl.packageName(purl), version, scope, purl, includeCves }
    : { name: purl.name, version: withEpoch(version, purl), scope, purl, includeCves };
}
