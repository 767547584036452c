import type { Attempt } from '@assay/api';
import type { Projection, Recorded, Sql } from '@assay/event-store';
import { evolveDelivery, type DeliveryState } from './decider.ts';
import type { DeliveryEvent } from './events.ts';

/** The columns that change after a delivery is queued. */
interface Progress extends DeliveryState {
  attempts: Attempt[];
}

/** Locks the rows in the order of their ids, so that two writers cannot deadlock. */
export async function lockDeliveries(sql: Sql, ids: string[]): Promise<Map<string, Progress>> {
  const rows = await sql.query<Omit<Progress, 'next_attempt_at'> & { id: string; next_attempt_at: Date | null }>(
    'SELECT id, status, attempts, attempts_left, next_attempt_at FROM deliveries WHERE id = ANY($1) ORDER BY id FOR UPDATE',
    [ids],
  );
  return new Map(rows.map((row) => [row.id, { ...row, next_attempt_at: row.next_attempt_at?.toISOString() ?? null }]));
}

async function insertQueued(sql: Sql, events: Recorded<DeliveryEvent>[]): Promise<void> {
  const rows = events.flatMap(({ stream: id, version, event, time }) =>
    event.type === 'DeliveryQueued'
      ? { ...event, ...evolveDelivery(null, event, time), id, version, attempts: [], created_at: time }
      : [],
  );
  if (rows.length === 0) return;
  await sql.query('INSERT INTO deliveries SELECT * FROM json_populate_recordset(NULL::deliveries, $1)', [
    JSON.stringify(rows),
  ]);
}

async function updateProgress(sql: Sql, events: Recorded<DeliveryEvent>[]): Promise<void> {
  const later = events.filter(({ event }) => event.type !== 'DeliveryQueued');
  if (later.length === 0) return;
  const ids = later.map(({ stream }) => stream);
  const stored = await lockDeliveries(sql, ids);
  const rows = new Map<string, Progress & { id: string; version: number }>();
  for (const { stream: id, version, event, time } of later) {
    const before = rows.get(id) ?? stored.get(id) ?? null;
    const attempts = [...(before?.attempts ?? []), ...(event.type === 'DeliveryAttempted' ? [event.attempt] : [])];
    rows.set(id, { ...evolveDelivery(before, event, time), id, version, attempts });
  }
  await sql.query(
    `UPDATE deliveries d SET (version, status, attempts, attempts_left, next_attempt_at) =
       (n.version, n.status, n.attempts, n.attempts_left, n.next_attempt_at)
     FROM json_populate_recordset(NULL::deliveries, $2) n WHERE d.id = ANY($1) AND d.id = n.id`,
    [ids, JSON.stringify([...rows.values()])],
  );
}

export const deliveriesProjection: Projection<DeliveryEvent> = {
  name: 'deliveries',
  version: 2,
  createSql: `
    CREATE TABLE deliveries (
      id text COLLATE "C" PRIMARY KEY, version integer NOT NULL, subscription_id text COLLATE "C" NOT NULL, status text NOT NULL,
      body text NOT NULL, traceparent text, attempts json NOT NULL, attempts_left integer NOT NULL,
      created_at timestamptz NOT NULL, next_attempt_at timestamptz,
      head_id text COLLATE "C", lane smallint, package text COLLATE "C", retraction boolean, reported_us bigint);
    CREATE INDEX ON deliveries (subscription_id, created_at, id);
    CREATE INDEX ON deliveries (subscription_id, coalesce(lane, 0), next_attempt_at) WHERE status = 'pending';
    CREATE INDEX ON deliveries (package, subscription_id, retraction, reported_us) WHERE status = 'pending' AND package IS NOT NULL`,
  types: ['DeliveryQueued', 'DeliveryAttempted', 'DeliveryRequeued', 'PendingDeliveryCancelled'],
  async apply(sql, events) {
    await insertQueued(sql, events);
    await updateProgress(sql, events);
  },
  /** Format version 1 has no event for a cancellation. There it follows from the subscription's deletion. */
  async afterReplay(sql) {
    await sql.query(
      `UPDATE deliveries d SET status = 'cancelled', next_attempt_at = NULL FROM subscriptions s
       WHERE s.id = d.subscription_id AND s.deleted_at IS NOT NULL AND d.status = 'pending'`,
    );
  },
};
