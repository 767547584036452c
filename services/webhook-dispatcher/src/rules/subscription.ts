import { MAX_SUBSCRIPTIONS, type Subscription } from '@assay/api';

export interface NewSubscription extends Omit<Subscription, 'created_at'> {
  sealed_secret: string;
}

/** The aggregate is the account, because the cap on subscriptions is the account's. */
export type SubscriptionEvent = ({ type: 'Subscribed' } & NewSubscription) | { type: 'Unsubscribed'; id: string };

export const subscribe = (active: string[], subscription: NewSubscription) =>
  active.length >= MAX_SUBSCRIPTIONS
    ? { refused: 'limit_reached' as const }
    : { events: [{ type: 'Subscribed' as const, ...subscription }] };

export const unsubscribe = (active: string[], id: string) =>
  active.includes(id) ? { events: [{ type: 'Unsubscribed' as const, id }] } : { refused: 'not_found' as const };

export const evolveSubscriptions = (active: string[], event: SubscriptionEvent): string[] =>
  event.type === 'Subscribed' ? [...active, event.id] : active.filter((id) => id !== event.id);
