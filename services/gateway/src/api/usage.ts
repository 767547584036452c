import type { Bus } from '@assay/bus';
import { metering } from '@assay/contracts';
import type { Handlers } from './handler.ts';

/** Metering first applies every call event published so far. */
export const USAGE_TIMEOUT_MS = 8000;

export const usageHandlers = (bus: Bus): Handlers<'getUsage'> => ({
  getUsage: ({ caller: { account_id, key_id } }) =>
    bus.request(metering.usage, { account_id, key_id }, USAGE_TIMEOUT_MS),
});
