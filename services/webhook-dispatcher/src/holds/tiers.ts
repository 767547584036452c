import type { Bus } from '@assay/bus';
import { gateway, metering } from '@assay/contracts';

/** Deliveries wait for two such answers, and must still end within their lease. */
const ASK_TIMEOUT_MS = 1500;

/** Gives those of the accounts whose tier has no webhooks. Throws when that cannot be learnt. */
export type FindOffTier = (accountIds: string[]) => Promise<string[]>;

export const offTierFinder =
  (bus: Bus): FindOffTier =>
  async (account_ids) => {
    const accounts = await bus.request(metering.tiers, { account_ids }, ASK_TIMEOUT_MS);
    // No setting takes webhooks from Platform Starter, so most deliveries need not wait for a gateway.
    if (accounts.every(({ tier }) => tier === 'platform_starter')) return [];
    const allowed = await bus.request(gateway.webhookTiers, {}, ASK_TIMEOUT_MS);
    return accounts.filter(({ tier }) => !allowed.includes(tier)).map(({ account_id }) => account_id);
  };
