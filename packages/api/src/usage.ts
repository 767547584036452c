import { z } from 'zod';
import { Timestamp } from './names.ts';

export const Tier = z.enum(['free', 'solo', 'platform_starter', 'platform']);
export type Tier = z.infer<typeof Tier>;

export const Usage = z.object({
  tier: Tier,
  key_calls_this_month: z.int(),
  account_calls_this_month: z.int(),
  included_calls: z.int(),
  unlimited: z.boolean().describe('True on Platform when the contract names no figure.'),
  billing_period_start: Timestamp,
  billing_period_end: Timestamp,
  overage_calls: z.int(),
  estimated_overage_usd: z.number(),
});
export type Usage = z.infer<typeof Usage>;
