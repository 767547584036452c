import { crc32, deflateRawSync } from 'node:zlib';

/** Little-endian fields, each given as its width in bytes and its value. */
function fields(...pairs: [width: 2 | 4 | 8, value: number][]): Buffer {
  const packed = Buffer.alloc(pairs.reduce((sum, [width]) => sum + width, 0));
  pairs.reduce((at, [width, value]) => packed.writeUIntLE(value, at, Math.min(width, 6)) + Math.max(0, width - 6), 0);
  return packed;
}

/**
 * Streams texts as `<n>.json` entries of a ZIP64 archive below 4 GiB. The zip libraries take minutes for the hundreds
 * of thousands of entries that OSV's archives have.
 */
export async function* zip64(texts: Iterable<string> | AsyncIterable<string>): AsyncIterable<Buffer> {
  const directory: Buffer[] = [];
  let offset = 0;
  for await (const text of texts) {
    const name = Buffer.from(`${directory.length}.json`);
    const data = deflateRawSync(text, { level: 1, memLevel: 4, windowBits: 12, chunkSize: 1024 });
    const common = fields(
      [2, 45],
      [2, 0],
      [2, 8],
      [2, 0],
      [2, 33],
      [4, crc32(text)],
      [4, data.length],
      [4, Buffer.byteLength(text)],
      [2, name.length],
      [2, 0],
    );
    const entry = Buffer.concat([fields([4, 0x04034b50]), common, name, data]);
    directory.push(
      Buffer.from(
        Buffer.concat([
          fields([4, 0x02014b50], [2, 45]),
          common,
          fields([2, 0], [2, 0], [2, 0], [4, 0], [4, offset]),
          name,
        ]),
      ),
    );
    offset += entry.length;
    yield entry;
  }
  const listing = Buffer.concat(directory);
  const count = directory.length;
  yield listing;
  yield fields(
    [4, 0x06064b50],
    [8, 44],
    [2, 45],
    [2, 45],
    [4, 0],
    [4, 0],
    [8, count],
    [8, count],
    [8, listing.length],
    [8, offset],
  );
  yield fields([4, 0x07064b50], [4, 0], [8, offset + listing.length], [4, 1]);
  yield fields([4, 0x06054b50], [2, 0], [2, 0], [2, 0xffff], [2, 0xffff], [4, 0xffffffff], [4, 0xffffffff], [2, 0]);
}
