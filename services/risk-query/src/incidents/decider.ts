import { hash } from 'node:crypto';
import type { Received } from '@assay/bus';
import { COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED, type CompromiseEvent } from '@assay/contracts';
import { claimKey } from '@assay/domain';
import type { Addressed, Decider } from '@assay/event-store';
import type { IncidentEvent } from './events.ts';

export interface RecordEvent {
  id: string;
  event: IncidentEvent;
}

/** An event is recorded once, however often it arrives. The state is the ids that are recorded. */
export const claimDecider: Decider<ReadonlySet<string>, RecordEvent, IncidentEvent> = {
  initial: new Set(),
  decide: (recorded, { id, event }) => ({ events: recorded.has(id) ? [] : [event] }),
  evolve: (recorded, _event, { id }) => new Set(recorded).add(id),
};

export function toCommand({ event, subject, brokerId }: Received<CompromiseEvent>): Addressed<RecordEvent> {
  // Publishers choose their own ids. An id that is used again for another package or version is another event.
  const id = event.id
    ? hash('sha1', JSON.stringify([subject, event.id, claimKey(event), event.versions, event.ranges]), 'base64url')
    : brokerId;
  const type = subject === COMPROMISE_RETRACTED ? COMPROMISE_RETRACTED : COMPROMISE_CONFIRMED;
  return { stream: `claim:${claimKey(event)}`, eventId: id, command: { id, event: { ...event, type } } };
}
