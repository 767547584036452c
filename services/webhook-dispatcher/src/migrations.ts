import { CHECKPOINTS, EVENT_LOG, type Migration } from '@assay/event-store';

export const MIGRATIONS: Migration[] = [
  EVENT_LOG,
  CHECKPOINTS,
  // A hold is what metering last said, and no history. It is stored so that it outlasts a restart while metering is down.
  { name: 'holds', sql: 'CREATE TABLE holds (account_id text PRIMARY KEY)' },
];
