import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { crc32, inflateRawSync } from 'node:zlib';
import yauzl from 'yauzl';
import { RECORD } from './limits.ts';

const BLOCK = 512 * 1024;

/** OSV's entries are tiny, so a system call for each header would cost more than the data. This reads by the block. */
class BlockReader extends yauzl.RandomAccessReader {
  /** One for the central directory and one for the entries, which are read in turn. */
  private blocks: { start: number; data: Buffer }[] = [];

  constructor(private readonly fd: number) {
    super();
  }

  slice(position: number, length: number): Buffer {
    let block = this.blocks.find(({ start, data }) => start <= position && position + length <= start + data.length);
    if (!block) {
      const data = Buffer.allocUnsafe(Math.max(BLOCK, length));
      block = { start: position, data: data.subarray(0, readSync(this.fd, data, 0, data.length, position)) };
    }
    if (block !== this.blocks[0]) this.blocks = [block, ...this.blocks.slice(0, 1)];
    return block.data.subarray(position - block.start, position - block.start + length);
  }

  override read(
    target: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, bytes?: number) => void,
  ) {
    const bytes = this.slice(position, length).copy(target, offset);
    queueMicrotask(() => done(null, bytes));
  }
}

function nextEntry(zip: yauzl.ZipFile): Promise<yauzl.Entry | undefined> {
  return new Promise((resolve, reject) => {
    zip.removeAllListeners().once('entry', resolve).once('end', resolve).once('error', reject).readEntry();
  });
}

/** Stops at the size that the entry declares, so one that lies about it takes no more memory than that. */
function inflate(stored: Buffer, { fileName, uncompressedSize }: yauzl.Entry): Buffer {
  const room = Math.max(uncompressedSize + 1, 64);
  try {
    return inflateRawSync(stored, { maxOutputLength: room, chunkSize: room });
  } catch (cause) {
    throw new Error(`${fileName} is damaged`, { cause });
  }
}

/**
 * Yields the JSON files in a zip or ZIP64 archive. One beyond the limit for a record is not unpacked, and has no text.
 * A damaged entry fails the archive: its content is unknown.
 */
export async function* jsonEntries(
  path: string,
  onRead: (bytes: number) => void,
): AsyncIterable<{ name: string; text: string | null }> {
  const fd = openSync(path, 'r');
  try {
    const reader = new BlockReader(fd);
    const zip = await yauzl.fromRandomAccessReaderPromise(reader, fstatSync(fd).size, { autoClose: false });
    for (let entry = await nextEntry(zip); entry; entry = await nextEntry(zip)) {
      const name = entry.fileName;
      if (!name.endsWith('.json') || name.startsWith('__MACOSX/')) continue;
      if (Math.max(entry.compressedSize, entry.uncompressedSize) > RECORD.bytes) {
        yield { name, text: null };
        continue;
      }
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      const stored = reader.slice(fileDataStart, entry.compressedSize);
      const data = entry.compressionMethod === 0 ? stored : inflate(stored, entry);
      if (crc32(data) !== entry.crc32) throw new Error(`${name} is damaged`);
      onRead(fileDataStart);
      yield { name, text: data.toString().replace(/^\uFEFF/, '') };
    }
  } finally {
    closeSync(fd);
  }
}
