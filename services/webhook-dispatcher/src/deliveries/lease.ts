import type { Sql } from '@assay/event-store';
import { ATTEMPT_TIMEOUT_MS } from '../egress/sender.ts';

/** A leased delivery is due again after this long, in case its replica died. */
export const LEASE_MS = ATTEMPT_TIMEOUT_MS + 5000;
const MAX_PER_SUBSCRIPTION = 8;

export interface Leased {
  id: string;
  subscription_id: string;
  body: string;
  traceparent: string | null;
  url: string;
  sealed_secret: string;
}

/**
 * Leases up to `limit` deliveries that are due. Subscriptions take turns, and none gets more than MAX_PER_SUBSCRIPTION,
 * counting the attempts that this replica has `open` for it.
 */
export const leaseDue = (db: Sql, open: Map<string, number>, limit: number, nowMs: number) =>
  db.query<Leased>(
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
