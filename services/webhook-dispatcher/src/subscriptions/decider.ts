import { MAX_SUBSCRIPTIONS, type Subscription } from '@assay/api';
import type { Decider } from '@assay/event-store';
import type { SubscriptionEvent } from './events.ts';

type Command =
  | ({ type: 'Subscribe'; sealed_secret: string } & Omit<Subscription, 'created_at'>)
  | { type: 'Unsubscribe'; id: string };

/** The state is the ids of the account's active subscriptions. */
export const subscriptionDecider: Decider<string[], Command, SubscriptionEvent, 'limit_reached' | 'not_found'> = {
  initial: [],
  decide(active, command) {
    if (command.type === 'Unsubscribe')
      return active.includes(command.id)
        ? { events: [{ ...command, type: 'Unsubscribed' }] }
        : { refused: 'not_found' };
    if (active.includes(command.id)) return { events: [] };
    if (active.length >= MAX_SUBSCRIPTIONS) return { refused: 'limit_reached' };
    return { events: [{ ...command, type: 'Subscribed' }] };
  },
  evolve: (active, event) =>
    event.type === 'Subscribed' ? [...active, event.id] : active.filter((id) => id !== event.id),
};
