import { DatabaseSettings, setting } from '@assay/runtime';
import ipaddr from 'ipaddr.js';

const key = () =>
  setting.text().min(32, 'must be at least 32 characters, such as the output of `openssl rand -hex 32`');

export const Settings = DatabaseSettings.extend({
  WEBHOOK_ENCRYPTION_KEY: key(),
  WEBHOOK_PREVIOUS_KEYS: setting.list(key()).default([]),
  WEBHOOK_CYCLE_SECONDS: setting.amount().positive().default(60),
  WEBHOOK_ALLOW_CIDRS: setting
    .list(setting.text().refine((block) => ipaddr.isValidCIDR(block), 'must be blocks such as 10.1.0.0/16'))
    .default([]),
});
