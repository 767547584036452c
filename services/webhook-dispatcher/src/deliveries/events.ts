import { Attempt } from '@assay/api';
import type { EventOf } from '@assay/event-store';
import { z } from 'zod';

const NO_FIELDS: z.ZodType<object> = z.object({});

/** A delivery's id is the name of its stream. */
export const DELIVERY_EVENTS = {
  DeliveryQueued: z.object({
    subscription_id: z.string(),
    /** Exactly the bytes that every attempt sends. */
    body: z.string(),
    traceparent: z.string().optional(),
  }),
  DeliveryAttempted: z.object({ attempt: Attempt, retry_at: z.string() }),
  DeliveryRequeued: NO_FIELDS,
  // Code of format version 1 takes any other type that starts with "Delivery" for an attempt, and fails on it.
  PendingDeliveryCancelled: NO_FIELDS,
};
export type DeliveryEvent = EventOf<typeof DELIVERY_EVENTS>;
