import { z } from 'zod';
import { AnyEcosystem } from './names.ts';
import { CheckResult } from './check.ts';

export const MAX_SBOM_BYTES = 4 * 1024 * 1024;
export const MAX_SBOM_COMPONENTS = 2000;

/** An operating system, as a document names it. */
const System = z.object({ name: z.string(), version: z.string() });
export type System = z.infer<typeof System>;

const Origin = z.object({
  /** The source package, as a purl's `upstream` would name it. */
  source: z.string().optional(),
  /** The systems on which the package may be installed. */
  systems: z.array(System).optional(),
});

/** What else a document says about a component. Only `coverage=all` reads it. */
export const ComponentContext = Origin.extend({
  otherPurls: z.array(z.string()).optional(),
  /** Without those that a generator guessed. */
  cpes: z.array(z.string()).optional(),
  /** The document is about this component. */
  root: z.boolean().optional(),
  /** The package of a distribution that installed this one. */
  owner: z
    .object({ ref: z.string().nullable(), purl: z.string(), name: z.string(), version: z.string(), context: Origin })
    .optional(),
});
export type ComponentContext = z.infer<typeof ComponentContext>;

/** The CycloneDX property that carries a context, as JSON, when a document is sent in pieces. */
export const CONTEXT_PROPERTY = 'assay:context';

/** What identifies one component. Nothing else in a document is read or validated. */
export interface Component {
  ref: string | null;
  purl: string | null;
  name: string;
  version: string;
  context?: ComponentContext;
}

export const SbomDocument = z.looseObject({}).describe('A CycloneDX 1.3 to 1.7 or an SPDX 2.2 or 2.3 document.');

export const SBOM_UPLOAD = {
  schema: SbomDocument,
  types: ['application/vnd.cyclonedx+json', 'application/spdx+json', 'application/json'],
} as const;

export const OutsideReason = z.enum([
  'missing_purl',
  'invalid_purl',
  'missing_version',
  'os_package',
  'unsupported_purl_type',
  'unknown_product',
]);
export type OutsideReason = z.infer<typeof OutsideReason>;

export const SbomRow = z.object({
  bom_ref: z.string().nullable(),
  purl: z.string().nullable(),
  name: z.string(),
  version: z.string(),
  ecosystem: AnyEcosystem.nullable(),
  outside_coverage: z.boolean(),
  outside_coverage_reason: OutsideReason.nullable(),
  installed_by: z
    .object({ bom_ref: z.string().nullable(), purl: z.string(), name: z.string(), version: z.string() })
    .optional()
    .describe(
      "With coverage=all: the distribution's package that installed this one, when `result` is that package's.",
    ),
  result: CheckResult.nullable(),
  error: z.string().nullable(),
});
export type SbomRow = z.infer<typeof SbomRow>;

export const SbomSummary = z.object({
  component_count: z.int().describe('The number of rows.'),
  mapped_count: z.int(),
  outside_coverage_count: z.int(),
  risk_state_counts: z
    .object({ critical: z.int(), high: z.int(), elevated: z.int(), low: z.int(), none: z.int() })
    .describe('Of the supported rows.'),
  compromised_count: z.int(),
  verdict_counts: z
    .object({ block: z.int(), warn: z.int(), unknown: z.int(), allow: z.int() })
    .describe('Of all rows. One without a result is unknown.'),
  billed_calls: z.int(),
  spec_version: z.string(),
});
export type SbomSummary = z.infer<typeof SbomSummary>;

export const SbomResponse = z.object({
  summary: SbomSummary,
  results: z.array(SbomRow).describe('In document order.'),
});
export type SbomResponse = z.infer<typeof SbomResponse>;
