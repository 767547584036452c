import { randomUUID } from 'node:crypto';
import type { Delivery } from '@assay/bus';
import type { CompromiseEvent } from '@assay/contracts';
import { canonicalName, notifiableVersions } from '@assay/domain';
import type { NewEvent, Sql } from '@assay/event-store';
import { tracing } from '@assay/runtime';
import { payloadOf, serialize } from './rules/payload.ts';
import { CONFIRMATIONS_STREAM, type DispatcherEvent, type DispatcherLog } from './store/log.ts';

const APPEND_BATCH = 2000;
const CLOCK_TOLERANCE_MS = 5000;

/** A publisher's clock may be a little off, or count only seconds. That must not cost a subscriber its delivery. */
function happenedAtMs({ event, brokerTime }: Delivery<CompromiseEvent>): number {
  const claimedMs = event.time ? Date.parse(event.time) : Infinity;
  return claimedMs < brokerTime.getTime() - CLOCK_TOLERANCE_MS ? claimedMs : brokerTime.getTime();
}

export const queued = (subscription_id: string, body: string): NewEvent<DispatcherEvent> => ({
  stream: randomUUID(),
  version: 1,
  event: { type: 'DeliveryQueued', subscription_id, body, traceparent: tracing.traceparent() },
});

/** The versions that these events confirm for the first time. */
async function firstConfirmations(sql: Sql, deliveries: Delivery<CompromiseEvent>[]) {
  const candidates = new Map<string, { delivery: Delivery<CompromiseEvent>; version: string }>();
  for (const delivery of deliveries) {
    const { ecosystem, package: name } = delivery.event;
    for (const { version, identity } of notifiableVersions(delivery.event)) {
      const key = JSON.stringify([ecosystem, canonicalName(ecosystem, name), identity]);
      if (!candidates.has(key)) candidates.set(key, { delivery, version });
    }
  }
  for (const { key } of await sql.query<{ key: string }>('SELECT key FROM confirmed WHERE key = ANY($1)', [
    [...candidates.keys()],
  ]))
    candidates.delete(key);
  return candidates;
}

/** Notes each first confirmation and queues its deliveries in one transaction, so that neither exists without the other. */
export function fanOut(log: DispatcherLog, deliveries: Delivery<CompromiseEvent>[]): Promise<void> {
  return log.transact(async (sql) => {
    // Read first: a replica that confirms the same versions meanwhile then takes this version, and this run starts again.
    const [last] = await sql.query<{ version: number | null }>(
      'SELECT max(version) AS version FROM events WHERE stream = $1',
      [CONFIRMATIONS_STREAM],
    );
    const firsts = await firstConfirmations(sql, deliveries);
    if (firsts.size === 0) return;
    const time = new Date();
    const event = { type: 'VersionsConfirmed' as const, keys: [...firsts.keys()] };
    await log.append(sql, [{ stream: CONFIRMATIONS_STREAM, version: (last?.version ?? 0) + 1, event }], time);

    const news = [...firsts.values()].filter(({ delivery }) => !delivery.event.backfill);
    if (news.length === 0) return;
    const subscriptions = await sql.query<{ id: string; created_at: Date }>(
      'SELECT id, created_at FROM subscriptions WHERE deleted_at IS NULL FOR SHARE',
    );
    const batch: NewEvent<DispatcherEvent>[] = [];
    for (const { delivery, version } of news) {
      const body = serialize(payloadOf(delivery.event, version));
      const atMs = happenedAtMs(delivery);
      for (const { id, created_at } of subscriptions) {
        if (created_at.getTime() <= atMs && batch.push(queued(id, body)) === APPEND_BATCH)
          await log.append(sql, batch.splice(0), time);
      }
    }
    await log.append(sql, batch, time);
  });
}
