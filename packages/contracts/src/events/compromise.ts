import { EcosystemId, isBaseEcosystem, Name } from '@assay/api';
import { z } from 'zod';
import { RecordMark } from './advisories.ts';
import { SCHEMA_VERSION } from './envelope.ts';

export const COMPROMISE_CONFIRMED = 'compromise.confirmed';
export const COMPROMISE_RETRACTED = 'compromise.retracted';
export const EVERY_VERSION = '*';
export const MAX_DESCRIPTION_LENGTH = 20_000;

type Kind = typeof COMPROMISE_CONFIRMED | typeof COMPROMISE_RETRACTED;

/** Listeners on the two plain subjects may know only npm and PyPI, so Assay publishes about other registries here. */
const OTHER_REGISTRIES = {
  [COMPROMISE_CONFIRMED]: 'compromise.registries.confirmed',
  [COMPROMISE_RETRACTED]: 'compromise.registries.retracted',
};

export const subjectFor = (kind: Kind, ecosystem: string) =>
  isBaseEcosystem(ecosystem) ? kind : OTHER_REGISTRIES[kind];

/** What an event on this subject means. Undefined for any other subject. */
export const kindOf = (subject: string) =>
  ([COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED] as const).find(
    (kind) => subject === kind || subject === OTHER_REGISTRIES[kind],
  );

const Time = z.iso.datetime({ offset: true, error: 'must be an ISO 8601 date-time with a time zone' });
const OsvEvent = z.object({
  introduced: Name.optional(),
  fixed: Name.optional(),
  last_affected: Name.optional(),
  limit: Name.optional(),
});
const hasBound = (event: z.infer<typeof OsvEvent>) => Object.values(event).length > 0;

const COMPARATORS = /^\s*(?:(?:>=?|<=?)\s*v?\d[\w.!+-]*(?:\s*,\s*|\s+|$)){1,2}$/;

export const EventRange = z.union(
  [
    z.object({ type: z.enum(['SEMVER', 'ECOSYSTEM']).optional(), events: z.array(OsvEvent.refine(hasBound)).min(1) }),
    OsvEvent.refine(hasBound),
    Name.regex(COMPARATORS, 'must be one or two comparators, such as ">=1.2.0 <1.2.5"'),
  ],
  { error: 'must be an OSV range, {"introduced", "fixed"}, or text such as ">=1.2.0 <1.2.5"' },
);
export type EventRange = z.infer<typeof EventRange>;

/** The clean form, in which events are stored. `readCompromise` makes it from what pipelines really send. */
export const CompromiseEvent = z
  .object({
    type: z.string().nullish().describe('Informative. The subject decides what the event means.'),
    schema_version: z.literal(SCHEMA_VERSION, `must be ${SCHEMA_VERSION}`).nullish(),
    id: Name.nullish().describe('A repeat of an id, claim and versions is ignored, unless it was retracted since.'),
    time: Time.nullish().describe('When the event happened. Defaults to when the broker stored it.'),
    ecosystem: z.preprocess((value) => (typeof value === 'string' ? value.toLowerCase() : value), EcosystemId),
    package: Name,
    versions: z.array(Name).max(100_000).default([]).describe('["*"] means every version. May be empty beside ranges.'),
    source: Name.describe('Who says so, such as the name of the pipeline.'),
    ranges: z.array(EventRange).max(1000).nullish(),
    malware_type: Name.nullish(),
    description: z.string().max(MAX_DESCRIPTION_LENGTH).nullish(),
    advisory_url: z
      .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
      .max(2048)
      .nullish(),
    osv_id: Name.nullish().describe('With one, a confirmation replaces the claim. Without, it adds to it.'),
    additive: z.boolean().nullish().describe('True: add to the claim, also with an osv_id.'),
    compromised_at: Time.nullish(),
    removed_at: Time.nullish(),
    source_published_at: Time.nullish(),
    observed_at: Time.nullish(),
    provenance: z.boolean().nullish().describe('Whether the registry attests the build.'),
    backfill: z.boolean().nullish().describe('True: record it and send no webhook.'),
    feed_record: RecordMark.optional().describe("Set by Assay's own ingest service. Leave it out."),
  })
  .refine((event) => event.versions.length > 0 || Boolean(event.ranges?.length), {
    path: ['versions'],
    error: 'must list a version, or "*" for every version, unless ranges is given',
  });
export type CompromiseEvent = z.infer<typeof CompromiseEvent>;
