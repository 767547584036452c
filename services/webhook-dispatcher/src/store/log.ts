import { EVENT_LOG, eventStore, type Database, type Recorded, type Sql } from '@assay/event-store';
import { evolveDelivery, type Delivery, type DeliveryEvent } from '../rules/delivery.ts';
import type { SubscriptionEvent } from '../rules/subscription.ts';

export const MIGRATIONS = [EVENT_LOG];

/** The versions that were confirmed for the first time, each as a JSON array of ecosystem, package and version. */
interface VersionsConfirmed {
  type: 'VersionsConfirmed';
  keys: string[];
}

/** An account's id names its stream of subscriptions, and a delivery's id names its own. */
export type DispatcherEvent = SubscriptionEvent | DeliveryEvent | VersionsConfirmed;
export const CONFIRMATIONS_STREAM = 'confirmations';

const PROJECTIONS = {
  subscriptions: `
    CREATE TABLE subscriptions (
      id text COLLATE "C" PRIMARY KEY, account_id text NOT NULL, url text NOT NULL, events text[] NOT NULL,
      sealed_secret text NOT NULL, created_at timestamptz NOT NULL, deleted_at timestamptz);
    CREATE INDEX ON subscriptions (account_id)`,
  confirmed: 'CREATE TABLE confirmed (key text COLLATE "C" PRIMARY KEY)',
  deliveries: `
    CREATE TABLE deliveries (
      id text COLLATE "C" PRIMARY KEY, version integer NOT NULL, subscription_id text COLLATE "C" NOT NULL, status text NOT NULL,
      body text NOT NULL, traceparent text, attempts json NOT NULL, attempts_left integer NOT NULL,
      created_at timestamptz NOT NULL, next_attempt_at timestamptz);
    CREATE INDEX ON deliveries (subscription_id, created_at, id);
    CREATE INDEX ON deliveries (subscription_id, next_attempt_at) WHERE status = 'pending'`,
};

type Stored = Omit<Delivery, 'created_at' | 'next_attempt_at'> & {
  id: string;
  version: number;
  created_at: Date;
  next_attempt_at: Date | null;
};
export type DeliveryRow = Delivery & { id: string; version: number };

export const readDeliveries = async (sql: Sql, text: string, values: unknown[]): Promise<DeliveryRow[]> =>
  (await sql.query<Stored>(text, values)).map((row) => ({
    ...row,
    created_at: row.created_at.toISOString(),
    next_attempt_at: row.next_attempt_at?.toISOString() ?? null,
  }));

export const lockDeliveries = (sql: Sql, ids: string[]) =>
  readDeliveries(sql, 'SELECT * FROM deliveries WHERE id = ANY($1) ORDER BY id FOR UPDATE', [ids]);

async function projectDeliveries(sql: Sql, events: Recorded<DeliveryEvent>[]): Promise<void> {
  const existing = events.filter(({ version }) => version > 1).map(({ stream }) => stream);
  const rows = new Map((existing.length > 0 ? await lockDeliveries(sql, existing) : []).map((row) => [row.id, row]));
  for (const { stream: id, version, event, time } of events)
    rows.set(id, { ...evolveDelivery(rows.get(id), event, time), id, version });
  await sql.query(
    `INSERT INTO deliveries SELECT * FROM json_populate_recordset(NULL::deliveries, $1)
     ON CONFLICT (id) DO UPDATE SET version = excluded.version, status = excluded.status, attempts = excluded.attempts,
       attempts_left = excluded.attempts_left, next_attempt_at = excluded.next_attempt_at`,
    [JSON.stringify([...rows.values()])],
  );
}

async function cancelOrphans(sql: Sql, subscriptionId: string | null = null): Promise<void> {
  await sql.query(
    `UPDATE deliveries SET status = 'cancelled', next_attempt_at = NULL WHERE id IN (
       SELECT d.id FROM subscriptions s JOIN deliveries d ON d.subscription_id = s.id AND d.status = 'pending'
       WHERE s.deleted_at IS NOT NULL AND ($1::text IS NULL OR s.id = $1) ORDER BY d.id FOR UPDATE OF d)`,
    [subscriptionId],
  );
}

async function project(sql: Sql, events: Recorded<DispatcherEvent>[]): Promise<void> {
  const ofDeliveries = events.filter((entry): entry is Recorded<DeliveryEvent> =>
    entry.event.type.startsWith('Delivery'),
  );
  if (ofDeliveries.length > 0) await projectDeliveries(sql, ofDeliveries);
  for (const { stream, event, time } of events) {
    if (event.type === 'VersionsConfirmed')
      await sql.query('INSERT INTO confirmed SELECT unnest($1::text[])', [event.keys]);
    else if (event.type === 'Subscribed') {
      await sql.query('INSERT INTO subscriptions VALUES ($1, $2, $3, $4, $5, $6)', [
        event.id,
        stream,
        event.url,
        event.events,
        event.sealed_secret,
        time,
      ]);
    } else if (event.type === 'Unsubscribed') {
      await sql.query('UPDATE subscriptions SET deleted_at = $2 WHERE id = $1', [event.id, time]);
      await cancelOrphans(sql, event.id);
    }
  }
}

/** A fan-out that ran beside a deletion can stand after it in the log, so a replay cancels once more at its end. */
export const dispatcherLog = (db: Database) =>
  eventStore<DispatcherEvent>(db, { projections: PROJECTIONS, project, afterReplay: cancelOrphans });

export type DispatcherLog = ReturnType<typeof dispatcherLog>;
