// What has changed in a project, as its history and its webhooks tell it.
import { z } from 'zod';
import { Verdict } from './check.ts';
import { Timestamp } from './names.ts';
import { Cursor, pageSize } from './paging.ts';
import { BriefFinding } from './projects.ts';
import { CLEARED_EVENT, EXPOSED_EVENT } from './webhook-events.ts';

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

export const CompleteSince = Timestamp.nullable().describe(
  'Null unless older history has been dropped. Then, since when it is whole.',
);

export const HistoryPage = z.object({
  history: z.array(HistoryEntry).describe('Newest first.'),
  complete_since: CompleteSince,
  next_cursor: z.string().nullable(),
});
export type HistoryPage = z.infer<typeof HistoryPage>;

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
