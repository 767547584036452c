import { WebhookPayload } from '@assay/api';
import { z } from 'zod';
import { Envelope } from './envelope.ts';

/** What subscribers are told of a compromise event, apart from its versions. */
export const Report = WebhookPayload.omit({ version: true });
export type Report = z.infer<typeof Report>;

/** A report about some versions, each of which gets a webhook. */
export const Notice = z.object({
  report: Report,
  versions: z.array(z.string()),
  /** The broker's id of the compromise event that caused it. */
  cause: z.string(),
  /** When the broker stored that event, in microseconds. */
  reported_us: z.number(),
});
export type Notice = z.infer<typeof Notice>;

/** Versions that no source claims any more, or that are claimed again after that. Only risk-query has all claims. */
export const INCIDENT_REVERSED = 'incidents.reversed';
export const IncidentReversed = Envelope.extend(Notice.shape);
export type IncidentReversed = z.infer<typeof IncidentReversed>;
