import { isBaseEcosystem } from '@assay/api';
import { COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED, CompromiseEvent, EVERY_VERSION } from '@assay/contracts';
import type { EventOf } from '@assay/event-store';
import { z } from 'zod';

/** `reported_us` is when the broker stored the event. Format version 1 does not have it. */
const Stored = CompromiseEvent.safeExtend({
  reported_us: z.number().optional(),
  scope: z.object({ versions: CompromiseEvent.shape.versions, ranges: CompromiseEvent.shape.ranges }).optional(),
});

/**
 * Compromise events are stored in their clean form, with their subject as their type. Each claim is one stream.
 * A stricter CompromiseEvent therefore needs an upcast for the events that are stored already.
 */
export const INCIDENT_EVENTS = { [COMPROMISE_CONFIRMED]: Stored, [COMPROMISE_RETRACTED]: Stored };
export type IncidentEvent = EventOf<typeof INCIDENT_EVENTS>;

/**
 * Code of format version 1 fails to rebuild when it must compare the versions of a registry that it does not know. So
 * these are stored in `scope`, and it finds "every version" of a package that it never answers for.
 */
export function toStored(event: IncidentEvent): IncidentEvent {
  if (isBaseEcosystem(event.ecosystem)) return event;
  const { versions, ranges, ...rest } = event;
  return { ...rest, versions: [EVERY_VERSION], scope: { versions, ranges } };
}

export const fromStored = (event: IncidentEvent): IncidentEvent =>
  event.scope ? { ...event, ...event.scope, scope: undefined } : event;
