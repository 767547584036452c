import type { Bus } from '@assay/bus';
import { metering } from '@assay/contracts';
import { json, type Routes } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';

/** Metering first applies every call event published so far. */
export const USAGE_TIMEOUT_MS = 8000;

export const usageRoutes = (bus: Bus, meter: Meter): Routes => ({
  '/v1/usage': {
    async GET(call) {
      const { account_id, key_id } = await meter.authenticate(call);
      return json(await bus.request(metering.usage, { account_id, key_id }, USAGE_TIMEOUT_MS));
    },
  },
});
