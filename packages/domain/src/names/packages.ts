import type { EcosystemId } from '@assay/api';

/** PyPI names follow PEP 503. npm names are case-sensitive: `JSONStream` and `jsonstream` are two packages. */
export function canonicalName(ecosystem: EcosystemId, name: string): string {
  const trimmed = name.trim();
  return ecosystem === 'pypi' ? trimmed.toLowerCase().replace(/[-_.]+/g, '-') : trimmed;
}

/** A subject is what advisories are filed under: `npm:name`, `pypi:name`, `cpe:vendor:product` or `bitnami:name`. */
export const packageSubject = (ecosystem: EcosystemId, name: string) =>
  `${ecosystem}:${canonicalName(ecosystem, name)}`;

export function splitSubject(subject: string): [kind: string, name: string] {
  const colon = subject.indexOf(':');
  return [subject.slice(0, colon), subject.slice(colon + 1)];
}
