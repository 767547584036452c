import { parseEvent, type Bus } from '@assay/bus';
import { CONSUMERS, DeadLetter, riskQuery } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import { gauge, type Service } from '@assay/runtime';
import { countLetters, forgetRemoved, pageOfLetters, removeLetters, storeLetters } from './table.ts';

const CATCH_UP_MS = 20_000;

/** Keeps every consumer's dead letters, and those that an older release left in the stream. */
export function serveDeadLetters(service: Service, bus: Bus, db: Sql): void {
  bus.consume(CONSUMERS.deadLetters, {
    parse: (json) => parseEvent(DeadLetter, json),
    apply: (received) =>
      storeLetters(
        db,
        received.map(({ event }) => event),
      ),
  });
  service.every(3_600_000, 'forgetting removed dead letters', () => forgetRemoved(db));
  gauge('assay_dead_letters', 'Dead letters that wait to be retried or dropped', [], () => countLetters(db));

  bus.serve(riskQuery.deadLetters, async ({ after }) => {
    if (after === 0) await bus.caughtUp(CONSUMERS.deadLetters, CATCH_UP_MS);
    return pageOfLetters(db, after);
  });
  bus.serve(riskQuery.removeDeadLetters, async ({ ids }) => {
    await removeLetters(db, ids);
    if ((await countLetters(db)) === 0) await bus.purgeDeadLetters();
    return {};
  });
}
