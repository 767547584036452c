import type { Bus } from '@assay/bus';
import { CONSUMERS } from '@assay/contracts';
import { checkpoint, type Sql } from '@assay/event-store';
import { gauge, type Service } from '@assay/runtime';
import type { View } from '../view/view.ts';

/** A replica that may lack a compromise event older than this clears no version. */
const MAX_LAG_MS = 5000;
const MEASURE_EVERY_MS = 250;
const BACKLOG_WAIT_MS = 10_000;

/**
 * Returns a function that says whether this replica is behind on compromise events. Only proof that it is not moves the
 * mark, so a stuck consumer, a frozen process and a broker that does not answer all count as behind.
 */
export async function watchLag(service: Service, bus: Bus, db: Sql, view: View): Promise<() => boolean> {
  const appliedAsOf = bus.lagMeter(CONSUMERS.incidents, checkpoint(db, CONSUMERS.incidents));
  let currentAsOfMs = -Infinity;
  async function measure() {
    const asOfMs = await appliedAsOf();
    await view.sync([]);
    currentAsOfMs = asOfMs;
  }

  // Compromises that were acknowledged while no replica ran should show in the first answer.
  await bus
    .caughtUp(CONSUMERS.incidents, BACKLOG_WAIT_MS)
    .then(measure)
    .catch((err: unknown) => service.log.warn({ err }, 'answering before the backlog of compromise events is applied'));
  service.every(MEASURE_EVERY_MS, 'measuring the lag of compromise events', measure);

  // Until it first catches up, the lag counts from the start of the process.
  const lagSeconds = () => (performance.now() - Math.max(0, currentAsOfMs)) / 1000;
  gauge('assay_compromise_lag_seconds', 'Time since this replica last had every compromise event', [], lagSeconds);
  return () => performance.now() - currentAsOfMs > MAX_LAG_MS;
}
