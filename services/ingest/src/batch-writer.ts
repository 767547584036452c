import { gzipSync } from 'node:zlib';
import type { Sql } from '@assay/event-store';
import { bringsExtras, changesFor, type Circumstances, type Known, type Row } from './changes.ts';
import type { SourceRecord } from './source.ts';
import { noteSideCopies, storedCopies } from './store/archives.ts';
import { knownRecords, namingSoftware, writeRows } from './store/records.ts';

/** What fits in one message of a broker with default limits, once compressed. */
const MAX_RECORD_BYTES = 900_000;
const MAX_BATCH_CHARS = 16_000_000;

const isTooLarge = ({ body }: Row) =>
  body !== null && body.length > MAX_RECORD_BYTES / 3 && gzipSync(body).length > MAX_RECORD_BYTES;

interface Options {
  size: number;
  circumstances: Circumstances;
  /** The records are OSV's, from a file that is not a whole archive. */
  sideCopies: boolean;
  signal: AbortSignal;
  onRecord(record: SourceRecord, known: Known | undefined, outcome: 'changed' | 'same' | 'too large'): void;
  /** Records whose new copy is blank, where ours named software. */
  onBlanked(keys: string[]): void;
}

/** Stores records in batches. One batch is written while the next is read. */
export function batchWriter(sql: Sql, options: Options) {
  let batch = new Map<string, SourceRecord>();
  let chars = 0;
  let writing = Promise.resolve();

  async function write(records: SourceRecord[]): Promise<void> {
    const known = await knownRecords(
      sql,
      records.map(({ key }) => key),
    );
    const lacking = records.filter((record) => {
      const ours = known.get(record.key);
      return ours && bringsExtras(record, ours, options.circumstances.feed);
    });
    const stored = await storedCopies(
      sql,
      lacking.map(({ key }) => key),
    );
    const rows = new Map<string, Row>();
    for (const record of records) {
      const changes = changesFor(record, known.get(record.key), options.circumstances, stored.get(record.key));
      const tooLarge = changes.rows.some(isTooLarge);
      if (!tooLarge) for (const row of changes.rows) rows.set(row.key, row);
      options.onRecord(record, known.get(record.key), tooLarge ? 'too large' : changes.changed ? 'changed' : 'same');
    }
    const blank = records.filter(({ key, blank }) => blank && rows.has(key) && known.get(key)?.has_body);
    options.onBlanked(
      await namingSoftware(
        sql,
        blank.map(({ key }) => key),
      ),
    );
    await writeRows(sql, [...rows.values()]);
    if (options.sideCopies) await noteSideCopies(sql, records);
  }

  async function flush(): Promise<void> {
    await writing;
    writing = write([...batch.values()]);
    writing.catch(() => {});
    [batch, chars] = [new Map<string, SourceRecord>(), 0];
    options.signal.throwIfAborted();
  }

  return {
    async add(record: SourceRecord): Promise<void> {
      if (batch.size >= options.size || chars > MAX_BATCH_CHARS || batch.has(record.key)) await flush();
      batch.set(record.key, record);
      chars += record.chars ?? 0;
    },
    flush,
    /** Must be awaited before the transaction ends, however it ends. */
    idle: () => writing,
  };
}
