import type { Received } from '@assay/bus';
import type { CompromiseEvent } from '@assay/contracts';
import { canonicalName, notifiableVersions } from '@assay/domain';
import { eventsOf, type Addressed, type Sql } from '@assay/event-store';
import { COMMANDS_PER_APPEND, executeOnDeliveries, newDelivery } from '../deliveries/commands.ts';
import type { DeliveryCommand } from '../deliveries/decider.ts';
import { payloadOf, serialize } from '../deliveries/payload.ts';
import type { Store } from '../store.ts';
import { confirmationDecider } from './decider.ts';
import { CONFIRMATIONS_STREAM } from './events.ts';

const CLOCK_TOLERANCE_MS = 5000;

/** One version that an event confirms. */
interface Confirmation extends Received<CompromiseEvent> {
  version: string;
}

/** A publisher's clock may be a little off, or count only seconds. That must not cost a subscriber its delivery. */
function happenedAtMs({ event, brokerTime }: Confirmation): number {
  const claimedMs = event.time ? Date.parse(event.time) : Infinity;
  return claimedMs < brokerTime.getTime() - CLOCK_TOLERANCE_MS ? claimedMs : brokerTime.getTime();
}

/** Each version that the events name, with the first event that names it. */
function confirmationsByKey(events: Received<CompromiseEvent>[]): Map<string, Confirmation> {
  const byKey = new Map<string, Confirmation>();
  for (const received of events) {
    const { ecosystem, package: name } = received.event;
    for (const { version, identity } of notifiableVersions(received.event)) {
      const key = JSON.stringify([ecosystem, canonicalName(ecosystem, name), identity]);
      if (!byKey.has(key)) byKey.set(key, { ...received, version });
    }
  }
  return byKey;
}

/** Records the confirmations, and returns those of versions that were not confirmed before. */
async function confirm(store: Store, sql: Sql, byKey: Map<string, Confirmation>, time: Date): Promise<Confirmation[]> {
  const keys = [...byKey.keys()];
  async function load() {
    const rows = await sql.query<{ key: string }>('SELECT key FROM confirmed WHERE key = ANY($1)', [keys]);
    return new Map([[CONFIRMATIONS_STREAM, new Set(rows.map(({ key }) => key))]]);
  }
  const commands = [{ stream: CONFIRMATIONS_STREAM, command: { keys } }];
  return (await store.executeAll(sql, confirmationDecider, commands, { time, load }))
    .flatMap(eventsOf)
    .flatMap((event) => event.keys.flatMap((key) => byKey.get(key) ?? []));
}

/** Records each first confirmation and queues its deliveries in one transaction, so neither exists without the other. */
export function fanOut(store: Store, events: Received<CompromiseEvent>[]): Promise<void> {
  return store.transact(async (sql) => {
    const time = new Date();
    const news = (await confirm(store, sql, confirmationsByKey(events), time)).filter(({ event }) => !event.backfill);
    if (news.length === 0) return;
    const subscriptions = await sql.query<{ id: string; created_at: Date }>(
      'SELECT id, created_at FROM subscriptions WHERE deleted_at IS NULL FOR SHARE',
    );
    const waiting: Addressed<DeliveryCommand>[] = [];
    const queueWaiting = () => executeOnDeliveries(store, sql, waiting.splice(0), time);
    for (const confirmation of news) {
      const body = serialize(payloadOf(confirmation.event, confirmation.version));
      const atMs = happenedAtMs(confirmation);
      for (const { id, created_at } of subscriptions) {
        if (created_at.getTime() <= atMs) waiting.push(newDelivery(id, body));
        if (waiting.length === COMMANDS_PER_APPEND) await queueWaiting();
      }
    }
    await queueWaiting();
  });
}
