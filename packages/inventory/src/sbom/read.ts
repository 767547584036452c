import type { Component } from '@assay/api';
import type { Placement } from '../inventory.ts';
import { bounded } from './bounds.ts';
import { cycloneDxContexts } from './cyclonedx-context.ts';
import { flatten, tooMany, type Accepted, type Flattened, type Sbom } from './flatten.ts';
import { isObject } from './json.ts';
import { placeComponents } from './placement.ts';
import { spdxContexts } from './spdx-context.ts';
import { unwrap, type Parse } from './unwrap.ts';

/** A bare document's components, by their purl, name and version alone. Throws SbomFault. */
export function readSbom(json: unknown, accepted: Accepted): Sbom {
  const { specVersion, components } = flatten(json, accepted);
  return { specVersion, components };
}

function withContexts(flattened: Flattened): Component[] {
  const contexts = flattened.format === 'SPDX' ? spdxContexts(flattened) : cycloneDxContexts(flattened);
  return flattened.components.map((component, at) => ({ ...component, context: bounded(contexts[at] ?? {}) }));
}

export function withPlacements(flattened: Flattened): (Component & Placement)[] {
  const listed = withContexts(flattened);
  const placements = placeComponents(
    flattened,
    listed.findIndex(({ context }) => context?.root),
  );
  return listed.map((component, at) => ({ ...component, ...placements[at] }));
}

const countedIn = ({ format, document: { metadata }, components }: Flattened) =>
  components.length - (format === 'CycloneDX' && isObject(metadata) && metadata.component ? 1 : 0);

/** A document, or all that it wraps. Throws SbomFault, and what `parse` does. */
export function flattenAll(json: unknown, accepted: Accepted, parse: Parse): Flattened[] {
  const documents: Flattened[] = [];
  let count = 0;
  for (const inner of unwrap(json, parse)) {
    const flattened = flatten(inner, accepted);
    // Only one top-level component is free.
    count += documents.length === 0 ? countedIn(flattened) : flattened.components.length;
    if (count > accepted.maxComponents) throw tooMany(accepted.maxComponents);
    documents.push(flattened);
  }
  return documents;
}

/** Makes the reader of a document, or of all that it wraps. That throws as `flattenAll` does. */
const readerWith =
  <Read extends Component>(componentsOf: (flattened: Flattened) => Read[]) =>
  (json: unknown, accepted: Accepted, parse: Parse) => {
    const documents = flattenAll(json, accepted, parse);
    return { specVersion: documents[0]?.specVersion ?? '', components: documents.flatMap(componentsOf) };
  };

/** Each component with its context. */
export const readWholeSbom = readerWith(withContexts);

/** The same, with how each component is depended on. */
export const readPlacedSbom = readerWith(withPlacements);
