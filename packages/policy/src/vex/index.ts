import { CycloneDxVex } from './cyclonedx.ts';
import { OpenVex } from './openvex.ts';

/** The schema that reads a parsed document's statements. Undefined when it is no VEX document of a known kind. */
export function vexSchemaFor(json: unknown) {
  if (typeof json !== 'object' || json === null) return undefined;
  if ('bomFormat' in json) return CycloneDxVex;
  return 'statements' in json ? OpenVex : undefined;
}
