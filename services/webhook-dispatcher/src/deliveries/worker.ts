import type { Sql } from '@assay/event-store';
import { tracing, type Loop, type Service } from '@assay/runtime';
import { leaseDue, type Leased } from './lease.ts';

const POLL_MS = 250;
/** The most attempts that one replica has under way. */
const MAX_OPEN = 4000;
/** The most attempts that are younger than SLOW_MS. Older ones do not count, so slow endpoints do not hold up others. */
const MAX_STARTING = 64;
const SLOW_MS = 200;
/** Attempts that began together end at about the same time, and one lease replaces them all. */
const GATHER_MS = 8;
/** While the bodies of the attempts under way come to more than this, no large one is started. */
const MAX_OPEN_BYTES = 16 * 1024 * 1024;

type Attempter = (delivery: Leased, onSent: () => void) => Promise<void>;
type Screen = (leased: Leased[]) => Promise<Leased[]>;

/** Leases the deliveries that are due and attempts those that pass `screen`, many at a time. */
export function startWorker(service: Service, db: Sql, screen: Screen, attempt: Attempter): Loop {
  /** The number of attempts that wait for their endpoint, by subscription. */
  const open = new Map<string, number>();
  /** These include the attempts that are being recorded. */
  const underWay = new Set<Promise<void>>();
  const starting = new Set<Leased>();
  let openBytes = 0;
  let waking: NodeJS.Timeout | undefined;

  function wakeSoon(): void {
    waking ??= setTimeout(() => {
      waking = undefined;
      loop.wake();
    }, GATHER_MS);
  }

  function start(delivery: Leased): void {
    const { subscription_id: subscription } = delivery;
    open.set(subscription, (open.get(subscription) ?? 0) + 1);
    starting.add(delivery);
    openBytes += delivery.body.length;
    const slow = setTimeout(() => starting.delete(delivery) && wakeSoon(), SLOW_MS);
    let isOpen = true;

    function close(): void {
      if (!isOpen) return;
      isOpen = false;
      clearTimeout(slow);
      starting.delete(delivery);
      const left = (open.get(subscription) ?? 1) - 1;
      if (left > 0) open.set(subscription, left);
      else open.delete(subscription);
      wakeSoon();
    }

    const running = tracing
      .incoming('deliver webhook', delivery.traceparent ?? undefined, () => attempt(delivery, close))
      .catch((err: unknown) => service.log.error({ err, delivery_id: delivery.id }, 'a delivery stays pending'))
      .finally(() => {
        close();
        underWay.delete(running);
        openBytes -= delivery.body.length;
        // A later delivery may have waited for this one to be recorded.
        wakeSoon();
      });
    underWay.add(running);
  }

  async function startDue(): Promise<void> {
    const count = Math.min(MAX_STARTING - starting.size, MAX_OPEN - underWay.size);
    // A busy worker waits until it has room for several, so that it does not run one query per delivery.
    if (count < MAX_STARTING / 4) return;
    const leased = await leaseDue(db, { open, count, large: openBytes < MAX_OPEN_BYTES }, Date.now());
    const passed = await screen(leased);
    passed.forEach(start);
    if (passed.length < leased.length) wakeSoon();
  }

  service.onStop(() => Promise.all(underWay));
  const loop = service.every(POLL_MS, 'sending webhooks', startDue, { essential: true });
  return loop;
}
