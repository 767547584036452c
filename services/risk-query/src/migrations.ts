import { CHECKPOINTS, EVENT_LOG, type Migration } from '@assay/event-store';
import { ADVISORY_MIGRATIONS } from './advisories/tables.ts';
import { DEAD_LETTERS } from './dead-letters/table.ts';
import { EVENTS_BY_TIME } from './incidents/list.ts';
import { CLEARED_VERSIONS } from './incidents/reversals.ts';
import { REMEMBERED_CHECKS } from './warm-up/remembered.ts';

export const MIGRATIONS: Migration[] = [
  EVENT_LOG,
  {
    name: 'changes',
    sql: `
      -- Replicas follow these two tables to learn what to drop from memory. Null subjects means everything.
      CREATE TABLE generation (generation bigint NOT NULL);
      INSERT INTO generation VALUES (0);
      CREATE TABLE changes (generation bigint PRIMARY KEY, subjects text[], at timestamptz NOT NULL DEFAULT now());`,
  },
  ...ADVISORY_MIGRATIONS,
  CHECKPOINTS,
  DEAD_LETTERS,
  EVENTS_BY_TIME,
  CLEARED_VERSIONS,
  REMEMBERED_CHECKS,
];
