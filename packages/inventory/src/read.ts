import { gunzipSync } from 'node:zlib';
import { decodeText } from '@assay/text';
import type { Inventory } from './inventory.ts';
import { readPackageLock } from './package-lock.ts';
import { readRequirements } from './requirements.ts';
import { readWholeSbom } from './sbom/read.ts';

const MAX_INFLATED_BYTES = 400 * 1024 * 1024;

function parse(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${what} is not valid JSON`, { cause });
  }
}

export function readInventory(bytes: Buffer): Inventory {
  const zipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const text = decodeText(zipped ? gunzipSync(bytes, { maxOutputLength: MAX_INFLATED_BYTES }) : bytes);
  if (text.trim() === '') throw new Error('it is empty');
  if (/^\s*</.test(text)) throw new Error('XML is not supported. Write the SBOM as JSON');
  if (!/^\s*[{[]/.test(text) || /^\s*\[+[a-z]/.test(text)) return readRequirements(text);

  const json = parse(text, 'it');
  if (typeof json === 'object' && json && 'lockfileVersion' in json) return readPackageLock(json, text);
  const accepted = { cycloneDx17: true, spdx: true, maxComponents: Infinity };
  const { components } = readWholeSbom(json, accepted, (inner) => parse(inner, 'what it wraps'));
  return { components, unchecked: [] };
}
