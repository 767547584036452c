import { RiskState, Verdict } from '@assay/api';
import { z } from 'zod';

type Test = (value: unknown) => boolean;

/** A gate acts on these, so an unknown value must be an error. The contract never adds to them. */
const CLOSED = [Verdict, RiskState].map(({ options }) => options.join());

export const isOpen = (schema: z.ZodEnum) => !CLOSED.includes(schema.options.join());

const isOfType =
  (type: string): Test =>
  (value) =>
    typeof value === type;

function objectTest({ shape }: z.ZodObject): Test {
  const fields = Object.entries<z.core.$ZodType>(shape).map(([name, field]) => ({ name, test: conformsTo(field) }));
  return (value) =>
    typeof value === 'object' &&
    value !== null &&
    fields.every(({ name, test }) => test((value as Record<string, unknown>)[name]));
}

/**
 * Tells whether a response has the fields and types of its schema. It takes what a later server may add: fields,
 * enumerated values and forms of text. Parsing with zod would copy the response, and take several times as long.
 */
export function conformsTo(schema: z.core.$ZodType): Test {
  if (schema instanceof z.ZodObject) return objectTest(schema);
  if (schema instanceof z.ZodArray) {
    const test = conformsTo(schema.element);
    return (value) => Array.isArray(value) && value.every(test);
  }
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) {
    const [test, nothing] = [conformsTo(schema.unwrap()), schema instanceof z.ZodNullable ? null : undefined];
    return (value) => value === nothing || test(value);
  }
  if (schema instanceof z.ZodUnion) {
    const tests = schema.options.map(conformsTo);
    return (value) => tests.some((test) => test(value));
  }
  if (schema instanceof z.ZodEnum) {
    const options: unknown[] = schema.options;
    return isOpen(schema) ? isOfType('string') : (value) => options.includes(value);
  }
  if (schema instanceof z.ZodLiteral) return isOfType(typeof schema.value);
  const { type } = schema._zod.def;
  return ['string', 'number', 'boolean'].includes(type)
    ? isOfType(type)
    : (value) => z.safeParse(schema, value).success;
}
