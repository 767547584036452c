import { z } from 'zod';
import { Condition, FindingDetail } from './check.ts';
import { AnyEcosystem, Timestamp } from './names.ts';

export const ADVISORY_ID = /^[a-z][a-z0-9]*-[\w.:-]{1,120}$/i;

const AffectedRange = z.object({
  range: z.string(),
  fixed_version: z.string().nullable(),
  conditions: z.array(Condition),
  problem: z.enum(['inverted', 'unreadable']).nullable().describe('Such a range neither matches nor clears a version.'),
});

/** One flaw or one piece of malware, put together from all the records that describe it. */
export const AdvisoryRecord = z.object({
  ...FindingDetail.omit({ matched: true, fixed_version: true }).shape,
  description: z.string(),
  cvss_vector: z.string().nullable(),
  risk_state: FindingDetail.shape.risk_state.describe('`none` for malware that has no CVE.'),
  cve_ids: z.array(z.string()).optional().describe('Its own CVEs, or those that an erratum fixes.'),
  malware: z.boolean(),
  references: z.array(z.string()),
  affected: z
    .array(
      z.object({
        product: z.string().describe('As /v1/check takes it, or the name of a package of a distribution.'),
        ecosystem: AnyEcosystem.nullable(),
        release: z.string().optional().describe('Of a distribution. `*` is every release.'),
        source: z.string(),
        record: z.string(),
        ranges: z.array(AffectedRange),
      }),
    )
    .describe('As each record says it. A check also weighs the records against each other.'),
  source_published_at: Timestamp.nullable(),
  last_checked_at: Timestamp,
});
export type AdvisoryRecord = z.infer<typeof AdvisoryRecord>;
