import { Notice } from '@assay/contracts';
import type { EventOf } from '@assay/event-store';
import { z } from 'zod';

/** All confirmations are in this one stream, so two replicas cannot both be the first to confirm a version. */
export const CONFIRMATIONS_STREAM = 'confirmations';

export const CONFIRMATION_EVENTS = {
  /** Each key is a JSON array of ecosystem, package and version. */
  VersionsConfirmed: z.object({ keys: z.array(z.string()) }),
};
export type ConfirmationEvent = EventOf<typeof CONFIRMATION_EVENTS>;

/** A notice and who gets it. It makes one delivery for each version and subscription. */
export const FanOut = Notice.extend({
  subscriptions: z.array(z.string()),
  head_id: z.string().optional(),
  traceparent: z.string().optional(),
});
export type FanOut = z.infer<typeof FanOut>;

/** A fan-out that is too large for one transaction has a stream of its own. */
export const FAN_OUT_EVENTS = {
  FanOutDeferred: z.object({ fan_out: FanOut }),
  /** This many of its deliveries are queued by now. */
  FanOutAdvanced: z.object({ queued: z.int() }),
};
export type FanOutEvent = EventOf<typeof FAN_OUT_EVENTS>;
