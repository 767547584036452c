import { z } from 'zod';
import { Envelope } from './envelope.ts';

export const CALLS_RECORDED = 'calls.recorded';

/** Requests that were about to be answered. Each is one numbered slot of a reservation. */
export const CallsRecorded = Envelope.extend({
  reservations: z.array(
    z.object({
      id: z.string(),
      account_id: z.string(),
      key_id: z.string(),
      slots: z.array(z.int().nonnegative()),
      calls: z.int(),
    }),
  ),
});
export type CallsRecorded = z.infer<typeof CallsRecorded>;
