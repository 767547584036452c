import { buffer } from 'node:stream/consumers';
import yauzl from 'yauzl';

/** As much of an OSV record as the measurements look at. They read it themselves, so as not to trust ingest. */
export interface RawOsv {
  id: string;
  aliases?: string[];
  withdrawn?: string;
  affected?: {
    package?: { ecosystem: string; name: string };
    versions?: string[];
    ranges?: { type: string; events: Record<string, string>[] }[];
  }[];
}

export async function* zipTexts(path: string): AsyncIterable<string> {
  const zip = await yauzl.openPromise(path);
  for await (const entry of zip.eachEntry()) yield (await buffer(await zip.openReadStreamPromise(entry))).toString();
}

export async function readOsv(feeds: string, ecosystem: 'npm' | 'PyPI'): Promise<RawOsv[]> {
  const records = [];
  for await (const text of zipTexts(`${feeds}/osv/${ecosystem}/all.zip`)) records.push(JSON.parse(text) as RawOsv);
  return records;
}
