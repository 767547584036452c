import { z } from 'zod';
import { RegistryQuery } from './catalog.ts';
import { Name, Timestamp } from './names.ts';
import { readTime } from './time.ts';
import { WebhookPayload } from './webhooks.ts';

export const INCIDENTS_PER_PAGE = 100;

/** One source's confirmation or retraction. Whether a version is compromised now is for a check to say. */
export const Incident = z.object({
  id: z.string(),
  ...WebhookPayload.omit({ version: true }).shape,
  source: z.string().describe('Who confirmed or retracted it.'),
  versions: z.array(z.string()).describe('"*" means every version.'),
  ranges: z.array(z.string()).describe('Each such as ">=1.2.0 <1.2.5".'),
  backfill: z.boolean().describe('It was recorded with no webhook.'),
  compromised_at: Timestamp.nullable(),
  recorded_at: Timestamp.describe('When Assay stored it. `since` goes by this.'),
});
export type Incident = z.infer<typeof Incident>;

function readSince(given: string): string | undefined {
  // A `+` that is not encoded arrives as a space.
  const text = given.replace(/(T[\d:.]+) (?=\d\d:?\d\d$)/, '$1+');
  // The start of Unix time is how programs ask for everything.
  const ms = readTime(text)?.ms ?? (/^(0|19[0-8]\d-.*)$/.test(text) ? 0 : undefined);
  return ms === undefined ? undefined : new Date(ms).toISOString();
}

export const IncidentQuery = z.object({
  ...RegistryQuery.shape,
  package: Name.optional(),
  since: Name.transform(readSince)
    .pipe(z.string('must be a time with one reading, such as 2025-09-08T13:00:00Z'))
    .optional()
    .describe('Only entries recorded at or after this time, such as 2025-09-08T13:00:00Z.'),
  cursor: z
    .string()
    .regex(/^\d{1,13}-\d{1,15}$/, "must be an earlier page's next_cursor")
    .optional(),
});
export type IncidentQuery = z.infer<typeof IncidentQuery>;

export const IncidentPage = z.object({
  incidents: z.array(Incident).describe('Newest first.'),
  next_cursor: z.string().nullable(),
});
export type IncidentPage = z.infer<typeof IncidentPage>;
