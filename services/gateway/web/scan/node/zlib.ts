// As much of `node:zlib` as the readers use. The browser's own inflater cannot be called synchronously.
import { Inflate } from 'pako';

export const constants = { Z_SYNC_FLUSH: 2 };

export function gunzipSync(bytes: Uint8Array, options: { maxOutputLength?: number; finishFlush?: 2 }): Uint8Array {
  const { maxOutputLength = Infinity, finishFlush = true } = options;
  const inflater = new Inflate();
  const chunks: Uint8Array[] = [];
  let size = 0;
  inflater.onData = (chunk) => {
    if ((size += chunk.length) > maxOutputLength) throw new RangeError('The output is too large');
    chunks.push(chunk);
  };
  if (!inflater.push(bytes, finishFlush)) throw new Error(inflater.msg);
  return Buffer.concat(chunks);
}
