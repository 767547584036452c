import { DeliveryQuery, Ecosystem, Name } from '@assay/contracts';
import { z } from 'zod';
import type { SchemaName } from './schemas.ts';

export interface Operation {
  id: string;
  tag: string;
  summary: string;
  description: string;
  query?: z.ZodObject;
  body?: { schema: SchemaName; types?: string[] };
  /** The status of success, and the schema of its body. */
  ok: [status: number, schema?: SchemaName];
  /** Beside those that any request, or any authenticated or billed one, can get. */
  errors?: Record<number, string>;
  billed?: boolean;
  public?: boolean;
}

const include = z.literal('cves').optional().describe('Adds a record per CVE in `cves`.');
const BAD_INCLUDE = '`include` is not "cves"';
const BAD_BODY = { 413: 'The body is over 1 MiB.', 415: 'The body is not JSON.' };
const TIER = { 403: "The account's tier has no webhooks." };
const OWNED = { 404: 'This account has no such subscription or delivery.' };

/** By method and path. A test holds this to the routes that the gateway serves. */
export const OPERATIONS: Record<string, Operation> = {
  'GET /v1/check': {
    id: 'check',
    tag: 'Checks',
    summary: 'Check one version',
    description:
      'Billed as one call. A product outside coverage gets 200 with `supported: false`, which means unknown and not safe.',
    query: z.object({
      product: Name.describe('A slug such as `nginx`, a CPE `vendor:product`, or a package name.'),
      version: Name.describe('An exact version.'),
      ecosystem: Ecosystem.optional().describe('Looks only in this registry.'),
      include,
    }),
    ok: [200, 'CheckResult'],
    errors: { 400: `${BAD_INCLUDE}.`, 422: 'A parameter is missing, empty, repeated or malformed.' },
    billed: true,
  },
  'POST /v1/check/batch': {
    id: 'checkBatch',
    tag: 'Checks',
    summary: 'Check up to 100 versions',
    description:
      'Billed as one call per item. Results are in the order of the items. A batch that would pass the quota is refused whole.',
    query: z.object({ include }),
    body: { schema: 'BatchRequest' },
    ok: [200, 'BatchResponse'],
    errors: {
      400: `${BAD_INCLUDE}, or the body is malformed.`,
      ...BAD_BODY,
      422: 'The body breaks a rule. The message names the item.',
    },
    billed: true,
  },
  'POST /v1/sbom': {
    id: 'checkSbom',
    tag: 'Checks',
    summary: 'Check a bill of materials',
    description: 'Billed as one call per row, those outside coverage included. The body may be gzipped.',
    query: z.object({ include }),
    body: { schema: 'Sbom', types: ['application/vnd.cyclonedx+json', 'application/spdx+json', 'application/json'] },
    ok: [200, 'SbomResponse'],
    errors: {
      400: `${BAD_INCLUDE}, or the body is not a supported SBOM.`,
      413: 'Over 4 MiB or 2,000 components, or nested too deeply.',
      415: BAD_BODY[415],
      422: 'A parameter is repeated.',
    },
    billed: true,
  },
  'GET /v1/cve/{cve_id}': {
    id: 'getCve',
    tag: 'Data',
    summary: 'Look up a CVE',
    description: 'The id may be in any letter case.',
    ok: [200, 'CveRecord'],
    errors: { 400: 'That is not a CVE id.', 404: 'The CVE is not in the database, or has been rejected.' },
  },
  'GET /v1/products': {
    id: 'listProducts',
    tag: 'Data',
    summary: 'List what is covered',
    description: 'The catalogue is large. Accept gzip, and send its `ETag` back in `If-None-Match`.',
    ok: [200, 'Catalog'],
    errors: { 304: 'The catalogue has not changed.' },
  },
  'GET /v1/coverage': {
    id: 'getCoverage',
    tag: 'Data',
    summary: 'Totals and feed freshness',
    description: 'It needs no key.',
    ok: [200, 'Coverage'],
    public: true,
  },
  'GET /v1/usage': {
    id: 'getUsage',
    tag: 'Account',
    summary: "This period's usage",
    description: 'It includes every call that has been answered.',
    ok: [200, 'Usage'],
  },
  'GET /v1/webhooks': {
    id: 'listWebhooks',
    tag: 'Webhooks',
    summary: 'List subscriptions',
    description: 'Deleted subscriptions are left out.',
    ok: [200, 'Subscriptions'],
    errors: TIER,
  },
  'POST /v1/webhooks': {
    id: 'createWebhook',
    tag: 'Webhooks',
    summary: 'Subscribe',
    description: 'An account can have five subscriptions.',
    body: { schema: 'SubscriptionRequest' },
    ok: [201, 'Subscription'],
    errors: { 400: 'The body breaks a rule, or the account has five already.', ...TIER, ...BAD_BODY },
  },
  'DELETE /v1/webhooks/{id}': {
    id: 'deleteWebhook',
    tag: 'Webhooks',
    summary: 'Unsubscribe',
    description: 'Pending deliveries are cancelled.',
    ok: [204],
    errors: OWNED,
  },
  'POST /v1/webhooks/{id}/test': {
    id: 'testWebhook',
    tag: 'Webhooks',
    summary: 'Send a test delivery',
    description: 'It is signed like any other, and its `source` is `test`.',
    ok: [202, 'WebhookDelivery'],
    errors: { ...TIER, ...OWNED },
  },
  'GET /v1/webhooks/{id}/deliveries': {
    id: 'listDeliveries',
    tag: 'Webhooks',
    summary: 'List deliveries',
    description: 'Pass `next_cursor` as `cursor` for the next page.',
    query: DeliveryQuery,
    ok: [200, 'DeliveryPage'],
    errors: { ...TIER, ...OWNED, 422: 'A parameter is malformed.' },
  },
  'POST /v1/webhooks/{id}/deliveries/{delivery_id}/retry': {
    id: 'retryDelivery',
    tag: 'Webhooks',
    summary: 'Send a failed delivery again',
    description: 'It gets five more attempts, under the same id.',
    ok: [202, 'WebhookDelivery'],
    errors: { ...TIER, ...OWNED, 409: 'The delivery has not failed.' },
  },
};
