import { CONTEXT_PROPERTY, MAX_SBOM_BYTES, MAX_SBOM_COMPONENTS, type Component } from '@assay/api';

const MAX_FIELD_CHARS = 4096;
const ENVELOPE_BYTES = 100;

const cut = (text: string | null) => text?.slice(0, MAX_FIELD_CHARS) ?? null;

/** An entry carries what the rest of its document said about it, so it means the same in any piece. */
const entryOf = ({ ref, purl, name, version, context }: Component) =>
  JSON.stringify({
    'bom-ref': cut(ref),
    purl: cut(purl),
    name: cut(name),
    version: cut(version),
    properties: context && [{ name: CONTEXT_PROPERTY, value: JSON.stringify(context) }],
  });

/** CycloneDX documents within the API's caps on size and count, holding only what identifies each component. */
export function* splitIntoSboms(components: Component[]): Iterable<string> {
  let [entries, bytes] = [[] as string[], 0];
  const close = () => `{"bomFormat":"CycloneDX","specVersion":"1.5","components":[${entries.join(',')}]}`;
  for (const component of components) {
    const entry = entryOf(component);
    const size = Buffer.byteLength(entry) + 1;
    if (entries.length === MAX_SBOM_COMPONENTS || bytes + size > MAX_SBOM_BYTES - ENVELOPE_BYTES) {
      yield close();
      [entries, bytes] = [[], 0];
    }
    entries.push(entry);
    bytes += size;
  }
  if (entries.length > 0) yield close();
}
