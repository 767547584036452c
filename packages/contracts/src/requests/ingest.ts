import { z } from 'zod';
import { Nothing, operation, orRefusal } from './operation.ts';

export const STARTER_FEED = 'starter';

export const FeedStatus = z.object({
  feed: z.string(),
  /** Risk cannot be judged until this feed's first import is applied. */
  essential: z.boolean(),
  complete: z.boolean(),
  records: z.int(),
  data_date: z.string().nullable(),
  synced_at: z.string().nullable(),
  /** Null for feeds that are not expected to change. */
  max_age_hours: z.number().nullable(),
  error: z.string().nullable(),
});
export type FeedStatus = z.infer<typeof FeedStatus>;

/** A feed as `feeds status` shows it. The previous release leaves out these fields. */
export const FeedDetails = FeedStatus.extend({
  /** Records that could not be read, and whose findings are therefore missing. */
  skipped: z.int().optional(),
  /** The first few of them, each with its reason. */
  skipped_records: z.array(z.string()).optional(),
  warnings: z.array(z.string()).optional(),
});
export type FeedDetails = z.infer<typeof FeedDetails>;

export const FeedReport = z.object({
  feed: z.string(),
  read: z.int(),
  changed: z.int(),
  skipped: z.int(),
  /** The first few skipped records, each with its reason. */
  skipped_records: z.array(z.string()),
  data_date: z.string().nullable(),
  errors: z.array(z.string()),
  /** What looked wrong in a file that was stored all the same. */
  warnings: z.array(z.string()).optional(),
});
export type FeedReport = z.infer<typeof FeedReport>;

/** Accepts a feed that has shrunk or is largely unreadable, and tries one again that was given up. */
const force = z.boolean().optional();

export const JobRequest = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('import'), dir: z.string(), force }),
  /** A scheduled sync leaves out the feeds that are not due. */
  z.object({ kind: z.literal('sync'), scheduled: z.boolean(), force }),
  z.object({ kind: z.literal('starter') }),
]);
export type JobRequest = z.infer<typeof JobRequest>;

export const Job = z.object({
  id: z.string(),
  /** `done` means that every replica's answers reflect what was read. */
  state: z.enum(['queued', 'running', 'done']),
  progress: z.object({ step: z.string(), fraction: z.number() }).nullable(),
  feeds: z.array(FeedReport),
  error: z.string().nullable(),
});
export type Job = z.infer<typeof Job>;

export const ingest = {
  submit: operation('ingest.submit', JobRequest, z.object({ id: z.uuid() })),
  job: operation('ingest.job', z.object({ id: z.uuid() }), orRefusal(Job, 'unknown_job')),
  status: operation('ingest.status', Nothing, z.object({ feeds: z.array(FeedDetails) })),
  /** Asks for a comparison of digests soon. */
  reconcile: operation('ingest.reconcile', Nothing, Nothing),
};
