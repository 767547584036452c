import { MAX_SBOM_BYTES, MAX_SBOM_COMPONENTS, type Component } from '@assay/api';

const MAX_FIELD_CHARS = 4096;
const ENVELOPE_BYTES = 100;

/** CycloneDX documents within the API's caps on size and count, holding only what identifies each component. */
export function* splitIntoSboms(components: Component[]): Iterable<string> {
  let [entries, bytes] = [[] as string[], 0];
  const close = () => `{"bomFormat":"CycloneDX","specVersion":"1.5","components":[${entries.join(',')}]}`;
  for (const { ref, purl, name, version } of components) {
    const entry = JSON.stringify({ 'bom-ref': ref, purl, name, version }, (_, value: unknown) =>
      typeof value === 'string' ? value.slice(0, MAX_FIELD_CHARS) : value,
    );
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
