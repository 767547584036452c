import { FeedSettings } from '@assay/feeds';
import { DatabaseSettings, setting } from '@assay/runtime';
import type { z } from 'zod';

export const Settings = DatabaseSettings.extend({
  FEEDS_LIVE: setting.flag().default(false),
  FEEDS_DIR: setting.text().optional(),
  FEEDS_STARTER: setting.flag().default(true),
  FEEDS_SYNC_MINUTES: setting.amount().positive().default(10),
  NVD_SYNC_MINUTES: setting.amount().positive().default(120),
  ...FeedSettings.shape,
});
export type Settings = z.infer<typeof Settings>;
