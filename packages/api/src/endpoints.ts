// The gateway's routes and their validation, the OpenAPI document and the client all come from this table.
import { z } from 'zod';
import { ADVISORY_ID, AdvisoryRecord } from './advisory.ts';
import { Catalog, Coverage, CveRecord, RegistryQuery } from './catalog.ts';
import { BatchRequest, BatchResponse, CheckResult } from './check.ts';
import type { Endpoint } from './endpoint.ts';
import { IncidentPage, IncidentQuery } from './incidents.ts';
import { CVE_ID } from './names.ts';
import { PROJECT_ENDPOINTS } from './project-endpoints.ts';
import { SBOM_UPLOAD, SbomResponse } from './sbom.ts';
import { requireOneSubject, SUBJECT_FIELDS } from './subject.ts';
import { Usage } from './usage.ts';
import {
  AnyTierQuery,
  DeliveryPage,
  DeliveryQuery,
  Subscription,
  SubscriptionRequest,
  Subscriptions,
  WebhookDelivery,
} from './webhooks.ts';

export const NO_SUCH_WEBHOOK = 'This account has no such subscription or delivery.';

/** The contract gives these parameters their own status. Any other bad parameter gets 422. */
export const PARAMETER_ERRORS: Record<string, [status: number, detail: string]> = {
  include: [400, 'include can only be "cves".'],
  cve_id: [400, 'That is not a CVE id. They look like CVE-2021-44228.'],
  advisory_id: [400, 'That is not an advisory id. They look like CVE-2021-44228 or GHSA-jfh8-c2jp-5v3q.'],
  id: [404, NO_SUCH_WEBHOOK],
  delivery_id: [404, NO_SUCH_WEBHOOK],
};

const include = z.literal('cves').optional().describe('Adds a record per finding, in `cves` and `advisories`.');
const coverage = z
  .literal('all', 'can only be "all"')
  .optional()
  .describe('Takes in every registry and distribution, and not only npm and PyPI.');
const id = z.string().toLowerCase().pipe(z.uuid());

const BAD_INCLUDE = '`include` is not "cves"';
const BAD_BODY = { 413: 'The body is over 1 MiB.', 415: 'The body is not JSON.' };
const NOT_OWNED = { 404: NO_SUCH_WEBHOOK };

