import { COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED, CompromiseEvent } from '@assay/contracts';
import type { EventOf } from '@assay/event-store';
import { z } from 'zod';

/** `reported_us` is when the broker stored the event. Format version 1 does not have it. */
const Stored = CompromiseEvent.safeExtend({ reported_us: z.number().optional() });

/**
 * Compromise events are stored in their clean form, with their subject as their type. Each claim is one stream.
 * A stricter CompromiseEvent therefore needs an upcast for the events that are stored already.
 */
export const INCIDENT_EVENTS = { [COMPROMISE_CONFIRMED]: Stored, [COMPROMISE_RETRACTED]: Stored };
export type IncidentEvent = EventOf<typeof INCIDENT_EVENTS>;
