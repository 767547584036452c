import { ENDPOINTS, ErrorBody, RetiredKey, type Endpoint, type EndpointId } from '@assay/api';
import { content, type Described } from './described.ts';
import { describeEvents } from './events.ts';
import { curlFor } from './examples/curl.ts';
import { RECORDED } from './examples/recorded.ts';
import { EXAMPLES, type Example } from './examples/requests.ts';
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

function describe(id: EndpointId, endpoint: Endpoint): Described {
  const { path, access, billed, query, body, upload, ok, tag, summary, description } = endpoint;
  const example: Example = EXAMPLES[id];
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
        example: example.params?.[name],
      })),
      ...Object.entries(properties as Record<string, JsonSchema>).map(([name, { description: text, ...schema }]) => ({
        name,
        in: 'query',
        required: required.includes(name),
        description: text,
        schema,
        example: example.query?.[name],
      })),
    ],
    requestBody: requestSchema && { required: true, content: content(requestSchema, example.body, upload?.types) },
    responses: {
      [ok.status]: {
        description: 'Success.',
        headers: access === 'public' ? undefined : QUOTA,
        content: ok.schema && content(ok.schema, RECORDED.answers[id]?.body),
      },
      ...Object.fromEntries(Object.entries(errors).map(failure)),
    },
    'x-codeSamples': [{ lang: 'Shell', label: 'curl', source: curlFor(endpoint, example) }],
  };
}

export const NOTICES =
  'Responses may gain fields, so ignore those that you do not know. ' +
  'The CI gate and a typed client are an npm package at `/assay-gate.tgz`, which needs no key. ' +
  'This product uses data from the NVD API but is not endorsed or certified by the NVD.';

export function openApiDocument() {
  const paths: Record<string, Record<string, Described>> = {};
  for (const [id, endpoint] of Object.entries<Endpoint>(ENDPOINTS))
    (paths[endpoint.path] ??= {})[endpoint.method.toLowerCase()] = describe(id as EndpointId, endpoint);
  return {
    openapi: '3.1.0',
    info: {
      title: 'Assay API',
      version: '1',
      description:
        'Is this version safe? Send your key as `Authorization: Bearer <API_KEY>`. A key with scopes may call only their routes, and one without may call all. ' +
        NOTICES,
      license: { name: 'Apache-2.0', identifier: 'Apache-2.0' },
    },
    servers: [{ url: '/' }],
    security: [{ apiKey: [] }],
    paths,
    webhooks: describeEvents(),
    components: { securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } }, schemas: componentSchemas() },
  };
}

export type OpenApiDocument = ReturnType<typeof openApiDocument>;
