import { isBaseEcosystem } from '@assay/api';
import { parseEvent, type Bus } from '@assay/bus';
import { COMPROMISE_CONFIRMED, CONSUMERS, IncidentReversed, kindOf, ProjectChanged } from '@assay/contracts';
import { isAboutOtherRegistry, readEvent } from '@assay/domain';
import { checkpoint, type Sql } from '@assay/event-store';
import type { Service } from '@assay/runtime';
import type { Store } from '../store.ts';
import { fanOut, fanOutReversals } from './fan-out.ts';
import { queueProjectChanges } from './projects.ts';
import { queueDeferred } from './queue.ts';

const CATCH_UP_MS = 5000;

/** Turns events into deliveries, and calls `onQueued` when there may be new ones. */
export function serveFanOut(service: Service, bus: Bus, db: Sql, store: Store, onQueued: () => void): void {
  const queueMore = async () => (await queueDeferred(store)) && wake();
  const deferred = service.every(1000, 'queueing large fan-outs', queueMore, { essential: true });
  function wake() {
    onQueued();
    deferred.wake();
  }

  for (const consumer of [CONSUMERS.fanOut, CONSUMERS.otherFanOut]) {
    const others = consumer === CONSUMERS.otherFanOut;
    bus.consume(consumer, {
      checkpoint: checkpoint(db, consumer),
      takes: (json, subject) => kindOf(subject) === COMPROMISE_CONFIRMED && isAboutOtherRegistry(json) === others,
      parse: (json, subject, brokerTime) => readEvent(json, subject, brokerTime).event,
      apply: (events) => fanOut(store, events).then(wake),
    });
  }
  bus.consume(CONSUMERS.projectChanges, {
    checkpoint: checkpoint(db, CONSUMERS.projectChanges),
    parse: (json) => parseEvent(ProjectChanged, json),
    apply: (received) => queueProjectChanges(store, received).then(onQueued),
  });
  bus.consume(CONSUMERS.reversals, {
    checkpoint: checkpoint(db, CONSUMERS.reversals),
    parse: (json) => parseEvent(IncidentReversed, json),
    async apply(received) {
      // A retraction can wait for its confirmation only if that has been queued.
      await bus.caughtUp(CONSUMERS.fanOut, CATCH_UP_MS);
      const notices = received.map(({ event }) => event);
      if (notices.some(({ report }) => !isBaseEcosystem(report.ecosystem)))
        await bus.caughtUp(CONSUMERS.otherFanOut, CATCH_UP_MS);
      await fanOutReversals(store, notices).then(wake);
    },
  });
}
