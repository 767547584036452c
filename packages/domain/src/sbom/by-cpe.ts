import { decodePercents, parsePurl, type Component } from '@assay/api';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { tabledProducts } from '../names/products.ts';
import { parseCpe, type Cpe } from '../ranges/cpe.ts';
import { firstVersion } from './mapping.ts';
import type { Reading } from './reading.ts';

/** These say where code came from. Any other type names a package, which may only share its name with the product. */
const PLACE_TYPES = new Set(['generic', 'github', 'gitlab', 'bitbucket']);
const LANGUAGES = new Set(Object.values(ECOSYSTEMS).map(({ cpeTarget }) => cpeTarget));

const isWellKnown = ({ product }: Cpe) => tabledProducts(`cpe:${product}`).length > 0;

/** `redis:redis` for Node.js is a client, and the product of that name is the server. */
const isBinding = (cpe: Cpe) => LANGUAGES.has(cpe.edition ?? '') && isWellKnown(cpe);

function versionOf({ version, update = '-' }: Cpe): string | undefined {
  if (version === '-' || /[*?]/.test(version)) return undefined;
  return decodePercents(update === '-' ? version : `${version}${/^p\d/.test(update) ? '' : '-'}${update}`);
}

/** A component as the product that its CPE names. Of several, a well-known product is taken first. */
export function readByCpe({ purl, version, context = {} }: Component): Reading | undefined {
  const purls = [purl ?? '', ...(context.otherPurls ?? [])].flatMap((text) => parsePurl(text) ?? []);
  if (purls.some(({ type }) => !PLACE_TYPES.has(type))) return undefined;
  const cpes = (context.cpes ?? []).flatMap((text) => parseCpe(text.trim()) ?? []).filter((cpe) => !isBinding(cpe));
  const cpe = cpes.find(isWellKnown) ?? cpes[0];
  if (!cpe) return undefined;
  // A CPE often leaves out the end of a version, as with 9.3 for 9.3p2.
  const named = versionOf(cpe);
  const isFuller =
    named === cpe.version && version.toLowerCase().startsWith(named) && !/^\d/.test(version.slice(named.length));
  return {
    name: decodePercents(cpe.product),
    version: isFuller ? version : firstVersion(named, version, purls[0]?.version),
    ecosystem: null,
  };
}
