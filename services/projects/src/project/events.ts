import { ComponentContext, HistoryEntry, ProjectCounts, ProjectFinding, ProjectPayload, ScanUpload } from '@assay/api';
import type { EventOf } from '@assay/event-store';
import type { ProjectTerms } from '@assay/policy';
import { z } from 'zod';

/** One distinct component of a project, with every place where the project has it. */
const Holding = z.object({
  id: z.string(),
  /** The purl that answers show. */
  purl: z.string().nullable(),
  component: z.object({
    ref: z.null(),
    purl: z.string().nullable(),
    name: z.string(),
    version: z.string(),
    context: ComponentContext.optional(),
  }),
  locations: ScanUpload.shape.components.element.shape.locations,
  /** Why a scan could not look it up. */
  unchecked: z.string().optional(),
});
export type Holding = z.infer<typeof Holding>;

/** EPSS scores are left out. They change daily, and every finding would be logged again. */
const Finding = ProjectFinding.omit({ locations: true, location_count: true }).extend({ holding: z.string() });
export type Finding = z.infer<typeof Finding>;

const { cause, verdict, came, went, changed, exception } = HistoryEntry.required().shape;

/** When the next exception of the policy runs out. */
const expires_at = z.string().nullable();

/** A project's id is the name of its stream. Each event holds only what differs from before. */
export const PROJECT_EVENTS = {
  ProjectCreated: z.object({ account_id: z.string(), name: z.string() }),
  InventoryUploaded: z.object({
    commit: z.string().nullable(),
    components: z.int(),
    added: z.array(Holding),
    /** Those that stay, in other places or with another context. */
    moved: z.array(Holding),
    removed: z.array(z.object({ id: z.string(), label: z.string() })),
    /** They were validated when they came. Later rules must not make the log unreadable. */
    terms: z.custom<ProjectTerms>().optional(),
    policy_changed: z.boolean(),
    expires_at,
  }),
  ExceptionsExpired: z.object({ exceptions: z.array(exception), expires_at }),
  FindingsChanged: z.object({
    ...{ cause, verdict, came, went, changed },
    counts: ProjectCounts,
    stored: z.array(Finding),
    dropped: z.array(Finding.pick({ holding: true, id: true })),
    /** Why a holding's verdict is now unknown, or null when it no longer is. */
    unjudged: z.array(z.object({ holding: z.string(), reason: z.string().nullable() })),
  }),
  /** Subscribers are told of it. */
  BlockingChanged: z.object({ account_id: z.string(), report: ProjectPayload }),
  ProjectDeleted: z.object({}) as z.ZodType<object>,
};
export type ProjectEvent = EventOf<typeof PROJECT_EVENTS>;
export type EventOfType<Type> = Extract<ProjectEvent, { type: Type }>;
