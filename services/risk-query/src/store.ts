import { eventStore, type Database } from '@assay/event-store';
import { INCIDENT_EVENTS } from './incidents/events.ts';
import { claimsProjection } from './incidents/projection.ts';

export const openStore = (db: Database) => eventStore(db, { events: INCIDENT_EVENTS, projections: [claimsProjection] });

export type Store = ReturnType<typeof openStore>;
