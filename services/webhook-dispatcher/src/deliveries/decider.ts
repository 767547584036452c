import type { Attempt, WebhookDelivery } from '@assay/api';
import type { Decider } from '@assay/event-store';
import type { DeliveryEvent } from './events.ts';

const MAX_ATTEMPTS = 5;

export type DeliveryCommand =
  | ({ type: 'Queue' } & Omit<Extract<DeliveryEvent, { type: 'DeliveryQueued' }>, 'type'>)
  | { type: 'RecordAttempt'; attempt: Attempt; retry_at: string }
  | { type: 'Retry' | 'Cancel' };

export interface DeliveryState extends Pick<WebhookDelivery, 'status' | 'next_attempt_at'> {
  attempts_left: number;
}

type Refusal = 'not_found' | 'not_failed';

export const succeeded = ({ status_code }: Attempt) => status_code !== null && status_code >= 200 && status_code < 300;

export function evolveDelivery(state: DeliveryState | null, event: DeliveryEvent, time: Date): DeliveryState {
  if (event.type === 'DeliveryQueued' || event.type === 'DeliveryRequeued')
    return { status: 'pending', attempts_left: MAX_ATTEMPTS, next_attempt_at: time.toISOString() };
  if (!state) throw new Error(`${event.type} came before its delivery was queued`);

  const ended = (status: DeliveryState['status'], attempts_left = state.attempts_left) => ({
    status,
    attempts_left,
    next_attempt_at: null,
  });
  if (event.type === 'PendingDeliveryCancelled') return ended('cancelled');
  if (succeeded(event.attempt)) return ended('delivered');
  // The attempt was under way when the delivery was cancelled, or when another replica delivered it.
  if (state.status !== 'pending') return ended(state.status);
  const attempts_left = state.attempts_left - 1;
  return attempts_left > 0 ? { status: 'pending', attempts_left, next_attempt_at: event.retry_at } : ended('failed', 0);
}

export const deliveryDecider: Decider<DeliveryState | null, DeliveryCommand, DeliveryEvent, Refusal> = {
  initial: null,
  decide(state, command) {
    if (command.type === 'Queue') return { events: state ? [] : [{ ...command, type: 'DeliveryQueued' }] };
    if (!state) return { refused: 'not_found' };
    switch (command.type) {
      case 'RecordAttempt':
        return { events: [{ ...command, type: 'DeliveryAttempted' }] };
      case 'Retry':
        return state.status === 'failed' ? { events: [{ type: 'DeliveryRequeued' }] } : { refused: 'not_failed' };
      case 'Cancel':
        return { events: state.status === 'pending' ? [{ type: 'PendingDeliveryCancelled' }] : [] };
    }
  },
  evolve: (state, event, { time }) => evolveDelivery(state, event, time),
};
