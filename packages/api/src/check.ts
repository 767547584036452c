import { z } from 'zod';
import { AnyEcosystem, EcosystemId, Timestamp } from './names.ts';
import { requireOneSubject, SUBJECT_FIELDS } from './subject.ts';

export const MAX_BATCH_ITEMS = 100;
export const MAX_FINDING_REFERENCES = 3;
export const ITEM_FAILED = 'internal error processing this item';

/** Worst first. */
export const RiskState = z.enum(['critical', 'high', 'elevated', 'low', 'none']);
export type RiskState = z.infer<typeof RiskState>;

/** Worst first. */
export const Verdict = z.enum(['block', 'warn', 'unknown', 'allow']);
export type Verdict = z.infer<typeof Verdict>;

export const RiskFactor = z.enum([
  'active_exploitation',
  'remote_code_execution',
  'no_authentication_required',
  'internet_exposed_service',
  'patch_available',
]);
export type RiskFactor = z.infer<typeof RiskFactor>;

const Probability = z.number().min(0).max(1);

export const Severity = z.enum(['critical', 'high', 'medium', 'low']);
export type Severity = z.infer<typeof Severity>;

/** Something that a reader must know about a finding. `unimportant` and `notice` keep it from blocking. */
export const Condition = z.object({
  kind: z.enum(['platform', 'disputed', 'unimportant', 'notice', 'no_fix', 'subscription']),
  text: z.string(),
});
export type Condition = z.infer<typeof Condition>;

/** One flaw that affects the version. */
export const FindingDetail = z.object({
  id: z.string(),
  aliases: z.array(z.string()).describe('The other ids of this flaw.'),
  summary: z.string().nullable(),
  severity: Severity.nullable().describe("By the CVSS score, else by the advisory's own label."),
  cvss_score: z.number().nullable(),
  actively_exploited: z.boolean().describe("Listed in CISA's Known Exploited Vulnerabilities catalog."),
  remote_exploitable: z.boolean(),
  epss_score: Probability.nullable(),
  epss_percentile: Probability.nullable(),
  risk_state: RiskState,
  matched: z.object({ source: z.string(), record: z.string(), range: z.string() }).describe('The evidence.'),
  conditions: z.array(Condition),
  fixed_version: z.string().nullable().describe('The lowest later version that is named as a fix of this flaw.'),
  references: z.array(z.string()).describe('Up to three addresses. /v1/advisories has more.'),
});
export type FindingDetail = z.infer<typeof FindingDetail>;

/** The optional fields are missing from an older server's answers, and from the end of a very large answer. */
export const CveDetail = z.object({
  cve_id: z.string(),
  ...FindingDetail.partial({
    id: true,
    aliases: true,
    summary: true,
    severity: true,
    conditions: true,
    fixed_version: true,
    references: true,
  }).shape,
});
export type CveDetail = z.infer<typeof CveDetail>;

export const SupplyChain = z.object({
  compromised: z.boolean().describe('A malicious publish is confirmed for this version.'),
  sources: z.array(z.string()),
  malware_type: z.string().nullable(),
  description: z.string().nullable(),
  advisory_url: z.string().nullable(),
  compromised_at: Timestamp.nullable().describe('When the malicious version was published.'),
  removed_at: Timestamp.nullable().describe('When the registry removed it.'),
  source_published_at: Timestamp.nullable().describe('When the source reported it.'),
  observed_at: Timestamp.nullable().describe('When the pipeline saw it.'),
  ingested_at: Timestamp.nullable().describe('When Assay stored it.'),
  first_served_at: Timestamp.nullable().describe('When it became answerable.'),
  provenance: z.boolean().nullable().describe('Whether the registry attests the build.'),
});
export type SupplyChain = z.infer<typeof SupplyChain>;

export const Typosquat = z.object({
  detected: z.boolean(),
  kind: z.enum(['typosquat', 'hallucination']),
  resembles: z.string(),
  likely_intended: z.array(z.string()),
  confidence: Probability,
  ecosystem: EcosystemId,
});
export type Typosquat = z.infer<typeof Typosquat>;

