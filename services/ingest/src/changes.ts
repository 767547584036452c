import { hash as digest } from 'node:crypto';
import { EVERY_VERSION } from '@assay/contracts';
import { claimKey } from '@assay/domain';
import { hasBaseEntries, hasExtras, isExtra, withExtras, type Content } from './extras.ts';
import type { SourceRecord } from './source.ts';
import { isOptionalFeed } from './sources/osv-folders.ts';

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
  /** The date of the copy that its extras come from. Null when it was stored without them. */
  extras_ms: number | null;
}

export interface Row extends Omit<Known, 'has_body'> {
  key: string;
  body: string | null;
  publish: boolean;
  entries: number;
  /** Of a claim: a hash of its versions, or 0 for every version. While that stays the same, an edit is no news. */
  scope?: number;
  backfill?: boolean;
  /** Its content once more, where a reader that drops extras may overwrite the row. */
  spare?: string;
}

/** 48 bits, so that it is exact in JSON. */
const hashOf = (text: string) => parseInt(digest('sha1', text).slice(0, 12), 16);

/** Go's database dates its records in the year 1. Such a copy counts as being as new as the one that its feed gave before. */
const dateOf = ({ modifiedMs }: SourceRecord, known: Known | undefined, feed: string) =>
  modifiedMs < 0 && known?.feed === feed ? Math.max(modifiedMs, known.modified_ms) : modifiedMs;

function supersedes(record: SourceRecord, known: Known, feed: string, nowMs: number): boolean {
  // It was removed with its feed.
  if (known.hash === 0) return true;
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

export const extrasMsOf = (known: Known) => known.extras_ms ?? -Infinity;

/** Whether a copy that is no newer than ours knows more than ours of the other ecosystems. */
export const bringsExtras = (record: SourceRecord, known: Known, feed: string) =>
  record.modifiedMs <= known.modified_ms &&
  record.modifiedMs > extrasMsOf(known) &&
  (isOptionalFeed(feed) || hasExtras(record));

/**
 * The rows to write for a copy of a record: none when it is older or the same, unless it brings extras. Then `stored`
 * must be given. `changed` excludes a mere new date.
 */
export function changesFor(
  copy: SourceRecord,
  known: Known | undefined,
  circumstances: Circumstances,
  stored?: Content,
) {
  const { feed, nowMs } = circumstances;
  const record = { ...copy, modifiedMs: dateOf(copy, known, feed) };
  if (!known) return rowsFor(record, known, circumstances);

  const asBefore = { ...circumstances, feed: known.feed };
  if (supersedes(record, known, feed, nowMs)) {
    // What npm's or PyPI's feed gave stays with that feed, which alone can tell when it has left.
    const stays = known.hash !== 0 && isOptionalFeed(feed) && !isOptionalFeed(known.feed) && hasBaseEntries(record);
    return rowsFor(record, known, stays ? asBefore : circumstances);
  }
  if (!bringsExtras(record, known, feed)) return { rows: [], changed: false };
  if (record.modifiedMs === known.modified_ms) return rowsFor(record, known, asBefore);
  const { body, claims } = withExtras(stored ?? { body: null }, record);
  return rowsFor(
    { ...record, body, claims, modifiedMs: known.modified_ms, extrasMs: record.modifiedMs },
    known,
    asBefore,
  );
}

/** The rows that put a record in the place of what is known of it. */
export function rowsFor(record: SourceRecord, known: Known | undefined, { feed, complete, nowMs }: Circumstances) {
  const body = record.body && JSON.stringify(record.body);
  const claims = (record.claims ?? []).map((claim) => ({
    claim,
    key: CLAIM_PREFIX + claimKey(claim),
    body: JSON.stringify(claim),
  }));
  const hash = hashOf([record.key, body, ...claims.map((claim) => claim.body)].join('\n'));
  const changed = known?.hash !== hash || known.feed !== feed;
  const extras_ms = record.key.startsWith('osv:') ? (record.extrasMs ?? record.modifiedMs) : null;
  if (!changed && known.modified_ms === record.modifiedMs && known.extras_ms === extras_ms)
    return { rows: [], changed };

  const common = {
    feed,
    modified_ms: record.modifiedMs,
    read_ms: nowMs,
    claim_keys: null,
    entries: 0,
    extras_ms: null,
  };
  const needsSpare = extras_ms !== null && hasExtras(record) && (hasBaseEntries(record) || !isOptionalFeed(feed));
  const claim_keys = claims.map(({ key }) => key).join('\n') || null;
  const rows: Row[] = [
    {
      ...common,
      key: record.key,
      hash,
      entries: record.entries ?? 1,
      claim_keys,
      extras_ms,
      spare: needsSpare ? JSON.stringify({ body: record.body, claims: record.claims }) : undefined,
      body,
      publish: changed && Boolean(body ?? known?.has_body),
    },
  ];
  if (!changed) return { rows, changed };

  const isOld = !complete || (!known && nowMs - (record.publishedMs ?? record.modifiedMs) > NEWS_MS);
  const lackedExtras = known !== undefined && known.hash !== 0 && extrasMsOf(known) < known.modified_ms;
  for (const { claim, key, body: text } of claims) {
    const scope = claim.versions.includes(EVERY_VERSION)
      ? 0
      : hashOf(JSON.stringify([claim.versions.toSorted(), claim.ranges]));
    const backfill = isOld || (lackedExtras && isExtra(claim.ecosystem));
    rows.push({ ...common, key, hash: hashOf(key + text), body: text, publish: true, scope, backfill });
  }
  for (const key of known?.claim_keys?.split('\n') ?? []) {
    if (!claims.some((claim) => claim.key === key)) rows.push({ ...common, key, hash: 0, body: null, publish: true });
  }
  return { rows, changed };
}
