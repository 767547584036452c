import { hash as digest } from 'node:crypto';
import { EVERY_VERSION } from '@assay/contracts';
import { claimKey } from '@assay/domain';
import type { SourceRecord } from './source.ts';

export const CLAIM_PREFIX = 'claim:';
const NEWS_MS = 7 * 86_400_000;

/** What ingest remembers of a record. */
export interface Known {
  feed: string;
  hash: number;
  modified_ms: number;
  read_ms: number;
  claim_keys: string | null;
  has_body: boolean;
}

export interface Row extends Omit<Known, 'has_body'> {
  key: string;
  body: string | null;
  publish: boolean;
  entries: number;
  /** Of a claim: a hash of its versions, or 0 for every version. While that stays the same, an edit is no news. */
  scope?: number;
  backfill?: boolean;
}

/** 48 bits, so that it is exact in JSON. */
const hashOf = (text: string) => parseInt(digest('sha1', text).slice(0, 12), 16);

function supersedes(record: SourceRecord, known: Known, feed: string, nowMs: number): boolean {
  // Two feeds may carry one record with one date. The copy we have stays, or each import would swap them.
  if (record.modifiedMs === known.modified_ms) return feed === known.feed;
  // Some records are dated in the future. They must not shut out a correction made since we read them.
  const corrects = known.modified_ms > known.read_ms && known.read_ms < record.modifiedMs && record.modifiedMs <= nowMs;
  return record.modifiedMs > known.modified_ms || corrects;
}

export interface Circumstances {
  feed: string;
  /** One import of this feed has completed. */
  complete: boolean;
  nowMs: number;
}

/** The rows to write for a record: none for a copy that is older or the same. `changed` excludes a mere new date. */
export function changesFor(record: SourceRecord, known: Known | undefined, { feed, complete, nowMs }: Circumstances) {
  if (known && !supersedes(record, known, feed, nowMs)) return { rows: [], changed: false };

  const body = record.body && JSON.stringify(record.body);
  const claims = (record.claims ?? []).map((claim) => ({
    claim,
    key: CLAIM_PREFIX + claimKey(claim),
    body: JSON.stringify(claim),
  }));
  const hash = hashOf([record.key, body, ...claims.map((claim) => claim.body)].join('\n'));
  const changed = known?.hash !== hash || known.feed !== feed;
  if (!changed && known.modified_ms === record.modifiedMs) return { rows: [], changed };

  const common = { feed, modified_ms: record.modifiedMs, read_ms: nowMs, claim_keys: null, entries: 0 };
  const claim_keys = claims.map(({ key }) => key).join('\n') || null;
  const rows: Row[] = [
    {
      ...common,
      key: record.key,
      hash,
      entries: record.entries ?? 1,
      claim_keys,
      body,
      publish: changed && Boolean(body ?? known?.has_body),
    },
  ];
  if (!changed) return { rows, changed };

  const backfill = !complete || (!known && nowMs - (record.publishedMs ?? record.modifiedMs) > NEWS_MS);
  for (const { claim, key, body: text } of claims) {
    const scope = claim.versions.includes(EVERY_VERSION)
      ? 0
      : hashOf(JSON.stringify([claim.versions.toSorted(), claim.ranges]));
    rows.push({ ...common, key, hash: hashOf(key + text), body: text, publish: true, scope, backfill });
  }
  for (const key of known?.claim_keys?.split('\n') ?? []) {
    if (!claims.some((claim) => claim.key === key)) rows.push({ ...common, key, hash: 0, body: null, publish: true });
  }
  return { rows, changed };
}
