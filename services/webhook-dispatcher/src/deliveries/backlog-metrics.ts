import type { Sql } from '@assay/event-store';
import { gauge } from '@assay/runtime';

export function watchBacklog(db: Sql): void {
  const ofPending = (value: string) => async () =>
    (
      await db.query<{ value: number }>(`SELECT (${value})::float8 AS value FROM deliveries WHERE status = 'pending'`)
    )[0]?.value ?? 0;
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
