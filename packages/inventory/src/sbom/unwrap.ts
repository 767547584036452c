// Finds the SBOMs in an attestation, or in what `docker buildx imagetools inspect` prints. No signature is verified.
import { decodeText } from '@assay/text';
import { isObject, objectsIn, quoted, SbomFault, textOf, type Json } from './json.ts';

export type Parse = (text: string) => unknown;

/** A bundle, an envelope, a statement and cosign's own wrapper make four. */
const MAX_WRAPPERS = 8;
const PLATFORM = /^[a-z\d]+\/[\w./-]+$/;

const isSbom = (json: Json) => 'bomFormat' in json || 'spdxVersion' in json || isObject(json.sbom);
const isBuildx = (json: unknown): json is Json => isObject(json) && ('SPDX' in json || 'AdditionalSPDXs' in json);
const holdsSpdx = (json: unknown) => isBuildx(json) && isObject(json.SPDX) && isSbom(json.SPDX);

/** Before version 2, cosign put the document under `Data`. Either place may hold it as text. */
function predicateOf({ predicate, predicateType }: Json, parse: Parse): Json {
  const held = isObject(predicate) && !isSbom(predicate) && 'Data' in predicate ? predicate.Data : predicate;
  const json = typeof held === 'string' ? parse(held) : held;
  if (isObject(json) && (isSbom(json) || isBuildx(json) || 'predicate' in json || '@graph' in json)) return json;
  throw new SbomFault(`The attestation holds no SBOM. Its predicateType is ${quoted(predicateType)}.`);
}

function platformsOf(json: Json): Json[] {
  return Object.entries(json).map(([platform, held]) => {
    if (isBuildx(held)) return held;
    throw new SbomFault(`The platform ${quoted(platform)} has no SBOM. Build it with --sbom=true, or leave it out.`);
  });
}

/** Undefined for what is no wrapper. */
function contentsOf(json: Json, parse: Parse): unknown[] | undefined {
  if (isSbom(json)) return undefined;
  if (isObject(json.dsseEnvelope)) return [json.dsseEnvelope];
  if (typeof json.payload === 'string' && 'payloadType' in json)
    return [parse(decodeText(Buffer.from(json.payload, 'base64')))];
  if ('predicate' in json) return [predicateOf(json, parse)];
  if ('SPDX' in json || 'AdditionalSPDXs' in json) return [json.SPDX, ...objectsIn(json, 'AdditionalSPDXs')];
  return Object.keys(json).some((key) => PLATFORM.test(key)) ? platformsOf(json) : undefined;
}

/** Every document that `json` holds, or else `json` itself. There is at least one. */
export function* unwrap(json: unknown, parse: Parse, depth = 0): Iterable<unknown> {
  const contents = isObject(json) ? contentsOf(json, parse) : undefined;
  if (!contents) yield json;
  else if (depth === MAX_WRAPPERS) throw new SbomFault(`The SBOM is inside more than ${MAX_WRAPPERS} wrappers.`, true);
  else for (const inner of contents) yield* unwrap(inner, parse, depth + 1);
}

/** Whether JSON says that it is an SBOM, or a wrapper of one. It may still turn out to be unreadable. */
export function holdsSbom(json: unknown): boolean {
  if (!isObject(json)) return false;
  const isAttested = /spdx|cyclonedx/i.test(textOf(json.predicateType));
  const isGitHubExport = isObject(json.sbom) && 'spdxVersion' in json.sbom;
  const isBare = 'bomFormat' in json || 'spdxVersion' in json;
  return isBare || isGitHubExport || isAttested || [json, ...Object.values(json)].some(holdsSpdx);
}
