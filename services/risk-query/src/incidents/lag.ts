import type { Bus } from '@assay/bus';
import { CONSUMERS, type Consumer } from '@assay/contracts';
import { checkpoint, type Sql } from '@assay/event-store';
import { gauge, type Service } from '@assay/runtime';
import type { View } from '../view/view.ts';

/** A replica that may lack a compromise event older than this clears no version. */
const MAX_LAG_MS = 5000;
const MEASURE_EVERY_MS = 250;
const BACKLOG_WAIT_MS = 10_000;

/**
 * Returns a function that says when this replica last had all of a consumer's events. Only proof moves that mark, so a
 * stuck consumer, a frozen process and a broker that does not answer all count as behind.
 */
async function follow(service: Service, bus: Bus, db: Sql, view: View, consumer: Consumer): Promise<() => number> {
  const appliedAsOf = bus.lagMeter(consumer, checkpoint(db, consumer));
  let currentAsOfMs = -Infinity;
  async function measure() {
    const asOfMs = await appliedAsOf();
    await view.sync([]);
    currentAsOfMs = asOfMs;
  }

  // Compromises that were acknowledged while no replica ran should show in the first answer.
  await bus
    .caughtUp(consumer, BACKLOG_WAIT_MS)
    .then(measure)
    .catch((err: unknown) => service.log.warn({ err }, 'answering before the backlog of compromise events is applied'));
  service.every(MEASURE_EVERY_MS, 'measuring the lag of compromise events', measure);
  return () => currentAsOfMs;
}

/** Whether compromise events may be missing from the view: about npm and PyPI, and about the other registries. */
export type Behind = Record<'base' | 'others', boolean>;

export async function watchLag(service: Service, bus: Bus, db: Sql, view: View): Promise<() => Behind> {
  const [base, others] = await Promise.all([
    follow(service, bus, db, view, CONSUMERS.incidents),
    follow(service, bus, db, view, CONSUMERS.otherIncidents),
  ]);
  // Until it first catches up, the lag counts from the start of the process.
  const lagSeconds = () => (performance.now() - Math.max(0, Math.min(base(), others()))) / 1000;
  gauge('assay_compromise_lag_seconds', 'Time since this replica last had every compromise event', [], lagSeconds);
  const isLate = (asOfMs: number) => performance.now() - asOfMs > MAX_LAG_MS;
  return () => ({ base: isLate(base()), others: isLate(others()) });
}
