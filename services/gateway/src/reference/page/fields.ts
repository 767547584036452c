import type { Content } from '../described.ts';
import type { JsonSchema } from '../schemas.ts';
import { code, paragraph, prose, table, type Section } from './html.ts';

export const nameOf = (name: string, required: boolean) =>
  code(name) + (required ? '' : ' <small class="muted">optional</small>');

export function typeOf(schema: JsonSchema): string {
  const name = schema.$ref?.split('/').at(-1);
  if (name) return `<a href="#${name}">${name}</a>`;
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (values) return values.map((value) => code(String(value))).join(', ');
  return schema.type === 'array'
    ? `array of ${typeOf(schema.items as JsonSchema)}`
    : (schema.format ?? [schema.type].flat().join(' or '));
}

/** A row per field. The fields of an object that has no name of its own follow it. */
function fieldsOf(schema: JsonSchema, prefix = ''): string[][] {
  return Object.entries((schema.properties ?? {}) as Record<string, JsonSchema>).flatMap(([name, field]) => [
    [nameOf(prefix + name, schema.required?.includes(name) ?? false), typeOf(field), prose(field.description)],
    ...(field.items
      ? fieldsOf(field.items as JsonSchema, `${prefix}${name}[].`)
      : fieldsOf(field, `${prefix}${name}.`)),
  ]);
}

/** Every media type of a body has the same schema. */
export function bodyOf(content: Content = {}): string {
  const [first] = Object.values(content);
  return first ? typeOf(first.schema) : '';
}

export const schemaSection = ([name, schema]: [string, JsonSchema]): Section => ({
  id: name,
  title: name,
  content: [
    !schema.description && schema.type === 'array' ? `<p>An ${typeOf(schema)}.</p>` : paragraph(schema.description),
    table(['Field', 'Type', 'Meaning'], fieldsOf(schema)),
  ],
});
