import { Tier } from '@assay/api';
import { z } from 'zod';
import { Nothing, operation } from './operation.ts';

export const gateway = {
  /** `WEBHOOK_TIERS` is the gateway's setting. A copy that disagreed would hold deliveries that are due. */
  webhookTiers: operation('gateway.webhook-tiers', Nothing, z.array(Tier)),
};
