import { isProjectEvent, MAX_SUBSCRIPTIONS, NO_SUCH_WEBHOOK, type Tier, type WebhookDelivery } from '@assay/api';
import type { Bus } from '@assay/bus';
import { gateway, webhooks } from '@assay/contracts';
import { Refusal, refusing, type Call } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';
import type { Handlers } from './handler.ts';

/** It includes a DNS look-up of the endpoint's name. */
const SUBSCRIBE_TIMEOUT_MS = 8000;
/** It writes an event for each pending delivery, and a dead endpoint can have tens of thousands. */
const UNSUBSCRIBE_TIMEOUT_MS = 20_000;

const granted = refusing({
  not_found: [404, NO_SUCH_WEBHOOK],
  not_failed: [409, 'Only a delivery that has failed can be sent again.'],
  limit_reached: [400, `An account can have ${MAX_SUBSCRIPTIONS} subscriptions. Delete one first.`],
  id_spent: [410, 'The subscription that was made under this id has been deleted.'],
});

function onHold(delivery: WebhookDelivery, tier: Tier): WebhookDelivery {
  if (delivery.status !== 'pending') return delivery;
  const hold_reason = `The ${tier} tier has no webhooks. It is sent when the account has them again.`;
  return { ...delivery, next_attempt_at: null, hold_reason };
}

type Ids = 'listWebhooks' | 'createWebhook' | 'deleteWebhook' | 'testWebhook' | 'listDeliveries' | 'retryDelivery';

export function webhookHandlers(bus: Bus, meter: Meter, webhookTiers: Tier[]): Handlers<Ids> {
  bus.serve(gateway.webhookTiers, () => webhookTiers);

  /** These events tell what projects hold, so a key that may not read projects may neither order them nor read them. */
  async function requireScopeFor(call: Call, events: string[]): Promise<void> {
    if (!events.some(isProjectEvent)) return;
    call.needs = ['projects'];
    await meter.authenticate(call);
  }

  async function requireScopeOf(call: Call, account_id: string, id: string): Promise<void> {
    const subscriptions = await bus.request(webhooks.list, { account_id });
    await requireScopeFor(call, subscriptions.find((subscription) => subscription.id === id)?.events ?? []);
  }

  return {
    listWebhooks: ({ caller: { account_id } }) => bus.request(webhooks.list, { account_id }),

    async createWebhook({ caller: { account_id }, body }, call) {
      await requireScopeFor(call, body.events);
      const operation = body.ecosystems || body.events.some(isProjectEvent) ? webhooks.subscribeTo : webhooks.subscribe;
      // Only the portal gives an id.
      const reply = await bus.request(operation, { account_id, id: call.params.id, ...body }, SUBSCRIBE_TIMEOUT_MS);
      if ('reason' in reply) throw new Refusal(400, `url ${reply.reason}.`);
      return granted(reply);
    },

    deleteWebhook: async ({ caller: { account_id }, params }) =>
      void granted(await bus.request(webhooks.unsubscribe, { account_id, ...params }, UNSUBSCRIBE_TIMEOUT_MS)),

    testWebhook: async ({ caller: { account_id }, params }) =>
      granted(await bus.request(webhooks.test, { account_id, ...params })),

    async listDeliveries({ caller: { account_id, tier }, params, query }, call) {
      await requireScopeOf(call, account_id, params.id);
      const page = granted(await bus.request(webhooks.deliveries, { account_id, ...params, ...query }));
      if (webhookTiers.includes(tier)) return page;
      return { ...page, deliveries: page.deliveries.map((delivery) => onHold(delivery, tier)) };
    },

    async retryDelivery({ caller: { account_id }, params }, call) {
      await requireScopeOf(call, account_id, params.id);
      return granted(await bus.request(webhooks.retry, { account_id, ...params }));
    },
  };
}
