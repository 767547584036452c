import { z } from 'zod';
import { BASE_ECOSYSTEMS } from './ecosystems.ts';
import { AnyEcosystem, EcosystemId, EcosystemName, Timestamp } from './names.ts';

/** How a request for a list asks for registries beyond npm and PyPI. */
export const RegistryQuery = z.object({
  ecosystem: EcosystemName.optional().describe('Only this registry.'),
  coverage: z
    .literal('all', 'can only be "all"')
    .optional()
    .describe('Takes in every registry, and not only npm and PyPI.'),
});
export type RegistryQuery = z.infer<typeof RegistryQuery>;

export function ecosystemsAskedFor({ ecosystem, coverage }: RegistryQuery): readonly EcosystemId[] {
  if (ecosystem) return [ecosystem];
  return coverage ? EcosystemId.options : BASE_ECOSYSTEMS;
}

export const Catalog = z.object({
  cve_products: z.array(z.object({ slug: z.string(), display_name: z.string() })),
  supply_chain_packages: z.array(z.object({ package: z.string(), ecosystem: EcosystemId })),
  total: z.int(),
});
export type Catalog = z.infer<typeof Catalog>;

export const CveRecord = z.object({
  cve_id: z.string(),
  description: z.string(),
  cvss_score: z.number().nullable(),
  cvss_vector: z.string().nullable(),
  actively_exploited: z.boolean(),
  remote_exploitable: z.boolean(),
  authentication_required: z.boolean().nullable(),
  affected_products: z.array(z.string()),
  epss_score: z.number().nullable(),
  epss_percentile: z.number().nullable(),
  source_published_at: Timestamp.nullable(),
  last_checked_at: Timestamp,
});
export type CveRecord = z.infer<typeof CveRecord>;

export const FeedHealth = z.object({
  feed: z.string(),
  records: z.int(),
  data_date: Timestamp.nullable().describe('The date of the newest data in the feed.'),
  synced_at: Timestamp.nullable().describe('When the feed was last read without a fault.'),
  loaded: z.boolean().describe('Its first import is wholly applied.'),
  stale: z.boolean(),
  stale_reason: z
    .enum(['not_read', 'old_data'])
    .optional()
    .describe('It has not been read for too long, or it has and its newest data is old.'),
  failing: z.boolean().describe('The latest attempt to read it failed.'),
});
export type FeedHealth = z.infer<typeof FeedHealth>;

export const EcosystemCoverage = z.object({
  ecosystem: AnyEcosystem,
  loaded: z.boolean().describe('Its own feed of advisories is wholly applied.'),
  packages: z.int().describe("A registry's names in the catalogue, or a distribution's packages that have advisories."),
  releases: z.array(z.string()).optional().describe("A distribution's releases that the data covers."),
});
export type EcosystemCoverage = z.infer<typeof EcosystemCoverage>;

export const Coverage = z.object({
  cve_products: z.int(),
  distinct_cves: z.int(),
  supply_chain_pypi: z.int(),
  supply_chain_npm: z.int(),
  monitored_packages: z.int().describe('Of npm and PyPI.'),
  ecosystems: z.array(EcosystemCoverage).optional().describe('Each registry and distribution.'),
  generated_at: Timestamp,
  ready: z.boolean().describe('False while a first import is under way.'),
  stale: z.boolean().describe('True when any feed is stale.'),
  feeds: z.array(FeedHealth),
  dataset: z.literal('starter').optional(),
});
export type Coverage = z.infer<typeof Coverage>;
