import { Attempt } from '@assay/api';
import type { EventOf } from '@assay/event-store';
import { z } from 'zod';

const NO_FIELDS: z.ZodType<object> = z.object({});

/** The most versions that an event has in each lane. Earlier lanes are sent first, so a large event holds up no small one. */
export const LANES = [8, 128, Infinity];

/** A delivery's id is the name of its stream. */
export const DELIVERY_EVENTS = {
  DeliveryQueued: z.object({
    subscription_id: z.string(),
    /** Exactly the bytes that every attempt sends, once its head is joined to it. */
    body: z.string(),
    head_id: z.string().optional(),
    lane: z.int().optional(),
    /** These three order the deliveries of a subscription that takes retractions, and those about one project. */
    package: z.string().optional(),
    retraction: z.boolean().optional(),
    reported_us: z.number().optional(),
    traceparent: z.string().optional(),
  }),
  DeliveryAttempted: z.object({ attempt: Attempt, retry_at: z.string() }),
  DeliveryRequeued: NO_FIELDS,
  // Code of format version 1 takes any other type that starts with "Delivery" for an attempt, and fails on it.
  PendingDeliveryCancelled: NO_FIELDS,
};
export type DeliveryEvent = EventOf<typeof DELIVERY_EVENTS>;
