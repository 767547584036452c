import { z } from 'zod';
import { ALL_ECOSYSTEMS } from './ecosystems.ts';
import { EcosystemId, EcosystemName, Timestamp } from './names.ts';
import { pageSize } from './paging.ts';
import { ProjectPayload } from './project-changes.ts';
import { CLEARED_EVENT, EXPOSED_EVENT, RETRACTION_EVENT, WEBHOOK_EVENT } from './webhook-events.ts';

export const MAX_SUBSCRIPTIONS = 5;

const KINDS = `"${WEBHOOK_EVENT}", "${RETRACTION_EVENT}", "${EXPOSED_EVENT}" or "${CLEARED_EVENT}"`;
const EventKind = z.enum([WEBHOOK_EVENT, RETRACTION_EVENT, EXPOSED_EVENT, CLEARED_EVENT], `can only be ${KINDS}`);
const REGISTRIES = `can only be ${EcosystemId.options.map((id) => `"${id}"`).join(', ')} or "${ALL_ECOSYSTEMS}"`;
const characters = (text: string) => [...text].length;

export const SubscriptionRequest = z.object(
  {
    url: z
      .string('must be an HTTPS URL')
      .max(2048, 'must be at most 2048 characters')
      .describe('HTTPS, public, and without credentials.'),
    secret: z
      .string('must be a string of 16 to 64 characters')
      .refine((secret) => characters(secret) >= 16 && characters(secret) <= 64, 'must be 16 to 64 characters')
      .meta({
        minLength: 16,
        maxLength: 64,
        description:
          'Signs the deliveries, and is never returned. Use "whsec_" and 32 random bytes in base64, which the libraries of Standard Webhooks expect.',
      }),
    events: z.array(EventKind, 'must be an array').min(1, `must name ${KINDS}`).default([WEBHOOK_EVENT]),
    ecosystems: z
      .array(z.union([EcosystemName, z.literal(ALL_ECOSYSTEMS)], REGISTRIES), 'must be an array')
      .min(1, `must name a registry, or "${ALL_ECOSYSTEMS}"`)
      .optional()
      .describe('The registries to hear of. Without it, npm and PyPI. "all" includes those that are added later.'),
  },
  'must be an object with url, secret and events',
);
export type SubscriptionRequest = z.infer<typeof SubscriptionRequest>;

export const Subscription = z.object({
  id: z.uuid(),
  url: z.string(),
  events: z.array(EventKind),
  ecosystems: z
    .array(z.enum([...EcosystemId.options, ALL_ECOSYSTEMS]))
    .optional()
    .describe('Left out when none were given, which means npm and PyPI.'),
  created_at: Timestamp,
});
export type Subscription = z.infer<typeof Subscription>;

export const Subscriptions = z.array(Subscription);

export const WebhookPayload = z.object({
  event: z.enum([WEBHOOK_EVENT, RETRACTION_EVENT]),
  package: z.string(),
  version: z.string().describe('A version, "*" for every version, or a range such as ">=1.2.0 <1.2.5".'),
  ecosystem: EcosystemId,
  source: z.string().describe('Who reported it, or "test" for a test delivery.'),
  malware_type: z.string().nullable(),
  description: z.string().nullable(),
  advisory_url: z.string().nullable(),
  osv_id: z.string().nullable(),
});
export type WebhookPayload = z.infer<typeof WebhookPayload>;

export const DeliveryStatus = z.enum(['pending', 'delivered', 'failed', 'cancelled']);

export const Attempt = z.object({
  at: Timestamp,
  status_code: z.int().nullable().describe('Null when no response came.'),
  error: z.string().nullable(),
  duration_ms: z.int(),
});
export type Attempt = z.infer<typeof Attempt>;

export const WebhookDelivery = z.object({
  id: z.uuid().describe('Sent as X-Service-Delivery, the same on every attempt.'),
  subscription_id: z.uuid(),
  status: DeliveryStatus,
  payload: z.union([WebhookPayload, ProjectPayload]),
  attempts: z.array(Attempt),
  created_at: Timestamp,
  next_attempt_at: Timestamp.nullable(),
  hold_reason: z.string().optional().describe('Why a pending delivery is not attempted. Left out unless it is held.'),
});
export type WebhookDelivery = z.infer<typeof WebhookDelivery>;

export const AnyTierQuery = z.object({
  any_tier: z
    .enum(['true', 'false'], 'must be true or false')
    .optional()
    .describe('With "true", an account whose tier has no webhooks gets the list in place of a 403.'),
});

export const DeliveryQuery = AnyTierQuery.extend({
  limit: pageSize(100, 50),
  cursor: z.uuid("must be an earlier page's next_cursor").optional(),
  status: DeliveryStatus.optional(),
});
export type DeliveryQuery = z.infer<typeof DeliveryQuery>;

export const DeliveryPage = z.object({
  deliveries: z.array(WebhookDelivery).describe('Newest first.'),
  next_cursor: z.string().nullable(),
});
export type DeliveryPage = z.infer<typeof DeliveryPage>;
