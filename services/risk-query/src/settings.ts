import { DatabaseSettings, setting } from '@assay/runtime';

export const Settings = DatabaseSettings.extend({ RISK_CACHE_MB: setting.count().default(256) });
