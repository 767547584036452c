import { EcosystemId } from '@assay/api';
import { z } from 'zod';
import { Envelope } from './envelope.ts';

/** Some versions of one product or package. A missing bound is open. */
export const Span = z.object({
  /** Inclusive lower bound. */
  from: z.string().optional(),
  /** Exclusive lower bound. */
  after: z.string().optional(),
  /** Exclusive upper bound, which names a fix. */
  fixed: z.string().optional(),
  /** Inclusive upper bound. */
  through: z.string().optional(),
  exact: z.string().optional(),
  /** Set when the source says nothing about versions, to the way it said so. */
  unversioned: z.enum(['*', '-']).optional(),
  /** CPE's `update` field. Absent means any. */
  update: z.string().optional(),
  /** CPE's `sw_edition`, else `edition`, else `target_sw`. */
  edition: z.string().optional(),
  /** The flaw is there only on one of these, each a `vendor:product`. */
  platforms: z.array(z.string()).optional(),
  /** The CNA's own claim, in a record that has NVD's configuration too. */
  cna: z.boolean().optional(),
  /** How a distribution rates the flaw in this release: `unimportant`, `low`, `medium`, `high` or `critical`. */
  urgency: z.string().optional(),
  /** The rpm module streams that the fix is for, such as `nodejs:16`. */
  streams: z.array(z.string()).optional(),
  /** The fix is only for subscribers to this. */
  subscription: z.string().optional(),
});
export type Span = z.infer<typeof Span>;

export const Cvss = z.object({
  version: z.enum(['3.1', '3.0', '4.0', '2.0']),
  vector: z.string(),
  score: z.number().nullable(),
  primary: z.boolean(),
});
export type Cvss = z.infer<typeof Cvss>;

/** What a record says about a flaw, apart from which versions have it. */
export const Facts = z.object({
  id: z.string(),
  /** `nvd`, `cna`, `bitnami`, `starter`, or an OSV id's prefix in lower case, such as `ghsa`. */
  source: z.string(),
  aliases: z.array(z.string()).optional(),
  /** The CVEs that a distribution's record is about. An erratum may fix many, which stay separate flaws. */
  upstream: z.array(z.string()).optional(),
  /** The record only informs, as `unmaintained` or `unsound` do. */
  notice: z.string().optional(),
  cvss: Cvss.optional(),
  /** The source's own severity word, in lower case. */
  label: z.string().optional(),
  /** Has a code- or command-injection weakness. */
  injection: z.boolean().optional(),
  /** Upper bounds that the CVE's text names. */
  textBounds: z.array(z.string()).optional(),
  /** Versions that the text names as fixed. Only for a record about one product or package. */
  textFixes: z.array(z.string()).optional(),
  /** NVD has a configuration for this CVE, which overrules other sources on products. */
  configured: z.boolean().optional(),
  rejected: z.boolean().optional(),
  disputed: z.boolean().optional(),
  /** Its text places the flaw on Windows, and names no other system. */
  onWindows: z.boolean().optional(),
  /** The record reports a malicious publish. */
  malware: z.boolean().optional(),
});
export type Facts = z.infer<typeof Facts>;

/** By subject: `cpe:vendor:product`, `bitnami:name`, `<registry>:name` or `<distribution>:<release>/name`. */
const Affected = z.array(z.object({ subject: z.string(), spans: z.array(Span) }));

export const Advisory = z.object({
  kind: z.literal('advisory'),
  facts: Facts,
  description: z.string(),
  /** The whole text, where `description` is only its title. */
  details: z.string().optional(),
  /** Addresses, the most useful first. */
  references: z.array(z.string()).optional(),
  published: z.string().nullable(),
  affected: Affected,
  /** What a malware record names. It is only shown: checks go by the record's claims. */
  malicious: Affected.optional(),
});
export type Advisory = z.infer<typeof Advisory>;

/** Tables that qualify advisories. They are small enough for every replica to hold in memory. */
export const Reference = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('kev'), cves: z.array(z.string()) }),
  /** A thousand consecutive CVE numbers of one year, as flat triples: last three digits, score, percentile. */
  z.object({ kind: z.literal('epss'), block: z.string(), scores: z.array(z.number()) }),
  /** Most popular first. */
  z.object({ kind: z.literal('popular'), ecosystem: EcosystemId, names: z.array(z.string()) }),
  /** One shard of the names that exist in a registry, as base64 of sorted 32-bit hashes. */
  z.object({ kind: z.literal('registry'), ecosystem: EcosystemId, shard: z.number(), hashes: z.string() }),
]);
export type Reference = z.infer<typeof Reference>;

export const RecordBody = z.discriminatedUnion('kind', [Advisory, Reference]);
export type RecordBody = z.infer<typeof RecordBody>;

/** Identifies one state of one record of a feed. Digests are sums of these hashes. */
export const RecordMark = z.object({ feed: z.string().max(256), key: z.string().max(2048), hash: z.int() });
export type RecordMark = z.infer<typeof RecordMark>;

export const ADVISORIES_CHANGED = 'advisories.changed';
/** A null body removes the record. */
export const AdvisoriesChanged = Envelope.extend({
  records: z.array(RecordMark.extend({ body: RecordBody.nullable() })),
});
export type AdvisoriesChanged = z.infer<typeof AdvisoriesChanged>;
