import { hash } from 'node:crypto';
import type { Received } from '@assay/bus';
import { COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED, kindOf, type CompromiseEvent } from '@assay/contracts';
import { claimKey } from '@assay/domain';
import type { Addressed, Decider } from '@assay/event-store';
import { toStored, type IncidentEvent } from './events.ts';

export interface RecordEvent {
  /** The same for every repeat of the event. */
  key: string;
  brokerId: string;
  event: IncidentEvent & { reported_us: number };
}

interface Entry {
  key: string;
  confirmed: boolean;
  additive: boolean;
  /** The event had been recorded before, and had to be applied again. */
  repeat: boolean;
  reportedUs: number;
}
export type History = readonly Entry[];

/** A repeat's id is its key, this, and its broker's id. */
const REPEAT = '.';

export function entryOf(id: string, event: IncidentEvent): Entry {
  const [key = id, repeat] = id.split(REPEAT);
  const confirmed = event.type === COMPROMISE_CONFIRMED;
  return { key, confirmed, additive: !!event.additive, repeat: !!repeat, reportedUs: event.reported_us ?? 0 };
}

/**
 * A confirmation counts again after a retraction. A retraction counts again only after such a confirmation, as in a
 * history that is published twice, so that a late copy of it never unblocks a newer report.
 */
function countsAgain({ type, additive, reported_us }: RecordEvent['event'], last: Entry, since: History): boolean {
  // This very message has been here before.
  if (last.reportedUs >= reported_us || since.some(({ reportedUs }) => reportedUs > reported_us)) return false;
  if (type === COMPROMISE_RETRACTED) return since.some(({ confirmed, repeat }) => confirmed && repeat);
  return since.some(({ confirmed }) => !confirmed) || (additive === true && !last.additive);
}

/** An event is recorded once, however often it arrives, unless the claim has been reversed in between. */
export const claimDecider: Decider<History, RecordEvent, IncidentEvent> = {
  initial: [],
  decide(history, { key, event }) {
    const at = history.findLastIndex((entry) => entry.key === key);
    const last = history[at];
    if (!last) return { events: [toStored(event)] };
    // An old confirmation must not replace what has been added since.
    return { events: countsAgain(event, last, history.slice(at + 1)) ? [toStored({ ...event, additive: true })] : [] };
  },
  evolve: (history, event, { id }) => [...history, entryOf(id, event)],
};

export const idOf = (history: History, { key, brokerId }: RecordEvent) =>
  history.some((entry) => entry.key === key) ? key + REPEAT + brokerId : key;

/** A claim's stream is named by this and its key. */
export const CLAIM_STREAM = 'claim:';

export function toCommand(received: Received<CompromiseEvent>): Addressed<RecordEvent> {
  const { event, subject, brokerId, brokerTimeUs } = received;
  const claim = claimKey(event);
  const type = kindOf(subject) ?? COMPROMISE_CONFIRMED;
  // Publishers choose their own ids. An id that is used again for another package or version is another event.
  const key = event.id
    ? hash('sha1', JSON.stringify([type, event.id, claim, event.versions, event.ranges]), 'base64url')
    : brokerId;
  return {
    stream: CLAIM_STREAM + claim,
    command: { key, brokerId, event: { ...event, type, reported_us: brokerTimeUs } },
  };
}

/** Whose claim a stream holds. */
export function ownerOf(stream: string) {
  const [source, , , osv_id] = JSON.parse(stream.slice(CLAIM_STREAM.length)) as [string, string, string, string | null];
  return { source, osv_id: osv_id ?? undefined };
}
