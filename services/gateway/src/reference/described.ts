import type { z } from 'zod';
import { jsonSchemaOf, type JsonSchema } from './schemas.ts';

export type Content = Record<string, { schema: JsonSchema; example?: unknown }>;

export const content = (
  schema: z.ZodType,
  example?: unknown,
  types: readonly string[] = ['application/json'],
): Content => Object.fromEntries(types.map((type) => [type, { schema: jsonSchemaOf(schema), example }]));

/** An operation of the OpenAPI document. */
export interface Described {
  operationId: string;
  tags: string[];
  summary: string;
  description: string;
  security?: never[];
  parameters: {
    name: string;
    in: string;
    required: boolean;
    description?: string;
    schema: JsonSchema;
    example?: unknown;
  }[];
  requestBody?: { required: boolean; content: Content };
  responses: Record<string, { description: string; headers?: object; content?: Content }>;
  'x-codeSamples'?: { lang: string; label: string; source: string }[];
}
