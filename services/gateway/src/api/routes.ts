import { ENDPOINTS, type Endpoint, type EndpointId, type Tier } from '@assay/api';
import { json, Refusal, type Call, type Reply, type Route, type Routes } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';
import { Encoded, type Handlers } from './handler.ts';
import { requestReader } from './validate.ts';

type AnyHandler = (request: object, call: Call) => Promise<unknown>;

const WHAT_IS_LEFT = 'GET /v1/webhooks?any_tier=true lists any subscriptions that it has left, which can be deleted.';

/** The contract promises a 403 to a client that does not ask for this. */
const readsOnAnyTier = ({ request, query }: Call) => request.method === 'GET' && query.get('any_tier') === 'true';

function routeFor(endpoint: Endpoint, handle: AnyHandler, meter: Meter, webhookTiers: Tier[]): Route {
  const { access, needs, billed, body, upload, ok } = endpoint;
  const read = requestReader(endpoint);
  const toReply = (answer: unknown): Reply =>
    answer instanceof Encoded ? { status: ok.status, ...answer.reply } : json(answer, ok.status);

  // Reserving quota also authenticates, so a single check makes one trip to metering and not two.
  // A body is read only once the key is known to be allowed, and its account to have quota left.
  if (billed && !body && !upload) {
    return async (call) => {
      call.needs = needs;
      const request = await read(call).catch(async (refusal: unknown) => {
        await meter.authenticate(call); // A bad key outranks a bad request.
        throw refusal;
      });
      return toReply(await handle(request, call));
    };
  }

  return async (call) => {
    call.needs = needs;
    const caller =
      access === 'public' ? undefined : await (billed ? meter.requireQuota(call) : meter.authenticate(call));
    if (caller && access === 'webhook_tier' && !webhookTiers.includes(caller.tier) && !readsOnAnyTier(call))
      throw new Refusal(
        403,
        `Webhooks need the platform_starter tier, and this account is on ${caller.tier}. ${WHAT_IS_LEFT}`,
      );
    return toReply(await handle({ ...(await read(call)), caller }, call));
  };
}

/** A route per endpoint: it authenticates, validates, and calls the endpoint's handler. */
export function apiRoutes(handlers: Handlers, meter: Meter, webhookTiers: Tier[]): Routes {
  const routes: Routes = {};
  for (const [id, endpoint] of Object.entries<Endpoint>(ENDPOINTS)) {
    const path = endpoint.path.replace(/{(\w+)}/g, ':$1');
    const handle = handlers[id as EndpointId] as AnyHandler;
    (routes[path] ??= {})[endpoint.method] = routeFor(endpoint, handle, meter, webhookTiers);
  }
  return routes;
}
