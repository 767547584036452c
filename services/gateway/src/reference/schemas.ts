import * as api from '@assay/api';
import { z } from 'zod';

/** The schemas that have a name in the OpenAPI document, in the order in which the reference shows them. */
const NAMED = z.registry<{ id: string }>();
for (const [id, schema] of Object.entries({
  CheckResult: api.CheckResult,
  CveDetail: api.CveDetail,
  FindingDetail: api.FindingDetail,
  Condition: api.Condition,
  Distribution: api.Distribution,
  SupplyChain: api.SupplyChain,
  Typosquat: api.Typosquat,
  BatchRequest: api.BatchRequest,
  BatchResponse: api.BatchResponse,
  Sbom: api.SbomDocument,
  SbomResponse: api.SbomResponse,
  SbomSummary: api.SbomSummary,
  SbomRow: api.SbomRow,
  CveRecord: api.CveRecord,
  AdvisoryRecord: api.AdvisoryRecord,
  Incident: api.Incident,
  IncidentPage: api.IncidentPage,
  Catalog: api.Catalog,
  Coverage: api.Coverage,
  FeedHealth: api.FeedHealth,
  Project: api.Project,
  ProjectSummary: api.ProjectSummary,
  ProjectCounts: api.ProjectCounts,
  ProjectFinding: api.ProjectFinding,
  ProjectLocation: api.ProjectLocation,
  ProjectPage: api.ProjectPage,
  StoredProject: api.StoredProject,
  ScanUpload: api.ScanUpload,
  StoredScan: api.StoredScan,
  HistoryPage: api.HistoryPage,
  HistoryEntry: api.HistoryEntry,
  BriefFinding: api.BriefFinding,
  Exposure: api.Exposure,
  Inventory: api.InventoryDocument,
  Usage: api.Usage,
  SubscriptionRequest: api.SubscriptionRequest,
  Subscription: api.Subscription,
  Subscriptions: api.Subscriptions,
  WebhookDelivery: api.WebhookDelivery,
  DeliveryPage: api.DeliveryPage,
  WebhookPayload: api.WebhookPayload,
  ProjectPayload: api.ProjectPayload,
  Error: api.ErrorBody,
  RetiredKey: api.RetiredKey,
})) {
  NAMED.add(schema, { id });
}

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const pathOf = (name: string) => `#/components/schemas/${name}`;

/** As input schemas, which allow further fields: clients must tolerate those. */
const OPTIONS: z.core.ToJSONSchemaParams = {
  io: 'input',
  override({ jsonSchema }) {
    if (jsonSchema.format) delete jsonSchema.pattern;
    if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  },
};

/** A reference to a named schema, or else the schema itself. */
export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const name = NAMED.get(schema)?.id;
  return name ? { $ref: pathOf(name) } : z.toJSONSchema(schema, OPTIONS);
}

export function componentSchemas(): Record<string, JsonSchema> {
  const { schemas } = z.toJSONSchema(NAMED, { ...OPTIONS, uri: pathOf });
  return Object.fromEntries(Object.entries(schemas).map(([name, { $id, $schema, ...schema }]) => [name, schema]));
}
