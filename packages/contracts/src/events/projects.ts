import { ProjectPayload } from '@assay/api';
import { z } from 'zod';
import { Envelope } from './envelope.ts';

/** risk-query has stored something. It only wakes its consumer, which asks what has changed, so losing one loses nothing. */
export const RISK_CHANGED = 'risk.changed';
export const RiskChanged = Envelope.extend({ generation: z.int() });
export type RiskChanged = z.infer<typeof RiskChanged>;

export const PROJECTS_EXPOSED = 'projects.exposed';
export const PROJECTS_CLEARED = 'projects.cleared';

/** Findings have begun, or have ceased, to block a project. */
export const ProjectChanged = Envelope.extend({ account_id: z.string(), report: ProjectPayload });
export type ProjectChanged = z.infer<typeof ProjectChanged>;
