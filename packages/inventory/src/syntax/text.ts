import { constants, gunzipSync } from 'node:zlib';
import { decodeText, messageOf } from '@assay/text';
import { FileFault } from '../fault.ts';
import { MAX_FILE_BYTES, requireBoundedLines, tooLarge } from './limits.ts';

export const isGzip = (bytes: Uint8Array) => bytes[0] === 0x1f && bytes[1] === 0x8b;

function inflate(bytes: Uint8Array): Uint8Array {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_FILE_BYTES });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge() : new FileFault(`it is not valid gzip: ${messageOf(error)}`);
  }
}

/** What the first bytes of a file hold, as far as they can be inflated. */
export function inflatedStart(bytes: Uint8Array): Uint8Array {
  try {
    return isGzip(bytes) ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes;
  } catch {
    return new Uint8Array();
  }
}

/** A file's text, inflated, and with one kind of line end. */
export function textOfFile(bytes: Uint8Array): string {
  if (bytes.length > MAX_FILE_BYTES) throw tooLarge();
  const text = decodeText(isGzip(bytes) ? inflate(bytes) : bytes);
  requireBoundedLines(text);
  return text.replace(/\r\n?/g, '\n');
}
