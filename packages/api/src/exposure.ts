import { z } from 'zod';
import { ADVISORY_ID } from './advisory.ts';
import { Timestamp } from './names.ts';
import { Cursor, pageSize } from './paging.ts';
import { CompleteSince } from './project-changes.ts';
import { PurlText } from './subject.ts';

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
        purl: z.string().describe('As the inventory has it, or else its name.'),
        since: Timestamp,
        until: Timestamp.nullable().describe('Null while the project still holds it.'),
        uncertain: z
          .literal(true)
          .optional()
          .describe('Present when it only may be the one: its version cannot be judged, or only its name agrees.'),
      }),
    )
    .describe('Those that still hold it come first.'),
  note: z.string().optional().describe('Why the list may be incomplete.'),
  complete_since: CompleteSince,
  next_cursor: z.string().nullable(),
});
export type Exposure = z.infer<typeof Exposure>;
