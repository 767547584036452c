// Which of the files that are found in a folder are lock files or SBOMs.
import { decodeText } from '@assay/text';
import type { Inventory } from './inventory.ts';
import { FORMATS } from './locks/index.ts';
import { formatIn, formatNamed, readSource } from './read.ts';
import { isObject } from './sbom/json.ts';
import { holdsSbom } from './sbom/unwrap.ts';
import { HEAD_CHARS, sourceOf, type Neighbours, type Source } from './source.ts';
import { inflatedStart } from './syntax/text.ts';

/** Not `bom.json` or `spdx.json`, which are also the names of other things. */
const SBOM_NAME = /(\.(cdx|cyclonedx|spdx)|(^|[/._-])sbom)\.json(\.gz)?$/i;
const SBOM_MARKER = /"(bomFormat|spdxVersion|SPDXID)"\s*:|"predicateType"\s*:\s*"[^"]{0,99}(spdx|cyclonedx)/i;
/** The endings of the files whose content is looked at. */
const MAY_LIST = /\.(json|lock|lockfile|ya?ml|toml|txt|mod|pip|cdx|spdx|sbom|json\.gz|lock\.gz)$/i;

/** People leave requirements empty, and fence a folder off from its project with an empty go.mod or yarn.lock. */
const BLANK_ON_PURPOSE = ['requirements.txt', 'go.mod', 'yarn.lock'];
const STATEMENT = /^[ \t]*(?!#|\/\/)\S/m;

const isNamed = (path: string) => formatNamed(path) !== undefined || SBOM_NAME.test(path);

/** Whether a file is worth reading whole. `peek` gives its first bytes. */
export function mayList(path: string, peek: (length: number) => Uint8Array): boolean {
  if (isNamed(path)) return true;
  if (!MAY_LIST.test(path)) return false;
  const head = decodeText(inflatedStart(peek(HEAD_CHARS)).subarray(0, HEAD_CHARS)).replace(/\r\n?/g, '\n');
  return SBOM_MARKER.test(head) || FORMATS.some(({ marker }) => marker.test(head));
}

/** A CycloneDX document that only makes statements about vulnerabilities. */
const isVex = (json: unknown) => isObject(json) && 'vulnerabilities' in json && !('components' in json);

function isInventory(source: Source): boolean {
  // An empty file was picked for its name, and is refused as empty.
  if (source.text.trim() === '' || (formatNamed(source.path) ?? formatIn(source))) return true;
  const json = source.isJson || SBOM_NAME.test(source.path) ? source.json().value : undefined;
  return (holdsSbom(json) || SBOM_NAME.test(source.path)) && !isVex(json);
}

/**
 * Reads a file that `mayList` picked. Undefined when it turns out to be something else. Throws FileFault for one that is
 * damaged.
 */
export function readFound(bytes: Uint8Array, path: string, neighbours: Neighbours): Inventory | undefined {
  const source = sourceOf(bytes, path, neighbours);
  if (BLANK_ON_PURPOSE.includes(formatNamed(path)?.id ?? '') && !STATEMENT.test(source.text)) return undefined;
  return isInventory(source) ? readSource(source) : undefined;
}
