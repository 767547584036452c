import { z } from 'zod';
import { Commit, PolicyDocument, Project, ProjectLocation, ProjectSummary } from './projects.ts';
import { ComponentContext, SbomResponse } from './sbom.ts';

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

export const StoredProject = Project.extend({ billed_calls: z.int() });

export const StoredScan = SbomResponse.extend({ project: ProjectSummary });
