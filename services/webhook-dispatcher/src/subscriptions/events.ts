import { Subscription } from '@assay/api';
import type { EventOf } from '@assay/event-store';
import { z } from 'zod';

/** An account's id names its stream of subscriptions, because the cap on subscriptions is the account's. */
export const SUBSCRIPTION_EVENTS = {
  Subscribed: Subscription.omit({ created_at: true }).extend({ sealed_secret: z.string() }),
  Unsubscribed: z.object({ id: z.string() }),
};
export type SubscriptionEvent = EventOf<typeof SUBSCRIPTION_EVENTS>;
