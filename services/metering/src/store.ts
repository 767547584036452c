import { eventStore, type Database } from '@assay/event-store';
import { ACCOUNT_EVENTS, ACCOUNT_UPCASTS, announcementOf } from './accounts/events.ts';
import {
  accountsProjection,
  identitiesProjection,
  keyLimitsProjection,
  keysProjection,
} from './accounts/projections.ts';
import { metersProjection, usageDaysProjection } from './usage/projections.ts';

export const openStore = (db: Database, now: () => number) =>
  eventStore(db, {
    events: ACCOUNT_EVENTS,
    upcasts: ACCOUNT_UPCASTS,
    projections: [
      accountsProjection,
      keysProjection,
      keyLimitsProjection,
      identitiesProjection,
      usageDaysProjection,
      metersProjection(now),
    ],
    announce: announcementOf,
  });

export type Store = ReturnType<typeof openStore>;
