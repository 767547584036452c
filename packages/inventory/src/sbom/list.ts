// From an SBOM file to an inventory.
import type { Inventory } from '../inventory.ts';
import type { Source } from '../source.ts';
import { parseJson } from '../syntax/json.ts';
import { MAX_PACKAGES } from '../syntax/limits.ts';
import { readWholeSbom } from './read.ts';

export function listSbom({ json }: Source): Inventory {
  const accepted = { cycloneDx17: true, spdx: true, maxComponents: MAX_PACKAGES };
  const { components } = readWholeSbom(json().value, accepted, (inner) => parseJson(inner).value);
  return { format: 'SBOM', components, unchecked: [], projects: [], folders: [] };
}