/** By OpenAPI operation id. */
export const ENDPOINTS = {
  check: {
    method: 'GET',
    path: '/v1/check',
    access: 'key',
    needs: ['check'],
    billed: true,
    query: z.object(SUBJECT_FIELDS).partial().extend({ include }).superRefine(requireOneSubject),
    ok: { status: 200, schema: CheckResult },
    errors: { 400: `${BAD_INCLUDE}.`, 422: 'A parameter is missing, empty, repeated or malformed.' },
    tag: 'Checks',
    summary: 'Check one version',
    description:
      'Billed as one call. A product outside coverage gets 200 with `supported: false`, which means unknown and not safe.',
  },
  checkBatch: {
    method: 'POST',
    path: '/v1/check/batch',
    access: 'key',
    needs: ['check'],
    billed: true,
    query: z.object({ include }),
    body: { schema: BatchRequest, invalid: 422 },
    ok: { status: 200, schema: BatchResponse },
    errors: {
      400: `${BAD_INCLUDE}, or the body is malformed.`,
      ...BAD_BODY,
      422: 'The body breaks a rule. The message names the item.',
    },
    tag: 'Checks',
    summary: 'Check up to 100 versions',
    description:
      'Billed as one call per item. Results are in the order of the items. A batch that would pass the quota is refused whole.',
  },
  checkSbom: {
    method: 'POST',
    path: '/v1/sbom',
    access: 'key',
    needs: ['check'],
    billed: true,
    query: z.object({ include, coverage }),
    upload: SBOM_UPLOAD,
    ok: { status: 200, schema: SbomResponse },
    errors: {
      400: `${BAD_INCLUDE}, or the body is not a supported SBOM.`,
      413: 'Over 4 MiB or 2,000 components, or nested too deeply.',
      415: BAD_BODY[415],
      422: 'A parameter is repeated.',
    },
    tag: 'Checks',
    summary: 'Check a bill of materials',
    description: 'Billed as one call per row, those outside coverage included. The body may be gzipped.',
  },
  getCve: {
    method: 'GET',
    path: '/v1/cve/{cve_id}',
    access: 'key',
    needs: ['check'],
    params: z.object({ cve_id: z.string().toUpperCase().regex(CVE_ID) }),
    ok: { status: 200, schema: CveRecord },
    errors: { 400: 'That is not a CVE id.', 404: 'The CVE is not in the database, or has been rejected.' },
    tag: 'Data',
    summary: 'Look up a CVE',
    description: 'The id may be in any letter case.',
  },
  getAdvisory: {
    method: 'GET',
    path: '/v1/advisories/{advisory_id}',
    access: 'key',
    needs: ['check'],
    params: z.object({ advisory_id: z.string().trim().regex(ADVISORY_ID) }),
    ok: { status: 200, schema: AdvisoryRecord },
    errors: { 400: 'That is not an advisory id.', 404: 'No live record has this id.' },
    tag: 'Data',
    summary: 'Look up an advisory',
    description: 'By any of its ids (CVE, GHSA, PYSEC, MAL and others), in any letter case. It is not billed.',
  },
  listIncidents: {
    method: 'GET',
    path: '/v1/incidents',
    access: 'key',
    // Subscribers catch up here.
    needs: ['check', 'webhooks'],
    query: IncidentQuery,
    ok: { status: 200, schema: IncidentPage },
    errors: { 422: 'A parameter is empty, repeated or malformed.' },
    tag: 'Data',
    summary: 'List confirmations and retractions',
    description:
      'Newest first, 100 to a page. Pass `next_cursor` as `cursor`, with the same filters, for the next page. It is not billed.',
  },
  listProducts: {
    method: 'GET',
    path: '/v1/products',
    access: 'key',
    needs: ['check'],
    query: RegistryQuery.pick({ coverage: true }),
    ok: { status: 200, schema: Catalog },
    errors: { 304: 'The catalogue has not changed.', 422: '`coverage` is not "all".' },
    tag: 'Data',
    summary: 'List what is covered',
    description: 'The catalogue is large. Accept gzip, and send its `ETag` back in `If-None-Match`.',
  },
  getCoverage: {
    method: 'GET',
    path: '/v1/coverage',
    access: 'public',
    ok: { status: 200, schema: Coverage },
    tag: 'Data',
    summary: 'Totals and feed freshness',
    description: 'It needs no key.',
  },
  ...PROJECT_ENDPOINTS,
  getUsage: {
    method: 'GET',
    path: '/v1/usage',
    access: 'key',
    needs: ['check'],
    ok: { status: 200, schema: Usage },
    tag: 'Account',
    summary: "This period's usage",
    description: 'It includes every call that has been answered.',
  },
  listWebhooks: {
    method: 'GET',
    path: '/v1/webhooks',
    access: 'webhook_tier',
    needs: ['webhooks'],
    query: AnyTierQuery,
    ok: { status: 200, schema: Subscriptions },
    errors: { 422: 'A parameter is malformed.' },
    tag: 'Webhooks',
    summary: 'List subscriptions',
    description: 'Deleted subscriptions are left out.',
  },
  createWebhook: {
    method: 'POST',
    path: '/v1/webhooks',
    access: 'webhook_tier',
    needs: ['webhooks'],
    body: { schema: SubscriptionRequest, invalid: 400 },
    ok: { status: 201, schema: Subscription },
    errors: { 400: 'The body breaks a rule, or the account has five already.', ...BAD_BODY },
    tag: 'Webhooks',
    summary: 'Subscribe',
    description:
      'An account can have five subscriptions. One to the events of projects needs the scope `projects` too.',
  },
  deleteWebhook: {
    method: 'DELETE',
    path: '/v1/webhooks/{id}',
    // On any tier, so that an account that has changed tier can still stop its deliveries.
    access: 'key',
    needs: ['webhooks'],
    params: z.object({ id }),
    ok: { status: 204 },
    errors: NOT_OWNED,
    tag: 'Webhooks',
    summary: 'Unsubscribe',
    description: 'Pending deliveries are cancelled.',
  },
  testWebhook: {
    method: 'POST',
    path: '/v1/webhooks/{id}/test',
    access: 'webhook_tier',
    needs: ['webhooks'],
    params: z.object({ id }),
    ok: { status: 202, schema: WebhookDelivery },
    errors: NOT_OWNED,
    tag: 'Webhooks',
    summary: 'Send a test delivery',
    description: 'It is signed like any other, and its `source` is `test`.',
  },
  listDeliveries: {
    method: 'GET',
    path: '/v1/webhooks/{id}/deliveries',
    access: 'webhook_tier',
    needs: ['webhooks'],
    params: z.object({ id }),
    query: DeliveryQuery,
    ok: { status: 200, schema: DeliveryPage },
    errors: { ...NOT_OWNED, 422: 'A parameter is malformed.' },
    tag: 'Webhooks',
    summary: 'List deliveries',
    description: 'Pass `next_cursor` as `cursor` for the next page.',
  },
  retryDelivery: {
    method: 'POST',
    path: '/v1/webhooks/{id}/deliveries/{delivery_id}/retry',
    access: 'webhook_tier',
    needs: ['webhooks'],
    params: z.object({ id, delivery_id: id }),
    ok: { status: 202, schema: WebhookDelivery },
    errors: { ...NOT_OWNED, 409: 'The delivery has not failed.' },
    tag: 'Webhooks',
    summary: 'Send a failed delivery again',
    description: 'It gets five more attempts, under the same id.',
  },
} as const satisfies Record<string, Endpoint>;

export type Endpoints = typeof ENDPOINTS;
export type EndpointId = keyof Endpoints;

type SchemaOf<Part> = Part extends { schema: infer Schema } ? Schema : Part;

/** The parts of a request that an endpoint takes, as a client writes them (`input`) or once validated (`output`). */
export type RequestOf<Id extends EndpointId, Side extends 'input' | 'output'> = {
  [Part in keyof Endpoints[Id] & ('params' | 'query' | 'body')]: Side extends 'input'
    ? z.input<SchemaOf<Endpoints[Id][Part]>>
    : z.output<SchemaOf<Endpoints[Id][Part]>>;
};

/** The body of an endpoint's successful response. */
export type ResponseOf<Id extends EndpointId> = Endpoints[Id]['ok'] extends { schema: infer Schema }
  ? z.output<Schema>
  : undefined;
