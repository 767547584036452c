import { addAccounts } from './accounts.ts';
import { addCompromise } from './compromise.ts';
import { addDeadLetters } from './dead-letters.ts';
import { addFeeds } from './feeds.ts';
import { addRebuild } from './rebuild.ts';
import { addUsage } from './usage.ts';

export const ADMIN_COMMANDS = [addAccounts, addUsage, addFeeds, addCompromise, addDeadLetters, addRebuild];

export { createAccount, createKey } from './accounts.ts';
export type { BusClient } from './connect.ts';
export { describeJob, failuresOf, progressBar, runJob } from './jobs.ts';
export { createLoginLink } from './sign-in.ts';
