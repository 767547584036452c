import { z } from 'zod';
import { ADVISORY_ID } from './advisory.ts';
import { CheckResult, RiskState, Severity, Verdict } from './check.ts';
import { AnyEcosystem, Name, Timestamp } from './names.ts';
import { Cursor, pageSize } from './paging.ts';
import { ComponentContext, SbomResponse } from './sbom.ts';
import { PurlText } from './subject.ts';
import { CLEARED_EVENT, EXPOSED_EVENT } from './webhook-events.ts';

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

const PolicyDocument = z.looseObject({}).describe('A policy, with the fields of assay.yaml.');
const Locations = z.array(ProjectLocation.extend({ ref: z.string().optional() })).default([]);

/** What `assay scan` has read. Only VEX statements refer to a file's `projects` and `serial`, or to a `ref`. */
export const ScanUpload = z
  .object({
    components: z.array(
      z.object({
        purl: z.string().nullable(),
        name: z.string(),
        version: z.string(),
        context: ComponentContext.optional(),
        locations: Locations,
      }),
    ),
    unchecked: z
      .array(z.object({ name: z.string(), reason: z.string(), locations: Locations }))
      .default([])
      .describe('What cannot be looked up. It is not billed, and counts as unknown.'),
    files: z
      .array(
        z.object({
          path: z.string(),
          format: z.string(),
          projects: z
            .array(
              z
                .object({ name: z.string(), version: z.string(), purl: z.string(), ref: z.string() })
                .partial()
                .required({ name: true }),
            )
            .default([]),
          serial: z.string().optional(),
        }),
      )
      .default([]),
    policy: PolicyDocument.optional(),
    vex: z.array(z.looseObject({})).default([]).describe('VEX statements, as `assay scan` has read them.'),
    commit: Commit.optional(),
  })
  .describe('The packages of a scan, with their places and its policy.');
export type ScanUpload = z.infer<typeof ScanUpload>;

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

export const StoredProject = Project.extend({ billed_calls: z.int() });

export const StoredScan = SbomResponse.extend({ project: ProjectSummary });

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

export const ChangeCause = z
  .enum(['upload', 'risk', 'expiry', 'reconciliation', 'test'])
  .describe('`risk` is a compromise, a retraction, an advisory or KEV. `reconciliation` is the periodic evaluation.');
export type ChangeCause = z.infer<typeof ChangeCause>;

/** A long list is cut, and `count` is its whole length. */
const some = <Item extends z.ZodType>(item: Item) => z.object({ count: z.int(), items: z.array(item) });

export const HistoryEntry = z.object({
  at: Timestamp,
  type: z.enum(['uploaded', 'findings_changed', 'exception_expired']),
  commit: z.string().nullable().optional().describe('This and the next four are for `uploaded`.'),
  components: z.int().optional(),
  added: some(z.string()).optional(),
  removed: some(z.string()).optional(),
  policy_changed: z.boolean().optional(),
  cause: ChangeCause.optional().describe('This and the next four are for `findings_changed`.'),
  verdict: Verdict.optional().describe("The project's, after the change."),
  came: some(BriefFinding).optional(),
  went: some(BriefFinding).optional(),
  changed: some(BriefFinding).optional().describe('Findings that stayed, with another verdict or acceptance.'),
  exception: z
    .object({
      id: z.string(),
      package: z.string().optional(),
      version: z.string().optional(),
      reason: z.string(),
      expires: z.string(),
    })
    .optional()
    .describe('For `exception_expired`.'),
});
export type HistoryEntry = z.infer<typeof HistoryEntry>;

export const HistoryQuery = z.object({ limit: pageSize(100, 50), cursor: Cursor.optional() });

const CompleteSince = Timestamp.nullable().describe(
  'Null unless older history has been dropped. Then, since when it is whole.',
);

export const HistoryPage = z.object({
  history: z.array(HistoryEntry).describe('Newest first.'),
  complete_since: CompleteSince,
  next_cursor: z.string().nullable(),
});
export type HistoryPage = z.infer<typeof HistoryPage>;

export const ExposureQuery = z
  .object({
    purl: PurlText.optional().describe('A package URL. Without a version, it means any. Give this or `advisory`.'),
    advisory: z
      .string()
      .trim()
      .regex(ADVISORY_ID, 'must be an id such as CVE-2021-44228 or GHSA-jfh8-c2jp-5v3q')
      .optional()
      .describe('Any id of a flaw or of malware.'),
    limit: pageSize(10_000, 10_000),
    cursor: Cursor.optional(),
  })
  .refine(({ purl, advisory }) => (purl === undefined) !== (advisory === undefined), {
    path: ['purl'],
    error: 'or advisory is required, and not both',
  });
export type ExposureQuery = z.infer<typeof ExposureQuery>;

export const Exposure = z.object({
  projects: z
    .array(
      z.object({
        project: z.string(),
        purl: z.string().describe('As the inventory has it.'),
        since: Timestamp,
        until: Timestamp.nullable().describe('Null while the project still holds it.'),
        uncertain: z
          .literal(true)
          .optional()
          .describe('Present when its version cannot be judged, so that it only may be the one.'),
      }),
    )
    .describe('Those that still hold it come first.'),
  complete_since: CompleteSince,
  next_cursor: z.string().nullable(),
});
export type Exposure = z.infer<typeof Exposure>;

export const InventoryDocument = z.looseObject({}).describe('A CycloneDX 1.6 document.');

export const ProjectPayload = z.object({
  event: z.enum([EXPOSED_EVENT, CLEARED_EVENT]),
  project: z.string(),
  findings: z.array(BriefFinding).describe('Those that have begun, or have ceased, to block.'),
  verdict: Verdict.describe("The project's, after the change. Other findings may still block it."),
  cause: ChangeCause,
  commit: z.string().nullable(),
  at: Timestamp,
});
export type ProjectPayload = z.infer<typeof ProjectPayload>;
