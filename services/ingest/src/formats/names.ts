import { Name, type EcosystemId } from '@assay/api';
import { canonicalName, registryHash } from '@assay/domain';
import { z } from 'zod';
import { readLines, readText, type Bytes } from '../read/bytes.ts';
import { DOCUMENT, MAX_ROW_CHARS, parseWithin } from '../read/limits.ts';
import type { Item, SourceRecord } from '../source.ts';
import { parseOrThrow, Time } from './record.ts';
import { checkRow } from './rows.ts';

const Row = z.object({ project: Name, download_count: z.number().optional() });
const Ranking = z.union(
  [
    z.object({ last_update: Time.optional(), rows: z.array(z.unknown()) }),
    z.array(z.unknown()).transform((rows) => ({ rows, last_update: undefined })),
  ],
  'must be {"rows": [{"project": ...}]} or an array of names',
);

export function popularRecord(ecosystem: EcosystemId, listed: string[], modifiedMs: number): SourceRecord {
  const names = [...new Set(listed.map((name) => canonicalName(ecosystem, name)))];
  return {
    key: `popular:${ecosystem}`,
    entries: names.length,
    modifiedMs,
    body: { kind: 'popular', ecosystem, names },
  };
}

export async function* readPopular(bytes: Bytes, ecosystem: EcosystemId): AsyncIterable<Item> {
  const { rows, last_update } = parseOrThrow(Ranking, parseWithin(DOCUMENT, await readText(bytes)), 'the list');
  const ranked = [];
  for (const [at, row] of rows.entries()) {
    const parsed = Row.safeParse(typeof row === 'string' ? { project: row } : row);
    if (parsed.success) ranked.push(parsed.data);
    else yield { skipped: `row ${at + 1}: it names no project` };
  }
  ranked.sort((a, b) => (b.download_count ?? 0) - (a.download_count ?? 0));
  if (ranked.length > 0)
    yield popularRecord(
      ecosystem,
      ranked.map(({ project }) => project),
      last_update ?? Date.now(),
    );
}

/** Every name in a registry, one a line. Anything after white space or a comma is ignored. */
export async function* readRegistry(bytes: Bytes, ecosystem: EcosystemId): AsyncIterable<Item> {
  const shards = new Map<number, number[]>();
  let number = 0;
  for await (const lines of readLines(bytes, MAX_ROW_CHARS)) {
    for (const line of lines) {
      const overlong = checkRow(line, ++number);
      if (overlong) {
        yield overlong;
        continue;
      }
      const name = /^[\s"]*([^\s,;"#]+)/.exec(line)?.[1];
      if (!name) continue;
      const { shard, hash } = registryHash(canonicalName(ecosystem, name));
      const hashes = shards.get(shard) ?? [];
      if (hashes.push(hash) === 1) shards.set(shard, hashes);
    }
  }
  const modifiedMs = Date.now();
  for (const [shard, hashes] of shards) {
    const packed = Buffer.from(Uint32Array.from(hashes).sort().buffer).toString('base64');
    yield {
      key: `registry:${ecosystem}:${shard}`,
      entries: new Set(hashes).size,
      modifiedMs,
      body: { kind: 'registry', ecosystem, shard, hashes: packed },
    };
  }
}
