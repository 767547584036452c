import type { Attempt, WebhookDelivery } from '@assay/api';

export const MAX_ATTEMPTS = 5;

export type DeliveryEvent =
  | { type: 'DeliveryQueued'; subscription_id: string; body: string; traceparent?: string }
  | { type: 'DeliveryAttempted'; attempt: Attempt; retry_at: string }
  | { type: 'DeliveryRequeued' };

export interface Delivery extends Omit<WebhookDelivery, 'id' | 'payload'> {
  /** Exactly the bytes that every attempt sends. */
  body: string;
  traceparent: string | null;
  attempts_left: number;
}

export const succeeded = ({ status_code }: Attempt) => status_code !== null && status_code >= 200 && status_code < 300;

export function evolveDelivery(delivery: Delivery | undefined, event: DeliveryEvent, time: Date): Delivery {
  const now = time.toISOString();
  const due = { status: 'pending', attempts_left: MAX_ATTEMPTS, next_attempt_at: now } as const;
  if (event.type === 'DeliveryQueued') {
    const { subscription_id, body, traceparent = null } = event;
    return { ...due, subscription_id, body, traceparent, attempts: [], created_at: now };
  }
  if (!delivery) throw new Error(`${event.type} came before its delivery was queued`);
  if (event.type === 'DeliveryRequeued') return { ...delivery, ...due };

  const attempted = { ...delivery, attempts: [...delivery.attempts, event.attempt], next_attempt_at: null };
  if (succeeded(event.attempt)) return { ...attempted, status: 'delivered' };
  // An attempt that was under way when the delivery was cancelled, or delivered by another replica, changes no status.
  if (delivery.status !== 'pending') return attempted;
  const attempts_left = delivery.attempts_left - 1;
  return attempts_left > 0
    ? { ...attempted, attempts_left, next_attempt_at: event.retry_at }
    : { ...attempted, attempts_left, status: 'failed' };
}
