import type { Sql } from '@assay/event-store';
import { tracing, type Loop, type Service } from '@assay/runtime';
import { leaseDue, type Leased } from './lease.ts';

const POLL_MS = 250;
/** The most attempts that one replica has under way. */
const MAX_OPEN = 4000;
/** The most attempts that are younger than SLOW_MS. Older ones do not count, so slow endpoints do not hold up others. */
const MAX_STARTING = 64;
const SLOW_MS = 200;
/** While the bodies of the attempts under way come to more than this, no large one is started. */
const MAX_OPEN_BYTES = 16 * 1024 * 1024;

/** Leases the deliveries that are due and attempts them, many at a time. */
export function startWorker(service: Service, db: Sql, attempt: (delivery: Leased) => Promise<void>): Loop {
  /** The number of attempts under way, by subscription. */
  const open = new Map<string, number>();
  const underWay = new Set<Promise<void>>();
  const starting = new Set<Leased>();
  let openBytes = 0;
  let waking: NodeJS.Immediate | undefined;

  function start(delivery: Leased): void {
    const { subscription_id: subscription } = delivery;
    open.set(subscription, (open.get(subscription) ?? 0) + 1);
    starting.add(delivery);
    const slow = setTimeout(makeRoom, SLOW_MS);
    function makeRoom(): void {
      clearTimeout(slow);
      starting.delete(delivery);
      // Attempts that are recorded together end together, and one lease serves them all.
      waking ??= setImmediate(() => {
        waking = undefined;
        loop.wake();
      });
    }
    openBytes += delivery.body.length;
    const running = tracing
      .incoming('deliver webhook', delivery.traceparent ?? undefined, () => attempt(delivery))
      .catch((err: unknown) => service.log.error({ err, delivery_id: delivery.id }, 'a delivery stays pending'))
      .finally(() => {
        const left = (open.get(subscription) ?? 1) - 1;
        if (left > 0) open.set(subscription, left);
        else open.delete(subscription);
        underWay.delete(running);
        openBytes -= delivery.body.length;
        makeRoom();
      });
    underWay.add(running);
  }

  async function startDue(): Promise<void> {
    const count = Math.min(MAX_STARTING - starting.size, MAX_OPEN - underWay.size);
    // A busy worker waits until it has room for several, so that it does not run one query per delivery.
    if (count < MAX_STARTING / 4) return;
    (await leaseDue(db, { open, count, large: openBytes < MAX_OPEN_BYTES }, Date.now())).forEach(start);
  }

  service.onStop(() => Promise.all(underWay));
  const loop = service.every(POLL_MS, 'sending webhooks', startDue, { essential: true });
  return loop;
}
