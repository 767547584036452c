import { addAccounts } from './accounts.ts';
import { addCompromise } from './compromise.ts';
import { addDeadLetters } from './dead-letters.ts';
import { addFeedsDownload } from './feeds-download.ts';
import { addFeeds } from './feeds.ts';
import { addRebuild } from './rebuild.ts';
import { addUsage } from './usage.ts';

export const ADMIN_COMMANDS = [
  addAccounts,
  addUsage,
  addFeeds,
  addFeedsDownload,
  addCompromise,
  addDeadLetters,
  addRebuild,
];

export { createAccount } from './accounts.ts';
export type { BusClient } from './connect.ts';
export { describeJob, failuresOf, progressBar, runJob } from './jobs.ts';
export { createKey } from './keys.ts';
export { createLoginLink } from './sign-in.ts';
