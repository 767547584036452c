import type { Tier } from '@assay/api';
import type { Account } from '@assay/contracts';

interface Limits {
  monthlyCalls: number | null;
  requestsPerMinute: number | null;
}

export const TIERS: Record<Tier, Limits> = {
  free: { monthlyCalls: 1000, requestsPerMinute: 60 },
  solo: { monthlyCalls: 10_000, requestsPerMinute: null },
  platform_starter: { monthlyCalls: 100_000, requestsPerMinute: null },
  platform: { monthlyCalls: null, requestsPerMinute: null },
};

/** What a period's calls come to. Only a Platform contract with a figure has overage: other tiers stop at their cap. */
export function charges(
  { tier, included_calls }: Pick<Account, 'tier' | 'included_calls'>,
  calls: number,
  usdPerCall: number,
) {
  const cap = TIERS[tier].monthlyCalls;
  const overage = cap === null && included_calls > 0 ? Math.max(0, calls - included_calls) : 0;
  return {
    included_calls: cap ?? included_calls,
    unlimited: cap === null && included_calls === 0,
    overage_calls: overage,
    estimated_overage_usd: Math.round(overage * usdPerCall * 1e6) / 1e6,
  };
}
