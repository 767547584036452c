import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, inflateRawSync } from 'node:zlib';
import { BASE_ECOSYSTEMS } from '@assay/api';
import { ecosystemOfOsv } from '@assay/domain';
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

/** The quickest plain way to unpack an archive, since it is also a baseline. */
export async function* zipTexts(path: string): AsyncIterable<string> {
  const archive = readFileSync(path);
  for await (const entry of (await yauzl.fromBufferPromise(archive)).eachEntry()) {
    const header = entry.relativeOffsetOfLocalHeader;
    const start = header + 30 + archive.readUInt16LE(header + 26) + archive.readUInt16LE(header + 28);
    const data = archive.subarray(start, start + entry.compressedSize);
    yield (entry.compressionMethod === 0 ? data : inflateRawSync(data)).toString();
  }
}

export const feedFiles = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(gz|zip|jsonl?)$/.test(file))
    .sort();

export const textOf = (path: string) =>
  (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString();

/** The baseline of an import: unpack every file and parse its JSON, keeping nothing. */
export async function unpackAndParse(dir: string): Promise<void> {
  for (const file of feedFiles(dir)) {
    const path = join(dir, file);
    if (file.endsWith('.zip')) for await (const text of zipTexts(path)) JSON.parse(text);
    else if (file.includes('.jsonl')) for (const line of textOf(path).trim().split('\n')) JSON.parse(line);
    else if (file.includes('.json')) JSON.parse(textOf(path));
    else textOf(path);
  }
}

export const osvArchive = (feeds: string, ecosystem: string) => join(feeds, 'osv', ecosystem, 'all.zip');

export async function readOsv(feeds: string, ecosystem: string): Promise<RawOsv[]> {
  const records = [];
  for await (const text of zipTexts(osvArchive(feeds, ecosystem))) records.push(JSON.parse(text) as RawOsv);
  return records;
}

/** npm or PyPI, by OSV's name for it. */
export const baseEcosystemOf = (osvName: string) => BASE_ECOSYSTEMS.find((id) => id === ecosystemOfOsv(osvName));
