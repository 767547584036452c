import { DatabaseSettings, setting } from '@assay/runtime';

export const Settings = DatabaseSettings.extend({
  RISK_CACHE_MB: setting.count().default(256),
  WARM_UP_SECONDS: setting.amount().max(120).default(10),
});
