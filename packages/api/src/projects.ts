import { z } from 'zod';
import { CheckResult, RiskState, Severity, Verdict } from './check.ts';
import { AnyEcosystem, Name, Timestamp } from './names.ts';
import { Cursor, pageSize } from './paging.ts';

export const MAX_PROJECT_BYTES = 16 * 1024 * 1024;
export const MAX_PROJECT_COMPONENTS = 20_000;
export const MAX_PROJECT_FINDINGS = 50_000;
export const MAX_HISTORY_ENTRIES = 10_000;
/** Of the packages that a project no longer holds. */
export const MAX_PAST_COMPONENTS = 50_000;
export const NO_SUCH_PROJECT = 'This account has no such project.';

export const ProjectName = Name.trim()
  .normalize()
  // A URL cannot carry these as a step of its path.
  .refine((name) => !/^\.\.?$/.test(name), 'must not be "." or ".."');

export const Commit = Name.trim().describe('The revision that the inventory was made from.');

export const ProjectLocation = z.object({
  file: z.string().optional(),
  direct: z.boolean().optional(),
  development: z.boolean().optional(),
  path: z.array(z.string()).optional().describe('From a direct dependency down to the package itself.'),
});
export type ProjectLocation = z.infer<typeof ProjectLocation>;

export const PolicyDocument = z.looseObject({}).describe('A policy, with the fields of assay.yaml.');
export const ProjectCounts = z.object({
  components: z.int().describe('Each distinct one once. The next four add up to it.'),
  block: z.int(),
  warn: z.int(),
  unknown: z.int(),
  allow: z.int(),
  findings: z.int().describe('The accepted ones too.'),
  accepted: z.int(),
  blocking: z.int().describe('Findings that block. This and the next two leave out the accepted ones.'),
  malware: z.int(),
  exploited: z.int(),
});
export type ProjectCounts = z.infer<typeof ProjectCounts>;

export const ProjectSummary = z.object({
  name: z.string(),
  verdict: Verdict.describe("The worst of its components', under its own policy."),
  note: z
    .string()
    .optional()
    .describe('Present when a change in the data may not be applied yet. `allow` is then withheld.'),
  counts: ProjectCounts,
  commit: z.string().nullable(),
  created_at: Timestamp,
  uploaded_at: Timestamp,
  evaluated_at: Timestamp.describe('When any of it was last evaluated.'),
  reconciled_at: Timestamp.describe('When all of it was last evaluated.'),
  ...CheckResult.pick({ stale: true, dataset: true }).shape,
});
export type ProjectSummary = z.infer<typeof ProjectSummary>;

/** One finding in one package, as webhooks and the history name it. */
export const BriefFinding = z.object({
  purl: z.string().describe('A product that has only a CPE gets a `pkg:generic` one.'),
  kind: z.enum(['malware', 'vulnerability', 'look_alike', 'doubtful']),
  id: z.string().describe('By which an exception can name it.'),
  ids: z.array(z.string()).describe('All of its advisory ids.'),
  verdict: Verdict.describe('What it causes, unless it is accepted.'),
  reason: z.string().describe("The policy's rule that decided, in words."),
  move_to: z.string().nullable().describe("The version that clears most of the package's findings."),
  accepted: z
    .object({
      by: z.enum(['exception', 'vex']),
      reason: z.string(),
      expires: z.string().optional(),
      file: z.string().optional(),
    })
    .optional(),
});
export type BriefFinding = z.infer<typeof BriefFinding>;

const Placed = z.object({
  locations: z.array(ProjectLocation).describe('The first few.'),
  location_count: z.int(),
});

export const ProjectFinding = z.object({
  ...BriefFinding.shape,
  name: z.string(),
  version: z.string(),
  ecosystem: AnyEcosystem.nullable(),
  summary: z.string().nullable(),
  risk_state: RiskState,
  severity: Severity.nullable(),
  cvss_score: z.number().nullable(),
  actively_exploited: z.boolean(),
  expired: z.string().optional().describe('When an exception for it ran out.'),
  since: Timestamp.describe('When the project got this finding.'),
  ...Placed.shape,
});
export type ProjectFinding = z.infer<typeof ProjectFinding>;

export const Project = z.object({
  ...ProjectSummary.shape,
  policy: PolicyDocument,
  files: z.array(z.object({ path: z.string(), format: z.string() })),
  findings: z.array(ProjectFinding).describe('Worst first, and the accepted ones last.'),
  not_judged: z
    .array(
      z.object({
        purl: z.string().nullable(),
        name: z.string(),
        version: z.string(),
        reason: z.string(),
        ...Placed.shape,
      }),
    )
    .describe('The components whose verdict is unknown. It is paged together with `findings`.'),
  next_cursor: z.string().nullable(),
});
export type Project = z.infer<typeof Project>;

export const ProjectQuery = z.object({ limit: pageSize(5000, 5000), cursor: Cursor.optional() });

export const ProjectListQuery = z.object({
  limit: pageSize(1000, 100),
  cursor: z
    .string()
    .regex(/^\d{1,30}-[\w-]{1,1100}$/, "must be an earlier page's next_cursor")
    .optional(),
});

export const ProjectPage = z.object({
  projects: z.array(ProjectSummary).describe('Worst first.'),
  next_cursor: z.string().nullable(),
});
export type ProjectPage = z.infer<typeof ProjectPage>;

export const InventoryDocument = z.looseObject({}).describe('A CycloneDX 1.6 document.');
