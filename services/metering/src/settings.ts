import { DatabaseSettings, setting } from '@assay/runtime';

export const Settings = DatabaseSettings.extend({ OVERAGE_USD_PER_CALL: setting.amount().default(0) });
