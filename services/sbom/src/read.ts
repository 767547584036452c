import { gunzipSync } from 'node:zlib';
import { MAX_SBOM_BYTES, MAX_SBOM_COMPONENTS } from '@assay/api';
import {
  isGzip,
  jsonExcess,
  MAX_JSON_DEPTH,
  MAX_JSON_VALUES,
  readSbom,
  readWholeSbom,
  SbomFault,
  type Sbom,
} from '@assay/inventory';
import { Rejected } from '@assay/runtime';
import { decodeText } from '@assay/text';

export interface Formats {
  cycloneDx17: boolean;
  spdx: boolean;
}

function inflate(body: Uint8Array, maxBytes: number): Uint8Array {
  if (!isGzip(body)) return body;
  try {
    return gunzipSync(body, { maxOutputLength: maxBytes });
  } catch (error) {
    if (error instanceof RangeError)
      throw new Rejected(
        'too_large',
        `Once inflated, the body is larger than the limit of ${maxBytes / 1024 ** 2} MiB.`,
      );
    throw new Rejected('invalid', 'The body is not valid gzip.');
  }
}

function parse(text: string, what = 'The body'): unknown {
  if (/^\s*$/.test(text)) throw new Rejected('invalid', 'The body is empty. Send the SBOM itself as the body.');
  if (/^\s*</.test(text)) throw new Rejected('invalid', 'XML is not supported. Send the SBOM as JSON.');
  if (/^\s*SPDXVersion:/.test(text))
    throw new Rejected('invalid', "SPDX's tag-value form is not supported. Send the SBOM as JSON.");
  // Checked before parsing, where a few megabytes of opening brackets would take hundreds.
  const excess = jsonExcess(text);
  if (excess === 'values')
    throw new Rejected(
      'too_large',
      `The document has more than the limit of ${MAX_JSON_VALUES.toLocaleString('en')} JSON values.`,
    );
  if (excess === 'depth')
    throw new Rejected(
      'too_large',
      `The document is nested deeper than the limit of ${MAX_JSON_DEPTH.toLocaleString('en')} JSON levels, which is enough for 2,000 components.`,
    );
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Rejected('invalid', `${what} is not valid JSON: ${(error as Error).message.slice(0, 200)}`);
  }
}

export const parseBody = (body: Uint8Array, maxBytes: number) => parse(decodeText(inflate(body, maxBytes)));

export function parseWrapped(text: string): unknown {
  if (!/^\s*\{/.test(text))
    throw new Rejected('invalid', 'The attestation holds no JSON object. Attest an SBOM in JSON.');
  return parse(text, 'What the attestation holds');
}

/** `tooMany` words the refusal of a document that is past its cap on components. */
export function rejectingFaults<Value>(
  read: () => Value,
  tooMany = (message: string) => new Rejected('too_large', message),
): Value {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof SbomFault)) throw error;
    throw error.tooLarge ? tooMany(error.message) : new Rejected('invalid', error.message);
  }
}

/** `all` is for `coverage=all`. */
export function readBody(body: Uint8Array, formats: Formats, all = false): Sbom {
  const accepted = { ...formats, maxComponents: MAX_SBOM_COMPONENTS };
  const json = parseBody(body, MAX_SBOM_BYTES);
  return rejectingFaults(() => (all ? readWholeSbom(json, accepted, parseWrapped) : readSbom(json, accepted)));
}
