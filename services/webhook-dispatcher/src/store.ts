import { eventStore, type Database } from '@assay/event-store';
import { DELIVERY_EVENTS } from './deliveries/events.ts';
import { HEAD_EVENTS, headsProjection } from './deliveries/heads.ts';
import { deliveriesProjection } from './deliveries/projection.ts';
import { CONFIRMATION_EVENTS, FAN_OUT_EVENTS } from './fan-out/events.ts';
import { confirmedProjection, fanOutsProjection } from './fan-out/projection.ts';
import { SUBSCRIPTION_EVENTS } from './subscriptions/events.ts';
import { subscriptionsProjection } from './subscriptions/projection.ts';

export const openStore = (db: Database) =>
  eventStore(db, {
    events: { ...SUBSCRIPTION_EVENTS, ...CONFIRMATION_EVENTS, ...FAN_OUT_EVENTS, ...HEAD_EVENTS, ...DELIVERY_EVENTS },
    projections: [
      subscriptionsProjection,
      confirmedProjection,
      fanOutsProjection,
      headsProjection,
      deliveriesProjection,
    ],
  });

export type Store = ReturnType<typeof openStore>;
