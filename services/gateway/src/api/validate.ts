import { PARAMETER_ERRORS, type Endpoint } from '@assay/api';
import { z } from 'zod';
import { readJson, single, validated } from '../http/input.ts';
import { Refusal, type Call } from '../http/reply.ts';

type Lookup = (name: string) => string | undefined;

/** Ordinary parameters are validated together, so that one 422 names them all. Those with their own status follow. */
function parameterReader({ shape, def }: z.ZodObject = z.object({})) {
  const fields = Object.entries<z.ZodType>(shape).map(([name, schema]) => ({
    name,
    schema,
    error: PARAMETER_ERRORS[name],
  }));
  const ordinary = fields.filter(({ error }) => !error);
  const together = z
    .object(Object.fromEntries(ordinary.map(({ name, schema }) => [name, schema])))
    .check(...((def.checks ?? []) as z.core.$ZodCheck<object>[]));

  return (lookup: Lookup) => {
    const given: Record<string, unknown> = {};
    for (const { name } of ordinary) given[name] = lookup(name);
    const values = validated(together, given);
    for (const { name, schema, error } of fields) {
      if (!error) continue;
      const parsed = schema.safeParse(lookup(name));
      if (!parsed.success) throw new Refusal(...error);
      values[name] = parsed.data;
    }
    return values;
  };
}

/** Makes the function that validates an endpoint's path, query and body, in that order. It throws a Refusal. */
export function requestReader({ params, query, body }: Endpoint) {
  const [readParams, readQuery] = [parameterReader(params), parameterReader(query)];
  return async (call: Call) => ({
    params: readParams((name) => call.params[name]),
    query: readQuery((name) => single(call.query, name)),
    body: body && validated(body.schema, await readJson(call), body.invalid),
  });
}
