import { RiskState, Verdict } from '@assay/api';
import { z } from 'zod';

/** A gate acts on these, so an unknown value must be an error. The contract never adds to them. */
const CLOSED = [Verdict, RiskState].map(({ options }) => options.join());

/** The same schema, but accepting what a later server may add: fields, enumerated values and time zone offsets. */
export function withOpenEnums(schema: z.core.$ZodType): z.ZodType {
  if (schema instanceof z.ZodObject) {
    const fields = Object.entries<z.core.$ZodType>(schema.shape);
    return z.looseObject(Object.fromEntries(fields.map(([name, field]) => [name, withOpenEnums(field)])));
  }
  if (schema instanceof z.ZodArray) return z.array(withOpenEnums(schema.element));
  if (schema instanceof z.ZodOptional) return withOpenEnums(schema.unwrap()).optional();
  if (schema instanceof z.ZodNullable) return withOpenEnums(schema.unwrap()).nullable();
  if (schema instanceof z.ZodISODateTime) return z.iso.datetime({ offset: true });
  if (schema instanceof z.ZodLiteral) return typeof schema.value === 'boolean' ? z.boolean() : z.string();
  const isOpen = schema instanceof z.ZodEnum && !CLOSED.includes(schema.options.join());
  return isOpen ? z.string() : (schema as z.ZodType);
}
