import type { Sql } from '@assay/event-store';
import { ATTEMPT_TIMEOUT_MS } from '../egress/sender.ts';
import { LANES } from './events.ts';
import { joinHead } from './payload.ts';

/** A leased delivery is due again after this long, in case its replica died. */
export const LEASE_MS = ATTEMPT_TIMEOUT_MS + 5000;
const MAX_PER_SUBSCRIPTION = 8;

export interface Leased {
  id: string;
  subscription_id: string;
  account_id: string;
  body: string;
  traceparent: string | null;
  url: string;
  sealed_secret: string;
}

export interface Room {
  /** The number of attempts that this replica has under way, by subscription. */
  open: Map<string, number>;
  count: number;
  /** Whether there is memory for deliveries with a long description. */
  large: boolean;
}

/** A subscriber must hear last what happened last, so a retraction and a confirmation of one package never overtake. */
const IN_ORDER = `(d.package IS NULL OR (
  NOT EXISTS (SELECT FROM deliveries WHERE status = 'pending' AND subscription_id = d.subscription_id
                AND package = d.package AND retraction = (NOT d.retraction) AND reported_us < d.reported_us)
  AND NOT EXISTS (SELECT FROM fan_outs WHERE package = d.package AND retraction <> d.retraction AND reported_us < d.reported_us)))`;

const dueIn = (lane: number) => `(
  SELECT id, ${lane} AS lane, next_attempt_at FROM deliveries d
  WHERE subscription_id = s.id AND status = 'pending' AND coalesce(d.lane, 0) = ${lane} AND next_attempt_at <= $2
    AND ($5 OR head_id IS NULL) AND ${IN_ORDER}
  ORDER BY next_attempt_at LIMIT ${MAX_PER_SUBSCRIPTION})`;

const LEASE = `
  WITH turns AS (
    SELECT d.id FROM subscriptions s, LATERAL (
      SELECT *, row_number() OVER (ORDER BY lane, next_attempt_at) + coalesce(($1::jsonb ->> s.id)::int, 0) AS turn
      FROM (${LANES.map((_, lane) => dueIn(lane)).join(' UNION ALL ')}) due) d
    WHERE s.deleted_at IS NULL AND s.account_id NOT IN (TABLE holds) AND d.turn <= ${MAX_PER_SUBSCRIPTION}
    ORDER BY d.lane, d.turn, d.next_attempt_at LIMIT $4 * 2),
  taken AS (
    SELECT id FROM deliveries WHERE id = ANY(ARRAY(TABLE turns)) AND status = 'pending' AND next_attempt_at <= $2
    ORDER BY array_position(ARRAY(TABLE turns), id) LIMIT $4 FOR UPDATE SKIP LOCKED)
  UPDATE deliveries d SET next_attempt_at = $3 FROM subscriptions s WHERE d.id = ANY(ARRAY(TABLE taken)) AND s.id = d.subscription_id
  RETURNING d.id, d.subscription_id, d.body, d.traceparent, s.account_id, s.url, s.sealed_secret,
            (SELECT head FROM heads WHERE head_id = d.head_id) AS head`;

/**
 * Leases deliveries that are due, those of small events first. Subscriptions take turns, and none gets more than
 * MAX_PER_SUBSCRIPTION, counting the attempts that are open. An account that is on hold gets none.
 */
export async function leaseDue(db: Sql, { open, count, large }: Room, nowMs: number): Promise<Leased[]> {
  const values = [JSON.stringify(Object.fromEntries(open)), new Date(nowMs), new Date(nowMs + LEASE_MS), count, large];
  const rows = await db.query<Leased & { head: string | null }>(LEASE, values);
  return rows.map(({ head, ...row }) => ({ ...row, body: joinHead({ head, body: row.body }) }));
}
