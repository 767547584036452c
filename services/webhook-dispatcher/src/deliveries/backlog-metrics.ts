import type { Sql } from '@assay/event-store';
import { gauge } from '@assay/runtime';

/** Held deliveries wait for a change of tier, which is no reason to alert anyone. */
const WAITING = `deliveries WHERE status = 'pending'
  AND subscription_id NOT IN (SELECT id FROM subscriptions JOIN holds USING (account_id))`;

export function watchBacklog(db: Sql): void {
  const ofPending = (value: string) => async () =>
    (await db.query<{ value: number }>(`SELECT (${value})::float8 AS value FROM ${WAITING}`))[0]?.value ?? 0;
  gauge(
    'assay_webhook_backlog',
    'Deliveries that are pending',
    [],
    ofPending('count(*) + (SELECT coalesce(sum(total - queued), 0) FROM fan_outs)'),
  );
  gauge(
    'assay_webhook_overdue_seconds',
    'How long the longest-waiting delivery has been due',
    [],
    ofPending('greatest(0, extract(epoch FROM now() - min(next_attempt_at)))'),
  );
}
