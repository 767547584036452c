import type { z } from 'zod';
import type { Needs } from './scopes.ts';

/** Who may call it: anyone, a valid key with a scope that it needs, or such a key whose tier has webhooks. */
type Access = { access: 'public'; needs?: undefined } | { access: 'key' | 'webhook_tier'; needs: Needs };

export type Endpoint = Access & {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** With its parameters in braces. */
  path: string;
  billed?: true;
  params?: z.ZodObject;
  query?: z.ZodObject;
  /** A JSON body, and the status for one that breaks the schema. */
  body?: { schema: z.ZodType; invalid: 400 | 422 };
  /** A body that is passed on as bytes. The schema only documents it. */
  upload?: { schema: z.ZodType; types: readonly [preferred: string, ...others: string[]] };
  ok: { status: number; schema?: z.ZodType };
  /** Statuses besides those that follow from `access`, `needs` and `billed`, each with its meaning. */
  errors?: Record<number, string>;
  tag: string;
  summary: string;
  description: string;
};
