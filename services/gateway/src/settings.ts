import { Tier } from '@assay/api';
import { ServiceSettings, setting } from '@assay/runtime';
import type { z } from 'zod';
import { LimitSettings } from './fairness/settings.ts';
import { PortalSettings, requireWholeOidc } from './portal/settings.ts';

export const Settings = ServiceSettings.extend({
  PORT: setting.port().default(8080),
  ...LimitSettings.shape,
  // The contract gives webhooks to Platform Starter, so this can only add tiers.
  WEBHOOK_TIERS: setting
    .list(Tier)
    .prefault('platform_starter')
    .transform((tiers): Tier[] => ['platform_starter', ...tiers]),
  SHUTDOWN_DELAY_MS: setting.amount().max(15_000).default(5000),
  ...PortalSettings.shape,
}).superRefine(requireWholeOidc);
export type Settings = z.infer<typeof Settings>;
