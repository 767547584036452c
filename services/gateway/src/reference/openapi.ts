import {
  CLEARED_EVENT,
  ENDPOINTS,
  ErrorBody,
  EXPOSED_EVENT,
  ProjectPayload,
  RetiredKey,
  RETRACTION_EVENT,
  WEBHOOK_EVENT,
  WebhookPayload,
  type Endpoint,
} from '@assay/api';
import type { z } from 'zod';
import { componentSchemas, jsonSchemaOf, type JsonSchema } from './schemas.ts';

function accessErrors({ access, needs }: Endpoint): Record<number, string> {
  if (access === 'public') return {};
  const scope = needs.map((name) => `\`${name}\``).join(' or ');
  const tier = access === 'webhook_tier' ? ", or the account's tier has no webhooks" : '';
  return {
    401: 'The key is missing, invalid, revoked or expired.',
    403: `The key lacks the scope ${scope}${tier}.`,
    410: 'The key has been retired.',
  };
}

const BILLED = { 429: 'The monthly quota or the per-minute limit is reached. Nothing was billed.' };
const WITH_BODY = { 408: 'The body came too slowly. Nothing was billed.' };
const ANY = {
  500: 'An internal error. It is safe to retry.',
  503: 'A dependency is down, the service is overloaded, or its first import is not finished.',
};

const count = (description: string) => ({ description, schema: { type: 'integer' } });
const RETRY = { 'Retry-After': count('Seconds to wait.') };
const QUOTA = {
  'X-RateLimit-Limit': count('The monthly quota. Absent without one.'),
  'X-RateLimit-Remaining': count('Calls left of it.'),
  'X-RateLimit-Reset': count('When it resets, in seconds since 1970.'),
};

const content = (schema: z.ZodType, types: readonly string[] = ['application/json']) =>
  Object.fromEntries(types.map((type) => [type, { schema: jsonSchemaOf(schema) }]));

export interface Described {
  operationId: string;
  tags: string[];
  summary: string;
  description: string;
  security?: never[];
  parameters: { name: string; in: string; required: boolean; description?: string; schema: JsonSchema }[];
  requestBody?: { required: boolean; content: ReturnType<typeof content> };
  responses: Record<string, { description: string; headers?: object; content?: ReturnType<typeof content> }>;
}

function describe(id: string, endpoint: Endpoint): Described {
  const { path, access, billed, query, body, upload, ok, tag, summary, description } = endpoint;
  const requestSchema = (body ?? upload)?.schema;
  const { properties = {}, required = [] } = query ? jsonSchemaOf(query) : {};
  const errors = {
    ...accessErrors(endpoint),
    ...(billed && BILLED),
    ...(requestSchema && WITH_BODY),
    ...ANY,
    ...endpoint.errors,
  };
  const failure = ([status, text]: [string, string]): [string, Described['responses'][string]] => [
    status,
    {
      description: text,
      headers: status === '429' || status === '503' ? RETRY : undefined,
      content: status === '304' ? undefined : content(status === '410' ? RetiredKey : ErrorBody),
    },
  ];
  return {
    operationId: id,
    tags: [tag],
    summary,
    description,
    security: access === 'public' ? [] : undefined,
    parameters: [
      ...[...path.matchAll(/{(\w+)}/g)].map(([, name = '']) => ({
        name,
        in: 'path',
        required: true,
        schema: { type: 'string' as const },
      })),
      ...Object.entries(properties as Record<string, JsonSchema>).map(([name, { description: text, ...schema }]) => ({
        name,
        in: 'query',
        required: required.includes(name),
        description: text,
        schema,
      })),
    ],
    requestBody: requestSchema && { required: true, content: content(requestSchema, upload?.types) },
    responses: {
      [ok.status]: {
        description: 'Success.',
        headers: access === 'public' ? undefined : QUOTA,
        content: ok.schema && content(ok.schema),
      },
      ...Object.fromEntries(Object.entries(errors).map(failure)),
    },
  };
}

const DELIVERY: Described = {
  operationId: 'receiveCompromise',
  tags: ['Webhooks'],
  summary: 'What your endpoint receives',
  description:
    'Sent when a package version is first confirmed to be compromised. Verify the signature before you act on it.',
  security: [],
  parameters: Object.entries({
    'X-Service-Signature': '`sha256=` and the hex HMAC-SHA256 of the raw body, keyed with the secret.',
    'X-Service-Delivery': "The delivery's id, the same on every attempt.",
    'webhook-id': 'The same id, for Standard Webhooks.',
    'webhook-timestamp': "This attempt's time, in seconds since 1970.",
    'webhook-signature': '`v1,` and the base64 HMAC-SHA256 of the id, the timestamp and the body, joined by dots.',
  }).map(([name, description]) => ({ name, in: 'header', required: true, description, schema: { type: 'string' } })),
  requestBody: { required: true, content: content(WebhookPayload) },
  responses: {
    '2XX': {
      description: 'Delivered. Anything else, or no answer in 10 seconds, is tried again: five attempts in all.',
    },
  },
};

const RETRACTION: Described = {
  ...DELIVERY,
  operationId: 'receiveRetraction',
  summary: 'What your endpoint receives when a report is withdrawn',
  description:
    'Sent, to subscriptions that ask for it, when the last source that called a version compromised retracts it. They hear again if it is confirmed again.',
};

const EXPOSED: Described = {
  ...DELIVERY,
  operationId: 'receiveProjectExposed',
  summary: 'What your endpoint receives when findings begin to block a project',
  description:
    "Sent, to the owning account's subscriptions that ask for it, for any change but a project's first upload.",
  requestBody: { required: true, content: content(ProjectPayload) },
};

const CLEARED: Described = {
  ...EXPOSED,
  operationId: 'receiveProjectCleared',
  summary: 'What your endpoint receives when findings cease to block a project',
  description: 'Sent in the same way. `verdict` says whether others still block it.',
};

export function openApiDocument() {
  const paths: Record<string, Record<string, Described>> = {};
  for (const [id, endpoint] of Object.entries<Endpoint>(ENDPOINTS))
    (paths[endpoint.path] ??= {})[endpoint.method.toLowerCase()] = describe(id, endpoint);
  return {
    openapi: '3.1.0',
    info: {
      title: 'Assay API',
      version: '1',
      description:
        'Is this version safe? Send your key as `Authorization: Bearer <API_KEY>`. A key with scopes may call only their routes, and one without may call all. ' +
        'Responses may gain fields, so ignore those that you do not know. ' +
        'The CI gate and a typed client are an npm package at `/assay-gate.tgz`, which needs no key. ' +
        'This product uses data from the NVD API but is not endorsed or certified by the NVD.',
      license: { name: 'Apache-2.0', identifier: 'Apache-2.0' },
    },
    servers: [{ url: '/' }],
    security: [{ apiKey: [] }],
    paths,
    webhooks: {
      [WEBHOOK_EVENT]: { post: DELIVERY },
      [RETRACTION_EVENT]: { post: RETRACTION },
      [EXPOSED_EVENT]: { post: EXPOSED },
      [CLEARED_EVENT]: { post: CLEARED },
    },
    components: { securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } }, schemas: componentSchemas() },
  };
}

export type OpenApiDocument = ReturnType<typeof openApiDocument>;
