import * as contracts from '@assay/contracts';
import { z } from 'zod';

const {
  CheckResult,
  CveDetail,
  SupplyChain,
  Typosquat,
  BatchRequest,
  BatchResponse,
  SbomResponse,
  SbomSummary,
  SbomRow,
} = contracts;
const { CveRecord, Catalog, Coverage, FeedHealth, Usage } = contracts;
const { SubscriptionRequest, Subscription, WebhookDelivery, DeliveryPage, WebhookPayload } = contracts;

/** The schemas that have a name in the OpenAPI document, in the order in which the reference shows them. */
const SCHEMAS = {
  ...{ CheckResult, CveDetail, SupplyChain, Typosquat, BatchRequest, BatchResponse },
  Sbom: z.looseObject({}).describe('A CycloneDX 1.3 to 1.7 or an SPDX 2.2 or 2.3 document.'),
  ...{ SbomResponse, SbomSummary, SbomRow, CveRecord, Catalog, Coverage, FeedHealth, Usage },
  ...{
    SubscriptionRequest,
    Subscription,
    Subscriptions: z.array(Subscription),
    WebhookDelivery,
    DeliveryPage,
    WebhookPayload,
  },
  Error: z.object({ detail: z.string().describe('What is wrong and what to do.') }),
  RetiredKey: z.object({ detail: z.object({ error: z.literal('demo_key_retired'), message: z.string() }) }),
};
export type SchemaName = keyof typeof SCHEMAS;
export type JsonSchema = z.core.JSONSchema.JSONSchema;

export const pathOf = (name: string) => `#/components/schemas/${name}`;

/** As input schemas, which allow further fields: clients must tolerate those. */
const OPTIONS: z.core.ToJSONSchemaParams = {
  io: 'input',
  override({ jsonSchema }) {
    if (jsonSchema.format) delete jsonSchema.pattern;
    if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  },
};

export const inlineSchema = (schema: z.ZodType): JsonSchema => z.toJSONSchema(schema, OPTIONS);

export function componentSchemas(): Record<string, JsonSchema> {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(SCHEMAS)) registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, { ...OPTIONS, uri: pathOf });
  return Object.fromEntries(Object.entries(schemas).map(([name, { $id, $schema, ...schema }]) => [name, schema]));
}
