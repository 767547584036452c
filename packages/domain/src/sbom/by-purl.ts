import { parsePurl, type Component } from '@assay/api';
import { readDistroPurl } from '../distros/purl.ts';
import { ecosystemOfPurl, ECOSYSTEMS } from '../ecosystems/index.ts';
import { findProduct } from '../names/products.ts';
import { completed } from './installed.ts';
import { firstVersion } from './mapping.ts';
import type { Reading } from './reading.ts';
import { repaired } from './repairs.ts';

/** Undefined for a purl of no registry, distribution or product that Assay knows. */
export function readByPurl(text: string, component: Component): Reading | undefined {
  const written = parsePurl(text);
  if (!written) return undefined;
  const purl = repaired({ ...written, version: firstVersion(written.version, component.version) }, component.name);
  const { name, version = '' } = purl;
  if (purl.type === 'generic') return findProduct(name) && { name, version, ecosystem: null };

  const ecosystem = ecosystemOfPurl(purl.type);
  if (ecosystem) return { name: ECOSYSTEMS[ecosystem].purl.packageName(purl), version, ecosystem, purl };

  const whole = completed(purl, component);
  const installed = readDistroPurl(whole, version);
  return installed && { name, version: version && installed.binary.version, ecosystem: installed.distro, purl: whole };
}
