import type { Bus } from '@assay/bus';
import {
  DeliveryQuery,
  isRefusal,
  MAX_SUBSCRIPTIONS,
  SubscriptionRequest,
  webhooks,
  type Tier,
} from '@assay/contracts';
import { z } from 'zod';
import { readJson, single, validated } from '../http/input.ts';
import { json, Refusal, type Call, type Routes } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';

/** It includes a look-up of the endpoint's name. */
const SUBSCRIBE_TIMEOUT_MS = 8000;

const REFUSALS = {
  not_found: [404, 'This account has no such subscription or delivery.'],
  not_failed: [409, 'Only a delivery that has failed can be sent again.'],
  limit_reached: [400, `An account can have ${MAX_SUBSCRIPTIONS} subscriptions. Delete one first.`],
  bad_url: [400, 'url'],
} as const;

function refusalOf({ refused, reason }: { refused: keyof typeof REFUSALS; reason?: string }): Refusal {
  const [status, detail] = REFUSALS[refused];
  return new Refusal(status, reason ? `${detail} ${reason}.` : detail);
}

function granted<Reply>(reply: Reply): Exclude<Reply, { refused: string }> {
  if (isRefusal(reply)) throw refusalOf(reply as { refused: keyof typeof REFUSALS });
  return reply as Exclude<Reply, { refused: string }>;
}

function idOf(text: string | undefined): string {
  const parsed = z.uuid().safeParse(text?.toLowerCase());
  if (!parsed.success) throw refusalOf({ refused: 'not_found' });
  return parsed.data;
}

export function webhookRoutes(bus: Bus, meter: Meter, tiers: Tier[]): Routes {
  async function entitled(call: Call) {
    const { account_id, tier } = await meter.authenticate(call);
    if (!tiers.includes(tier))
      throw new Refusal(403, `Webhooks need the platform_starter tier, and this account is on ${tier}.`);
    return { account_id };
  }
  const subscription = async (call: Call) => ({ ...(await entitled(call)), id: idOf(call.params.id) });

  return {
    '/v1/webhooks': {
      GET: async (call) => json(await bus.request(webhooks.list, await entitled(call))),
      async POST(call) {
        const account = await entitled(call);
        const wanted = validated(SubscriptionRequest, await readJson(call.request), 400);
        return json(
          granted(await bus.request(webhooks.subscribe, { ...account, ...wanted }, SUBSCRIBE_TIMEOUT_MS)),
          201,
        );
      },
    },
    '/v1/webhooks/:id': {
      // On any tier, so that an account that has moved to another can still stop its deliveries.
      async DELETE(call) {
        const { account_id } = await meter.authenticate(call);
        granted(await bus.request(webhooks.unsubscribe, { account_id, id: idOf(call.params.id) }));
        return { status: 204 };
      },
    },
    '/v1/webhooks/:id/test': {
      POST: async (call) => json(granted(await bus.request(webhooks.test, await subscription(call))), 202),
    },
    '/v1/webhooks/:id/deliveries': {
      async GET(call) {
        const owned = await subscription(call);
        const page = validated(
          DeliveryQuery,
          Object.fromEntries(Object.keys(DeliveryQuery.shape).map((name) => [name, single(call.query, name)])),
        );
        return json(granted(await bus.request(webhooks.deliveries, { ...owned, ...page })));
      },
    },
    '/v1/webhooks/:id/deliveries/:delivery_id/retry': {
      async POST(call) {
        const owned = await subscription(call);
        return json(
          granted(await bus.request(webhooks.retry, { ...owned, delivery_id: idOf(call.params.delivery_id) })),
          202,
        );
      },
    },
  };
}
