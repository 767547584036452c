import type { EventOf } from '@assay/event-store';
import { z } from 'zod';

/** All confirmations are in this one stream, so two replicas cannot both be the first to confirm a version. */
export const CONFIRMATIONS_STREAM = 'confirmations';

export const CONFIRMATION_EVENTS = {
  /** Each key is a JSON array of ecosystem, package and version. */
  VersionsConfirmed: z.object({ keys: z.array(z.string()) }),
};
export type ConfirmationEvent = EventOf<typeof CONFIRMATION_EVENTS>;
