import type { EcosystemId } from '@assay/api';
import { ECOSYSTEMS } from '../ecosystems/index.ts';

export const canonicalName = (ecosystem: EcosystemId, name: string) => ECOSYSTEMS[ecosystem].canonicalName(name.trim());

/**
 * A subject is what advisories are filed under: `<registry>:name`, `<distribution>:<release>/name`,
 * `cpe:vendor:product` or `bitnami:name`.
 */
export const packageSubject = (ecosystem: EcosystemId, name: string) =>
  `${ecosystem}:${canonicalName(ecosystem, name)}`;

export function splitSubject(subject: string): [kind: string, name: string] {
  const colon = subject.indexOf(':');
  return [subject.slice(0, colon), subject.slice(colon + 1)];
}
