import type { Component } from '@assay/api';
import { anyObjects, isObject, objectsIn, quoted, SbomFault, textOf, type Json } from './json.ts';

export interface Sbom {
  specVersion: string;
  components: Component[];
}

/** A document's components, each with the entry that it was read from. */
export interface Flattened extends Sbom {
  format: 'CycloneDX' | 'SPDX';
  document: Json;
  entries: Json[];
}

export interface Accepted {
  cycloneDx17: boolean;
  spdx: boolean;
  maxComponents: number;
}

export const tooMany = (max: number) =>
  new SbomFault(
    `The document has more than the limit of ${max.toLocaleString('en')} components. Split it, as \`assay scan\` does.`,
    true,
  );

function readCycloneDx(document: Json, { cycloneDx17, maxComponents }: Accepted): Flattened {
  const specVersion = textOf(document.specVersion);
  const newest = cycloneDx17 ? 7 : 6;
  if (!new RegExp(`^1\\.[3-${newest}]$`).test(specVersion)) {
    throw new SbomFault(`CycloneDX specVersion ${quoted(specVersion)} is not supported. Use 1.3 to 1.${newest}.`);
  }
  const top = (isObject(document.metadata) ? document.metadata.component : undefined) ?? undefined;
  if (top !== undefined && !isObject(top)) throw new SbomFault('"metadata.component" must be an object.');

  const components: Component[] = [];
  const entries: Json[] = [];
  const waiting = [...objectsIn(document, 'components').toReversed(), ...(top ? [top] : [])];
  for (let next; (next = waiting.pop());) {
    entries.push(next);
    components.push({
      ref: textOf(next['bom-ref']) || null,
      purl: textOf(next.purl) || null,
      name: fullName(next),
      version: textOf(next.version),
    });
    for (const child of objectsIn(next, 'components').toReversed()) waiting.push(child);
    if (components.length + waiting.length > maxComponents + (top ? 1 : 0)) throw tooMany(maxComponents);
  }
  return { specVersion, components, format: 'CycloneDX', document, entries };
}

const fullName = ({ group, name }: Json) =>
  textOf(group).startsWith('@') && !textOf(name).startsWith('@') ? `${textOf(group)}/${textOf(name)}` : textOf(name);

export const PURL_REFERENCE = /(^|[/#])purl$/;

/** An SPDX package's external references of one type. */
export const locatorsOf = ({ externalRefs }: Json, type: RegExp) =>
  anyObjects(externalRefs)
    .filter(({ referenceType }) => type.test(textOf(referenceType)))
    .map(({ referenceLocator }) => textOf(referenceLocator));

function readSpdx(document: Json, { spdx, maxComponents }: Accepted): Flattened {
  const specVersion = textOf(document.spdxVersion);
  if (!spdx) throw new SbomFault('SPDX is switched off on this server. Send CycloneDX JSON.');
  if (!/^SPDX-2\.[23]$/.test(specVersion))
    throw new SbomFault(`SPDX version ${quoted(specVersion)} is not supported. Use SPDX-2.2 or SPDX-2.3.`);
  const packages = objectsIn(document, 'packages');
  if (packages.length > maxComponents) throw tooMany(maxComponents);

  const components = packages.map((entry) => ({
    ref: textOf(entry.SPDXID) || null,
    purl: locatorsOf(entry, PURL_REFERENCE)[0] || null,
    name: textOf(entry.name),
    version: textOf(entry.versionInfo),
  }));
  return { specVersion, components, format: 'SPDX', document, entries: packages };
}

/** Flattens a parsed document: the top-level component first, and children after their parent. Throws SbomFault. */
export function flatten(json: unknown, accepted: Accepted): Flattened {
  if (!isObject(json))
    throw new SbomFault('The document must be a JSON object: a CycloneDX or SPDX bill of materials.');
  if (json.bomFormat === 'CycloneDX') return readCycloneDx(json, accepted);
  // GitHub's API wraps its export.
  const spdx = isObject(json.sbom) ? json.sbom : json;
  if ('spdxVersion' in spdx) return readSpdx(spdx, accepted);
  if (JSON.stringify(textOf(json['@context'])).includes('spdx') || '@graph' in json)
    throw new SbomFault('SPDX 3 is not supported. Use SPDX-2.2 or SPDX-2.3.');
  if ('bomFormat' in json) throw new SbomFault(`bomFormat is ${quoted(json.bomFormat)}, and must be "CycloneDX".`);
  if ('lockfileVersion' in json)
    throw new SbomFault('This is a package-lock.json and not an SBOM. Check it with `assay scan`.');
  throw new SbomFault('This is not an SBOM: it has neither "bomFormat": "CycloneDX" nor "spdxVersion".');
}
