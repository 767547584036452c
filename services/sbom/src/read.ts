import { gunzipSync } from 'node:zlib';
import { MAX_SBOM_BYTES, MAX_SBOM_COMPONENTS } from '@assay/api';
import { readSbom, readWholeSbom, SbomFault, type Sbom } from '@assay/inventory';
import { Rejected } from '@assay/runtime';
import { decodeText } from '@assay/text';

/** Enough for every allowed component to be the child of the one before. */
const MAX_DEPTH = 2 * MAX_SBOM_COMPONENTS + 100;

function inflate(body: Uint8Array): Uint8Array {
  if (body[0] !== 0x1f || body[1] !== 0x8b) return body;
  try {
    return gunzipSync(body, { maxOutputLength: MAX_SBOM_BYTES });
  } catch (error) {
    if (error instanceof RangeError)
      throw new Rejected('too_large', 'Once inflated, the body is larger than the limit of 4 MiB.');
    throw new Rejected('invalid', 'The body is not valid gzip.');
  }
}

/** Checked before parsing, where a few megabytes of opening brackets would take hundreds. */
function isTooDeep(text: string): boolean {
  for (let at = 0, depth = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 0x22) {
      while (++at < text.length && text.charCodeAt(at) !== 0x22) if (text.charCodeAt(at) === 0x5c) at++;
    } else if (code === 0x5b || code === 0x7b) {
      if (++depth > MAX_DEPTH) return true;
    } else if (code === 0x5d || code === 0x7d) depth--;
  }
  return false;
}

function parse(text: string, what = 'The body'): unknown {
  if (/^\s*$/.test(text)) throw new Rejected('invalid', 'The body is empty. Send the SBOM itself as the body.');
  if (/^\s*</.test(text)) throw new Rejected('invalid', 'XML is not supported. Send the SBOM as JSON.');
  if (/^\s*SPDXVersion:/.test(text))
    throw new Rejected('invalid', "SPDX's tag-value form is not supported. Send the SBOM as JSON.");
  if (isTooDeep(text))
    throw new Rejected(
      'too_large',
      `The document is nested deeper than the limit of ${MAX_DEPTH.toLocaleString('en')} JSON levels, which is enough for 2,000 components.`,
    );
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Rejected('invalid', `${what} is not valid JSON: ${(error as Error).message.slice(0, 200)}`);
  }
}

function parseWrapped(text: string): unknown {
  if (!/^\s*\{/.test(text))
    throw new Rejected('invalid', 'The attestation holds no JSON object. Attest an SBOM in JSON.');
  return parse(text, 'What the attestation holds');
}

/** `all` is for `coverage=all`. */
export function readBody(body: Uint8Array, formats: { cycloneDx17: boolean; spdx: boolean }, all = false): Sbom {
  const accepted = { ...formats, maxComponents: MAX_SBOM_COMPONENTS };
  try {
    const json = parse(decodeText(inflate(body)));
    return all ? readWholeSbom(json, accepted, parseWrapped) : readSbom(json, accepted);
  } catch (error) {
    throw error instanceof SbomFault ? new Rejected(error.tooLarge ? 'too_large' : 'invalid', error.message) : error;
  }
}
