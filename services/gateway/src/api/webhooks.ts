import { MAX_SUBSCRIPTIONS, NO_SUCH_WEBHOOK } from '@assay/api';
import type { Bus } from '@assay/bus';
import { webhooks } from '@assay/contracts';
import { Refusal, refusing } from '../http/reply.ts';
import type { Handlers } from './handler.ts';

/** It includes a DNS look-up of the endpoint's name. */
const SUBSCRIBE_TIMEOUT_MS = 8000;
/** It writes an event for each pending delivery, and a dead endpoint can have tens of thousands. */
const UNSUBSCRIBE_TIMEOUT_MS = 20_000;

const granted = refusing({
  not_found: [404, NO_SUCH_WEBHOOK],
  not_failed: [409, 'Only a delivery that has failed can be sent again.'],
  limit_reached: [400, `An account can have ${MAX_SUBSCRIPTIONS} subscriptions. Delete one first.`],
});

export const webhookHandlers = (
  bus: Bus,
): Handlers<
  'listWebhooks' | 'createWebhook' | 'deleteWebhook' | 'testWebhook' | 'listDeliveries' | 'retryDelivery'
> => ({
  listWebhooks: ({ caller: { account_id } }) => bus.request(webhooks.list, { account_id }),

  async createWebhook({ caller: { account_id }, body }) {
    const operation = body.ecosystems ? webhooks.subscribeTo : webhooks.subscribe;
    const reply = await bus.request(operation, { account_id, ...body }, SUBSCRIBE_TIMEOUT_MS);
    if ('reason' in reply) throw new Refusal(400, `url ${reply.reason}.`);
    return granted(reply);
  },

  deleteWebhook: async ({ caller: { account_id }, params }) =>
    void granted(await bus.request(webhooks.unsubscribe, { account_id, ...params }, UNSUBSCRIBE_TIMEOUT_MS)),

  testWebhook: async ({ caller: { account_id }, params }) =>
    granted(await bus.request(webhooks.test, { account_id, ...params })),

  listDeliveries: async ({ caller: { account_id }, params, query }) =>
    granted(await bus.request(webhooks.deliveries, { account_id, ...params, ...query })),

  retryDelivery: async ({ caller: { account_id }, params }) =>
    granted(await bus.request(webhooks.retry, { account_id, ...params })),
});