/** The part of a result that comes from vulnerabilities. It is absent when `supported` is false. */
export const Risk = z.object({
  risk_state: RiskState.describe('The worst of the matching vulnerabilities. Malware does not raise it.'),
  risk_factors: z.array(RiskFactor),
  actively_exploited: z.boolean(),
  remote_exploitable: z.boolean(),
  authentication_required: z.boolean().nullable(),
  patch_available: z.boolean(),
  fixed_version: z.string().nullable().describe('The lowest later version that none of the matches affects.'),
  fix_inferred: z.boolean().describe('Some match names no fix and only ends below fixed_version.'),
  safe_version: z.string().nullable().describe('The lowest later version free of every known advisory.'),
  confidence: Probability,
  cve_ids: z.array(z.string()),
  advisory_ids: z.array(z.string()).describe('Matching advisories that have no CVE.'),
  unconfirmed_cve_ids: z
    .array(z.string())
    .describe('CVEs of the product whose ranges neither match nor clear this version.'),
  max_epss: Probability.nullable(),
  cves: z.array(CveDetail).nullable().describe('Null without include=cves.'),
});
export type Risk = z.infer<typeof Risk>;

/** How a package of a Linux distribution was looked up. */
export const Distribution = z.object({
  release: z.string().nullable().describe('Null when the purl names none.'),
  source_package: z.string().describe('The name under which the advisories were looked up.'),
  source_version: z.string().describe('The version that was compared. Fixes are versions of the same package.'),
});
export type Distribution = z.infer<typeof Distribution>;

export const CheckResult = z.object({
  supported: z.boolean().describe('False means unknown, not safe.'),
  product: z.string(),
  version: z.string(),
  verdict: Verdict.describe('The one field a gate needs.'),
  ...Risk.partial().shape,
  advisories: z.array(FindingDetail).optional().describe('With include=cves: the findings that have no CVE.'),
  reason: z
    .enum(['unknown_product', 'unrecognized_version', 'unknown_release'])
    .optional()
    .describe('`unknown_release` is only for the purl of a package of a distribution.'),
  note: z.string().optional().describe('How the name and the version were read, and why `allow` is withheld.'),
  suggestions: z.array(z.string()).optional().describe('Other products that the name could mean.'),
  ecosystem: AnyEcosystem.nullable().describe('The registry or distribution that was consulted. Null for a product.'),
  distribution: Distribution.optional(),
  also_in: z.array(EcosystemId).describe('Other registries that know this name.'),
  last_updated: Timestamp.optional().describe('The oldest last reading among the feeds on which this answer rests.'),
  stale: z.literal(true).optional().describe('Present when one of those feeds is stale.'),
  supply_chain: SupplyChain.nullable(),
  compromised_versions: z
    .array(z.string())
    .optional()
    .describe('Every malicious version and range of a package that has an incident. `*` is every version.'),
  supply_chain_monitored: z.boolean(),
  typosquat: Typosquat.nullable(),
  dataset: z.literal('starter').optional().describe('Present when the answer comes from the sample data.'),
});
export type CheckResult = z.infer<typeof CheckResult>;

const { product, version, ecosystem, purl } = SUBJECT_FIELDS;

export const CheckItem = z
  .object(
    { product: product.optional(), version: version.optional(), ecosystem: ecosystem.nullish(), purl: purl.nullish() },
    'must be an object with product and version, or with purl',
  )
  .superRefine(requireOneSubject);
export type CheckItem = z.infer<typeof CheckItem>;

const ITEM_COUNT = `must hold 1 to ${MAX_BATCH_ITEMS} items`;
export const BatchRequest = z.object(
  { items: z.array(CheckItem, 'must be an array').min(1, ITEM_COUNT).max(MAX_BATCH_ITEMS, ITEM_COUNT) },
  'must be an object with "items"',
);

export const BatchResponse = z.object({
  results: z.array(
    z.object({
      product: z.string(),
      version: z.string(),
      purl: z.string().optional().describe('Present when the item gave one.'),
      result: CheckResult.nullable(),
      error: z.string().nullable(),
    }),
  ),
  count: z.int(),
});
export type BatchResponse = z.infer<typeof BatchResponse>;
