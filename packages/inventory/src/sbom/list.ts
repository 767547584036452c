// From an SBOM file to an inventory.
import type { Component } from '@assay/api';
import { FileFault } from '../fault.ts';
import { ORIGINS, type Inventory } from '../inventory.ts';
import type { Source } from '../source.ts';
import type { Document, Step } from '../syntax/document.ts';
import { parseJson } from '../syntax/json.ts';
import { MAX_PACKAGES, pastLimit } from '../syntax/limits.ts';
import type { Flattened } from './flatten.ts';
import { SbomFault, textOf } from './json.ts';
import { flattenAll, withPlacements } from './read.ts';

/** The steps that lead to components: through wrappers, a platform's name, and lists. */
const LEADS_ON = /^(\d+|components?|metadata|packages|sbom|predicate|Data|SPDX|AdditionalSPDXs|\w+\/[\w./-]+)$/;

/** Makes a function from one of the document's objects to its line. What an envelope holds in base64 has none. */
function lineFinderIn({ value, lineOf }: Document) {
  const outers = new Map<unknown, [outer: unknown, step: Step] | undefined>([[value, undefined]]);
  for (const outer of outers.keys())
    for (const [key, inner] of Object.entries(outer ?? {}))
      if (typeof inner === 'object' && inner && LEADS_ON.test(key))
        outers.set(inner, [outer, Array.isArray(outer) ? Number(key) : key]);

  return (object: unknown, ...steps: Step[]) => {
    const path = steps.toReversed();
    for (let link = outers.get(object); link; link = outers.get(link[0])) path.push(link[1]);
    return outers.has(object) ? lineOf(...path.reverse()) : undefined;
  };
}

function documentsIn(json: Document): Flattened[] {
  try {
    const accepted = { cycloneDx17: true, spdx: true, maxComponents: MAX_PACKAGES };
    return flattenAll(json.value, accepted, (inner) => parseJson(inner).value);
  } catch (error) {
    if (!(error instanceof SbomFault)) throw error;
    if (error.tooLarge) throw pastLimit('has more', MAX_PACKAGES, 'packages');
    throw new FileFault(error.message, (error.at && lineFinderIn(json)(...error.at)) ?? 1);
  }
}

/** Cargo's generator marks the crates of the workspace, and others from a folder, with where they lie. */
const isLocalCrate = ({ purl }: Component) => /^pkg:cargo\/[^#]*[?&]download_url=file(:|%3A)/i.test(purl ?? '');
const OWN = { kind: 'own', reason: ORIGINS.own } as const;
const LOCAL = { kind: 'path', reason: ORIGINS.path } as const;

export function listSbom({ json }: Source): Inventory {
  const documents = documentsIn(json());
  const lineOf = lineFinderIn(json());
  const components = documents.flatMap((flattened) =>
    withPlacements(flattened).map((component, at) => ({ ...component, line: lineOf(flattened.entries[at]) })),
  );
  return {
    format: documents[0]?.format ?? 'SBOM',
    components: components.filter((component) => !isLocalCrate(component)),
    unchecked: components
      .filter(isLocalCrate)
      .map(({ name, line, context }) => ({ name, line, ...(context?.root ? OWN : LOCAL) })),
    projects: components
      .filter(({ context }) => context?.root)
      .map(({ name, version, purl, ref }) => ({
        name,
        version: version || undefined,
        purl: purl ?? undefined,
        ref: ref ?? undefined,
      })),
    folders: [],
    serial: textOf(documents[0]?.document.serialNumber) || undefined,
  };
}
