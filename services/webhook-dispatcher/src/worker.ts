import { setTimeout as sleep } from 'node:timers/promises';
import type { Attempt } from '@assay/api';
import type { Database } from '@assay/event-store';
import { coalesce, counter, tracing, Unavailable, type Loop, type Service } from '@assay/runtime';
import { ATTEMPT_TIMEOUT_MS, type Send } from './egress/sender.ts';
import { succeeded } from './rules/delivery.ts';
import { signedHeaders } from './rules/signature.ts';
import type { SecretBox } from './secrets.ts';
import { lockDeliveries, type DispatcherLog } from './store/log.ts';

const POLL_MS = 250;
/** A delivery that a replica took is due again after this long, in case that replica died. */
const LEASE_MS = ATTEMPT_TIMEOUT_MS + 5000;
const MAX_PER_SUBSCRIPTION = 8;
const MAX_OPEN = 4000;
/** Only attempts younger than SLOW_MS count against this, so slow endpoints soon stop taking anyone's turn. */
const MAX_STARTING = 64;
const SLOW_MS = 200;

const attempts = counter('assay_webhook_attempts_total', 'Attempts to deliver a webhook', 'outcome');

interface Taken {
  id: string;
  subscription_id: string;
  body: string;
  traceparent: string | null;
  url: string;
  sealed_secret: string;
}

interface Dependencies {
  db: Database;
  log: DispatcherLog;
  secrets: SecretBox;
  send: Send;
  cycleMs: number;
}

/** Subscriptions take turns, and none has more than its share under way. */
const take = (db: Database, open: Map<string, number>, limit: number, nowMs: number) =>
  db.query<Taken>(
    `WITH turns AS (
       SELECT d.id FROM subscriptions s, LATERAL (
         SELECT id, next_attempt_at, row_number() OVER (ORDER BY next_attempt_at) + coalesce(($1::jsonb ->> s.id)::int, 0) AS turn
         FROM deliveries WHERE subscription_id = s.id AND status = 'pending' AND next_attempt_at <= $2
         ORDER BY next_attempt_at LIMIT ${MAX_PER_SUBSCRIPTION}) d
       WHERE s.deleted_at IS NULL AND d.turn <= ${MAX_PER_SUBSCRIPTION} ORDER BY d.turn, d.next_attempt_at LIMIT $4 * 2),
     taken AS (
       SELECT id FROM deliveries WHERE id = ANY(ARRAY(TABLE turns)) AND status = 'pending' AND next_attempt_at <= $2
       ORDER BY array_position(ARRAY(TABLE turns), id) LIMIT $4 FOR UPDATE SKIP LOCKED)
     UPDATE deliveries d SET next_attempt_at = $3 FROM subscriptions s WHERE d.id = ANY(ARRAY(TABLE taken)) AND s.id = d.subscription_id
     RETURNING d.id, d.subscription_id, d.body, d.traceparent, s.url, s.sealed_secret`,
    [JSON.stringify(Object.fromEntries(open)), new Date(nowMs), new Date(nowMs + LEASE_MS), limit],
  );

export function startWorker(service: Service, { db, log, secrets, send, cycleMs }: Dependencies): Loop {
  const open = new Map<string, number>();
  const underWay = new Set<Promise<void>>();
  let starting = 0;

  const record = coalesce<{ id: string; attempt: Attempt }, undefined>(
    { name: 'record attempts', concurrency: 1, maxGroup: 500 },
    (made) =>
      log.transact(async (sql) => {
        const versions = new Map(
          (
            await lockDeliveries(
              sql,
              made.map(({ id }) => id),
            )
          ).map(({ id, version }) => [id, version]),
        );
        const retry_at = new Date(Date.now() + cycleMs).toISOString();
        const events = made.map(({ id, attempt }) => {
          const version = (versions.get(id) ?? 0) + 1;
          versions.set(id, version);
          return { stream: id, version, event: { type: 'DeliveryAttempted' as const, attempt, retry_at } };
        });
        await log.append(sql, events, new Date());
        return made.map(() => undefined);
      }),
  );

  /** A crash between sending and recording leaves the delivery pending, so it is sent again under the same id. */
  async function deliver({ id, subscription_id, url, body, sealed_secret }: Taken): Promise<void> {
    const attempt = await send(
      url,
      signedHeaders(id, body, secrets.open(sealed_secret, subscription_id), Date.now()),
      body,
    );
    attempts.inc({ outcome: succeeded(attempt) ? 'delivered' : 'failed' });
    service.log.info({ delivery_id: id, subscription_id, ...attempt }, 'attempted a delivery');
    for (const deadline = Date.now() + LEASE_MS; ; await sleep(POLL_MS)) {
      try {
        return await record({ id, attempt });
      } catch (error) {
        if (!(error instanceof Unavailable) || Date.now() > deadline) throw error;
      }
    }
  }

  function start(delivery: Taken): void {
    const { subscription_id: subscription } = delivery;
    open.set(subscription, (open.get(subscription) ?? 0) + 1);
    starting++;
    const running = tracing
      .incoming('deliver webhook', delivery.traceparent ?? undefined, () => deliver(delivery))
      .catch((err: unknown) => service.log.error({ err, delivery_id: delivery.id }, 'a delivery stays pending'))
      .finally(() => {
        const left = (open.get(subscription) ?? 1) - 1;
        if (left > 0) open.set(subscription, left);
        else open.delete(subscription);
        underWay.delete(running);
        loop.wake();
      });
    underWay.add(running);
    void Promise.race([running, sleep(SLOW_MS)]).then(() => {
      starting--;
      loop.wake();
    });
  }

  service.onStop(() => Promise.all(underWay));
  const loop = service.every(POLL_MS, 'sending webhooks', async () => {
    const room = Math.min(MAX_STARTING - starting, MAX_OPEN - underWay.size);
    // Waiting for room for several keeps a busy worker from running a query per delivery.
    if (room >= MAX_STARTING / 4) (await take(db, open, room, Date.now())).forEach(start);
  });
  return loop;
}
