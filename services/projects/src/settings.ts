import { DatabaseSettings, setting } from '@assay/runtime';

export const Settings = DatabaseSettings.extend({
  PROJECTS_PER_ACCOUNT: setting.count().default(10_000),
  PROJECTS_RECONCILE_SECONDS: setting.seconds().default(21_600),
});
