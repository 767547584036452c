import { DeliveryPage, DeliveryQuery, Subscription, SubscriptionRequest, WebhookDelivery } from '@assay/api';
import { z } from 'zod';
import { Nothing, operation, orRefusal } from './operation.ts';

const OfAccount = z.object({ account_id: z.string() });
const OfSubscription = OfAccount.extend({ id: z.uuid() });

/** With `id`, a request can be repeated. The previous release ignores it. */
const Subscribe = OfAccount.extend({ ...SubscriptionRequest.shape, id: z.uuid().optional() });
const Subscribed = z.union([
  z.object({ refused: z.literal('bad_url'), reason: z.string() }),
  orRefusal(Subscription, 'limit_reached', 'id_spent'),
]);

export const webhooks = {
  subscribe: operation('webhook-dispatcher.subscribe', Subscribe, Subscribed),
  /** The same, for a request with `ecosystems` or with the events of projects, which the first release does not know. */
  subscribeTo: operation('webhook-dispatcher.subscribe-to', Subscribe, Subscribed),
  list: operation('webhook-dispatcher.list', OfAccount, z.array(Subscription)),
  unsubscribe: operation('webhook-dispatcher.unsubscribe', OfSubscription, orRefusal(Nothing, 'not_found')),
  test: operation('webhook-dispatcher.test', OfSubscription, orRefusal(WebhookDelivery, 'not_found')),
  deliveries: operation(
    'webhook-dispatcher.deliveries',
    OfSubscription.extend(DeliveryQuery.shape),
    orRefusal(DeliveryPage, 'not_found'),
  ),
  retry: operation(
    'webhook-dispatcher.retry',
    OfSubscription.extend({ delivery_id: z.uuid() }),
    orRefusal(WebhookDelivery, 'not_found', 'not_failed'),
  ),
};
