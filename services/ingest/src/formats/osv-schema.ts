import type { EcosystemId } from '@assay/api';
import type { Span } from '@assay/contracts';
import { z } from 'zod';
import { Time } from './record.ts';

const list = <Item>(item: z.ZodType<Item>) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const Severity = list(z.object({ type: z.string(), score: z.string() }));
/** Databases put what they like in `database_specific`, so an unexpected shape there is no fault. */
const optional = <Value>(schema: z.ZodType<Value>) => schema.optional().catch(undefined);

/** An entry that is only about a Git repository may have `{}` as its package. */
const unlessEmpty = (value: unknown) =>
  value === null || (typeof value === 'object' && Object.keys(value).length === 0) ? undefined : value;

const Affected = z.object({
  package: z.preprocess(unlessEmpty, z.object({ ecosystem: z.string(), name: z.string().min(1) }).optional()),
  severity: Severity,
  versions: list(z.string()),
  ranges: list(
    z.object({
      type: z.string(),
      events: z.array(
        z.object({
          introduced: z.string().optional(),
          fixed: z.string().optional(),
          last_affected: z.string().optional(),
          limit: optional(z.string()),
        }),
      ),
    }),
  ),
  ecosystem_specific: optional(z.object({ urgency: optional(z.string()), ubuntu_priority: optional(z.string()) })),
  database_specific: optional(
    z.object({
      cwes: optional(z.array(z.object({ cweId: z.string() }))),
      informational: optional(z.string()),
      cves_map: optional(z.object({ cves: z.array(z.object({ id: z.string() })) })),
    }),
  ),
});
export type OsvAffected = z.infer<typeof Affected>;

export const OsvRecord = z.object({
  id: z.string().regex(/^[\w.:-]{1,128}$/, 'must be an OSV id'),
  modified: Time,
  published: Time.nullish(),
  withdrawn: z.string().nullish(),
  aliases: list(z.string()),
  upstream: optional(z.array(z.string())),
  related: optional(z.array(z.string())),
  summary: z.string().nullish(),
  details: z.string().nullish(),
  severity: Severity,
  affected: list(Affected),
  references: z.unknown().optional(),
  database_specific: optional(
    z.object({
      severity: optional(z.string()),
      cwe_ids: optional(z.array(z.string())),
      'malicious-packages-origins': optional(z.array(z.object({ import_time: Time }))),
      leitwacht: optional(z.object({ category: optional(z.string()), first_seen_at: optional(Time) })),
    }),
  ),
});
export type OsvRecord = z.infer<typeof OsvRecord>;

/** One `affected` entry of a registry that Assay covers, or of Bitnami. */
export interface Covered {
  ecosystem: EcosystemId | 'bitnami';
  name: string;
  ranges: Span[];
  versions: string[];
}
