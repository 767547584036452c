import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { isGzip } from '@assay/feeds';
import { DOCUMENT, RECORD, tooLarge } from './limits.ts';

export type Bytes = AsyncIterable<Buffer>;

const CHUNK = 256 * 1024;

/** A file's content as UTF-8, whatever its name says: unzipped, without a byte order mark, converted from UTF-16. */
export async function* readBytes(path: string, onRead: (bytes: number) => void = () => {}): Bytes {
  const zipped = await isGzip(path);
  const file = createReadStream(path, { highWaterMark: CHUNK });
  const chunks: Bytes = zipped ? pipeline(file, createGunzip({ chunkSize: CHUNK }), () => {}) : file;
  let decoder: InstanceType<typeof TextDecoder> | null | undefined;
  for await (let chunk of chunks) {
    if (decoder === undefined) {
      const mark = chunk.toString('hex', 0, 3);
      decoder = /^(fffe|feff)/.test(mark) ? new TextDecoder(mark.startsWith('ff') ? 'utf-16le' : 'utf-16be') : null;
      if (mark === 'efbbbf') chunk = chunk.subarray(3);
    }
    onRead(file.bytesRead);
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
}

export async function readText(bytes: Bytes): Promise<string> {
  const chunks = [];
  let size = 0;
  for await (const chunk of bytes) {
    if ((size += chunk.length) > DOCUMENT.bytes) throw new Error(tooLarge(DOCUMENT));
    chunks.push(chunk);
  }
  if (size === 0) throw new Error('it is empty');
  return Buffer.concat(chunks).toString();
}

/**
 * The lines of a file, many at a time, with any kind of line ending removed. A line longer than `maxChars` may be cut
 * short, but stays longer than that, so the caller can tell.
 */
export async function* readLines(bytes: Bytes, maxChars = RECORD.bytes): AsyncIterable<string[]> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of bytes) {
    const text = decoder.decode(chunk, { stream: true });
    const lines = text.split(text.includes('\r') ? /\r\n?|\n/ : '\n');
    lines[0] = rest.length > maxChars ? rest : rest + lines[0];
    rest = lines.pop() ?? '';
    yield lines;
  }
  yield [rest];
}
