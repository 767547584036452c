// Runs at build time. It writes the API's schemas as plain TypeScript, so that the published types need no zod.
import * as api from '@assay/api';
import { z } from 'zod';
import { isOpen } from './conformance.ts';

/** A response is read, and may hold values that a later server adds. A request is written, and may not. */
type Use = 'read' | 'written';
type Schema = z.core.$ZodType;

const NAMES = new Map<unknown, string>(Object.entries(api).map(([name, value]) => [value, name]));

/** `string & {}` takes any text, and still lets an editor offer the known values. */
const ANY_OTHER = { string: '(string & {})', boolean: 'boolean' };

const oneOf = (values: unknown[], other?: string) =>
  [...values.map((value) => JSON.stringify(value)), ...(other ? [other] : [])].join(' | ');

const indented = (lines: string[]) => `{\n${lines.join('\n').replace(/^/gm, '  ')}\n}`;

const comment = (text?: string) => (text ? `/** ${text.replaceAll('*/', '*\\/')} */\n` : '');

function descriptionOf(schema: Schema): string | undefined {
  const isWrapper = schema instanceof z.ZodOptional || schema instanceof z.ZodNullable;
  return z.globalRegistry.get(schema)?.description ?? (isWrapper ? descriptionOf(schema.unwrap()) : undefined);
}

const isOptional = (schema: Schema) => z.safeParse(schema, undefined).success;

export function declareShapes(): string {
  const declared = new Map<string, string>();

  function typeOf(schema: Schema, use: Use): string {
    const name = NAMES.get(schema);
    if (!name || !(schema instanceof z.ZodObject || (schema instanceof z.ZodEnum && !isOpen(schema))))
      return spelledOut(schema, use);
    const type = spelledOut(schema, use);
    if ((declared.get(name) ?? type) !== type) throw new Error(`${name} differs between requests and responses`);
    declared.set(name, type);
    return name;
  }

  function spelledOut(schema: Schema, use: Use): string {
    if (schema instanceof z.ZodObject)
      return indented(
        Object.entries<Schema>(schema.shape).map(
          ([name, field]) =>
            `${comment(descriptionOf(field))}${name}${isOptional(field) ? '?' : ''}: ${typeOf(field, use)};`,
        ),
      );
    if (schema instanceof z.ZodArray) return `Array<${typeOf(schema.element, use)}>`;
    if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault)
      return `${typeOf(schema.unwrap(), use)} | undefined`;
    if (schema instanceof z.ZodNullable) return `${typeOf(schema.unwrap(), use)} | null`;
    if (schema instanceof z.ZodUnion) return schema.options.map((option) => typeOf(option, use)).join(' | ');
    if (schema instanceof z.ZodPipe) return typeOf(use === 'read' ? schema.out : schema.in, use);
    if (schema instanceof z.ZodEnum)
      return oneOf(schema.options, use === 'read' && isOpen(schema) ? ANY_OTHER.string : undefined);
    if (schema instanceof z.ZodLiteral) {
      const other = ANY_OTHER[typeof schema.value === 'boolean' ? 'boolean' : 'string'];
      return oneOf([schema.value], use === 'read' ? other : undefined);
    }
    const { type } = schema._zod.def;
    if (type === 'string' || type === 'number' || type === 'boolean') return type;
    throw new Error(`A schema of the type ${type} cannot be declared yet`);
  }

  function requestOf({ params, query, body, upload }: api.Endpoint): string {
    const parts = Object.entries({ params, query, body: body?.schema }).flatMap(([name, schema]) =>
      schema ? [`${name}${schema.safeParse({}).success ? '?' : ''}: ${typeOf(schema, 'written')};`] : [],
    );
    if (upload) parts.push(`${comment(upload.schema.description)}upload: string;`);
    return parts.length > 0 ? indented(parts) : 'Record<string, never>';
  }

  const perEndpoint = (describe: (endpoint: api.Endpoint) => string) =>
    indented(
      Object.entries<api.Endpoint>(api.ENDPOINTS).map(
        ([id, endpoint]) => `${comment(`${endpoint.summary}. ${endpoint.description}`)}${id}: ${describe(endpoint)};`,
      ),
    );

  typeOf(api.ComponentContext, 'written');
  declared.set('Requests', perEndpoint(requestOf));
  declared.set(
    'Responses',
    perEndpoint(({ ok }) => (ok.schema ? typeOf(ok.schema, 'read') : 'undefined')),
  );
  return [...declared].map(([name, type]) => `export type ${name} = ${type};\n`).join('\n');
}
