import { CONTEXT_PROPERTY, MAX_BATCH_ITEMS, MAX_SBOM_BYTES, MAX_SBOM_COMPONENTS } from '@assay/api';
import type { Component } from './types.ts';

const MAX_FIELD_CHARS = 4096;
const ENVELOPE_BYTES = 100;

const cut = (text?: string | null) => text?.slice(0, MAX_FIELD_CHARS) ?? null;

/** An entry carries what the rest of its document said about it, so it means the same in any piece. */
const entryOf = ({ ref, purl, name, version, context }: Component) =>
  JSON.stringify({
    'bom-ref': cut(ref),
    purl: cut(purl),
    name: cut(name),
    version: cut(version),
    properties: context && [{ name: CONTEXT_PROPERTY, value: JSON.stringify(context) }],
  });

export const sbomOf = (entries: string[]) =>
  `{"bomFormat":"CycloneDX","specVersion":"1.5","components":[${entries.join(',')}]}`;

/** The entries of CycloneDX documents within the API's caps on size and count. They only identify each component. */
export function* splitIntoSboms(components: readonly Component[]): Iterable<string[]> {
  let [entries, bytes] = [[] as string[], 0];
  for (const component of components) {
    const entry = entryOf(component);
    const size = Buffer.byteLength(entry) + 1;
    if (entries.length === MAX_SBOM_COMPONENTS || bytes + size > MAX_SBOM_BYTES - ENVELOPE_BYTES) {
      yield entries;
      [entries, bytes] = [[], 0];
    }
    entries.push(entry);
    bytes += size;
  }
  if (entries.length > 0) yield entries;
}

export function* splitIntoBatches<Item>(items: readonly Item[]): Iterable<Item[]> {
  for (let at = 0; at < items.length; at += MAX_BATCH_ITEMS) yield items.slice(at, at + MAX_BATCH_ITEMS);
}
