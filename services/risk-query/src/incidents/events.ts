import { COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED, CompromiseEvent } from '@assay/contracts';
import type { EventOf } from '@assay/event-store';

/**
 * Compromise events are stored as they were received, with their subject as their type. Each claim is one stream.
 * A stricter CompromiseEvent therefore needs an upcast for the events that are stored already.
 */
export const INCIDENT_EVENTS = { [COMPROMISE_CONFIRMED]: CompromiseEvent, [COMPROMISE_RETRACTED]: CompromiseEvent };
export type IncidentEvent = EventOf<typeof INCIDENT_EVENTS>;
