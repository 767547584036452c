import type { Bus, Received } from '@assay/bus';
import { CONSUMERS, riskQuery } from '@assay/contracts';
import { isAboutOtherRegistry, readEvent, type ReadEvent } from '@assay/domain';
import { checkpoint, relayOutbox, type Database } from '@assay/event-store';
import { counter, type Log, type Service } from '@assay/runtime';
import { settleLetters } from '../dead-letters/table.ts';
import type { Store } from '../store.ts';
import type { View } from '../view/view.ts';
import { listIncidents, subjectsClaimedUnder } from './list.ts';
import { recordIncidents } from './record.ts';
import { withOtherSpellings } from './spellings.ts';

const dropped = counter('assay_event_warnings_total', 'Fields that were dropped from compromise events', 'field');

/** Counts every warning, and logs one example for each field. */
function reportWarnings(log: Log, received: Received<ReadEvent>[]): void {
  const examples = new Map<string, object>();
  for (const { event: read } of received) {
    for (const warning of read.warnings) {
      dropped.inc({ field: warning.field });
      examples.set(warning.field, { ...warning, source: read.event.source, package: read.event.package });
    }
  }
  for (const example of examples.values()) log.warn(example, 'a field of a compromise event was dropped');
}

interface Dependencies {
  db: Database;
  store: Store;
  view: View;
  /** Called when new events are committed. */
  onRecorded: () => void;
}

/** Records compromise events, and lists them. */
export function serveIncidents(service: Service, bus: Bus, { db, store, view, onRecorded }: Dependencies): void {
  const outbox = relayOutbox(service, db, bus.publish);
  const reading = {
    parse: readEvent,
    incomplete: ({ unread }: ReadEvent) => unread && `${unread}. The rest of the event is applied`,
  };
  async function apply(received: Received<ReadEvent>[]) {
    const events = received.map((one) => ({ ...one, event: one.event.event }));
    if (await recordIncidents(store, withOtherSpellings(events, view))) outbox.wake();
    onRecorded();
    reportWarnings(service.log, received);
  }

  bus.consume(CONSUMERS.incidents, {
    ...reading,
    checkpoint: checkpoint(db, CONSUMERS.incidents),
    takes: (json) => !isAboutOtherRegistry(json),
    apply,
  });
  bus.consume(CONSUMERS.otherIncidents, {
    ...reading,
    checkpoint: checkpoint(db, CONSUMERS.otherIncidents),
    takes: isAboutOtherRegistry,
    async apply(received) {
      await apply(received);
      // A replica that knows only npm and PyPI makes dead letters of these events.
      await settleLetters(
        db,
        received.flatMap(({ event, brokerId }) => (event.unread ? [] : brokerId)),
      );
    },
  });
  bus.serve(riskQuery.incidents, (query) => listIncidents(db, query));
  bus.serve(riskQuery.claimedUnder, ({ id }) => subjectsClaimedUnder(db, id));
}
