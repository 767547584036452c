import { AdvisoryRecord, Coverage, CveRecord, IncidentPage, IncidentQuery } from '@assay/api';
import { z } from 'zod';
import { RecordMark } from '../events/advisories.ts';
import { DeadLetter } from '../events/envelope.ts';
import { CheckTuple, Gap } from './gaps.ts';
import { FeedStatus } from './ingest.ts';
import { Bytes, Nothing, operation } from './operation.ts';

export const DIGEST_BUCKETS = 256;
/** The records of one feed whose hashes fall in one bucket, as their count and sum. */
export const Digest = z.object({ feed: z.string(), bucket: z.int(), digest: z.string() });
export type Digest = z.infer<typeof Digest>;

const Bucket = Digest.omit({ digest: true });

const CatalogRequest = z.object({ etag: z.string().optional() });
const CatalogReply = z.object({ etag: z.string(), gzip: z.string().optional() });

/** What risk-query has stored since a generation. A generation is the number of a write. */
export const RiskChanges = z.object({
  generation: z.int(),
  /** There are later generations, which did not fit. */
  more: z.boolean(),
  /** Null when any may have changed. Those that have or had an incident come apart from the others. */
  subjects: z.object({ incidents: z.array(z.string()), advisories: z.array(z.string()) }).nullable(),
  /** EPSS, KEV or a list of names has changed. The subjects that KEV bears on are named above. */
  references: z.boolean(),
  /** Differs whenever the feeds come to cover more or less. */
  coverage: z.string(),
  behind: z.boolean(),
  starter: z.boolean(),
  stale: z.boolean(),
  /** Of clients, at the replica that answers. */
  checks_per_second: z.int(),
});
export type RiskChanges = z.infer<typeof RiskChanges>;

export const riskQuery = {
  /** Replies with a line per check: the result as JSON, or `null` when that one check failed. */
  check: operation('risk-query.check', z.array(CheckTuple), Bytes),
  /** Replies with a line per batch: its whole response as JSON. */
  batches: operation('risk-query.batches', z.array(z.array(CheckTuple)), Bytes),
  /** The same two, for checks that only some replicas may understand. The first release refuses a message with one. */
  checkAny: operation('risk-query.check-any', z.array(CheckTuple), Bytes),
  batchesAny: operation('risk-query.batches-any', z.array(z.array(CheckTuple)), Bytes),
  /** Replies as `check` does, with `null` also for a result that no longer fits its gap. `brief` leaves out findings' text. */
  fill: operation('risk-query.fill', z.object({ gaps: z.array(Gap), brief: z.boolean() }), Bytes),
  /**
   * Checks on all that is stored at this moment. The first line is a generation that the answers include. Each of the
   * others has a check's `result`, and the ids of the malware `records` that name its version.
   */
  assess: operation('risk-query.assess', z.array(CheckTuple), Bytes),
  changes: operation('risk-query.changes', z.object({ after: z.int() }), RiskChanges),
  /** The subjects of the claims that have this `osv_id`. */
  claimedUnder: operation('risk-query.claimed-under', z.object({ id: z.string() }), z.array(z.string())),
  cve: operation('risk-query.cve', z.object({ id: z.string() }), CveRecord.nullable()),
  advisory: operation('risk-query.advisory', z.object({ id: z.string() }), AdvisoryRecord.nullable()),
  incidents: operation('risk-query.incidents', IncidentQuery, IncidentPage),
  /** A page of the dead letters, oldest first. `next` is the `after` of the next page. */
  deadLetters: operation(
    'risk-query.dead-letters',
    z.object({ after: z.int() }),
    z.object({ letters: z.array(DeadLetter), next: z.int().nullable() }),
  ),
  removeDeadLetters: operation('risk-query.dead-letters.remove', z.object({ ids: z.array(z.string()) }), Nothing),
  coverage: operation('risk-query.coverage', Nothing, Coverage),
  /** The catalogue as gzipped JSON in base64, left out when the caller's tag is still current. */
  catalog: operation('risk-query.catalog', CatalogRequest, CatalogReply),
  /** The same with every registry, which the first release cannot give. */
  catalogAll: operation('risk-query.catalog-all', CatalogRequest, CatalogReply),
  /**
   * Tells risk-query which feeds there are. With digests it also compares them with its own, and only when all agree
   * does it count complete feeds as applied.
   */
  reconcile: operation(
    'risk-query.reconcile',
    z.object({ feeds: z.array(FeedStatus), digests: z.array(Digest).optional() }),
    z.object({ differing: z.array(Bucket) }),
  ),
  marks: operation('risk-query.marks', z.array(Bucket), z.array(RecordMark)),
};

/** No replica answers from data that was outdated longer ago than this. */
export const MAX_STALENESS_MS = 400;
