// Lists what a checkout offers to programs, one fact a line, so that two checkouts can be compared.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunningCheckout } from '@assay/testing';
import { z } from 'zod';
import { allHelp } from './all-help.ts';

type Schema = z.core.JSONSchema.JSONSchema;
/** Whether programs write the value or read it. A writer relies on optional fields, and a reader on required ones. */
type Use = 'written' | 'read';

const readJson = (path: string): unknown => JSON.parse(readFileSync(path, 'utf8'));

/** Every field, type, enumerated value and default. `root` is the document that `$ref` points into. */
function* schemaFacts(place: string, schema: Schema, use: Use, root: unknown = schema): Iterable<string> {
  yield place;
  if (schema.$ref) {
    const steps = schema.$ref.split('/').slice(1);
    const target = steps.reduce((at, step) => (at as Record<string, unknown>)[step], root);
    yield* schemaFacts(place, target as Schema, use, root);
  }
  for (const type of [schema.type ?? []].flat()) yield `${place} may be of type ${type}`;
  for (const value of schema.enum ?? [schema.const ?? []].flat()) yield `${place} may be ${JSON.stringify(value)}`;
  if (schema.default !== undefined) yield `${place} defaults to ${JSON.stringify(schema.default)}`;
  for (const option of [schema.anyOf, schema.oneOf, schema.allOf].flatMap((options) => options ?? []))
    yield* schemaFacts(place, option, use, root);
  if (schema.items) yield* schemaFacts(`${place}[]`, schema.items as Schema, use, root);
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const required = schema.required?.includes(name) ?? false;
    if (required === (use === 'read')) yield `${place}.${name} is ${required ? 'required' : 'optional'}`;
    yield* schemaFacts(`${place}.${name}`, field as Schema, use, root);
  }
}

const jsonSchema = (schema: z.ZodType) => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });

type Content = Record<string, { schema: Schema }>;
interface Operation {
  operationId: string;
  parameters: { name: string; in: string; required: boolean; schema: Schema }[];
  requestBody?: { content: Content };
  responses: Record<string, { headers?: object; content?: Content }>;
}
type Operations = Record<string, Record<string, Operation>>;

/** The API and the webhook, from the OpenAPI document that the gateway serves. */
export async function* httpFacts({ url }: RunningCheckout): AsyncIterable<string> {
  const document = (await (await fetch(`${url}/openapi.json`)).json()) as { paths: Operations; webhooks: Operations };
  for (const [path, methods] of Object.entries({ ...document.paths, ...document.webhooks })) {
    const requestUse = path in document.webhooks ? 'read' : 'written';
    for (const [method, { operationId, parameters, requestBody, responses }] of Object.entries(methods)) {
      const route = `${method.toUpperCase()} ${path}`;
      yield `${route} is called ${operationId}`;
      for (const { name, in: where, required, schema } of parameters) {
        if (!required) yield `${route} ${where} ${name} is optional`;
        yield* schemaFacts(`${route} ${where} ${name}`, schema, requestUse, document);
      }
      for (const [type, { schema }] of Object.entries(requestBody?.content ?? {}))
        yield* schemaFacts(`${route} ${type} body`, schema, requestUse, document);
      for (const [status, { headers = {}, content = {} }] of Object.entries(responses)) {
        yield* ['', ...Object.keys(headers)].map((header) => `${route} ${status} ${header}`);
        for (const { schema } of Object.values(content))
          yield* schemaFacts(`${route} ${status} body`, schema, 'read', document);
      }
    }
  }
}

/** Commands, arguments, flags, choices and defaults, from `--help`. */
export async function* commandFacts(root: string): AsyncIterable<string> {
  for (const [command, help] of await allHelp(root)) yield* helpFacts(command, help.replace(/\n {3,}/g, ' '));
}

function* helpFacts(command: string, help: string): Iterable<string> {
  const entries = (heading: string) =>
    new RegExp(`^${heading}:\\n((?: .*\\n)*)`, 'm').exec(help)?.[1]?.trim().split(/\n */) ?? [];

  const positional = /^Usage: .*/.exec(help)?.[0].match(/<[^>]+>|\[(?!options|command).+?]/g) ?? [];
  yield command;
  for (const [at, argument] of positional.entries()) {
    yield `${command} takes argument ${at + 1}`;
    if (argument[0] === '[') yield `${command} can do without argument ${at + 1}`;
  }
  // A program gives an argument by its place, and never sees what the help calls it.
  for (const [name, entry] of [
    ...entries('Options').map((entry) => [/--[\w-]+/.exec(entry)?.[0], entry] as const),
    ...entries('Arguments').map((entry, at) => [`argument ${at + 1}`, entry] as const),
  ]) {
    yield `${command} ${name}`;
    const choices = /choices: ((?:"[^"]*"(?:, )?)+)/.exec(entry)?.[1]?.match(/"[^"]*"/g) ?? [];
    yield* choices.map((choice) => `${command} ${name} may be ${choice}`);
    const fallback = /default: ("[^"]*"|\d+)\)/.exec(entry)?.[1];
    if (fallback) yield `${command} ${name} defaults to ${fallback}`;
  }
}

/** Each service's environment variables, the chart's values, and the npm scripts. */
export async function* settingFacts(root: string): AsyncIterable<string> {
  for (const service of readdirSync(join(root, 'services'))) {
    const { Settings } = (await import(join(root, 'services', service, 'src/settings.ts'))) as { Settings: z.ZodType };
    yield* schemaFacts(service, jsonSchema(Settings), 'written');
  }
  yield* schemaFacts('chart', readJson(join(root, 'deploy/helm/assay/values.schema.json')) as Schema, 'written');
  const { scripts } = readJson(join(root, 'package.json')) as { scripts: object };
  yield* Object.keys(scripts).map((script) => `npm run ${script}`);
}

/** Streams, consumers, subjects and events, and the requests that an older command or replica may send. */
export async function* busFacts(root: string): AsyncIterable<string> {
  const contracts = (await import(join(root, 'packages/contracts/src/index.ts'))) as Record<string, unknown>;
  const members = Object.values(contracts).flatMap((value) =>
    value && Object.getPrototypeOf(value) === Object.prototype ? (Object.values(value) as unknown[]) : [value],
  );
  for (const member of members) {
    if (typeof member === 'string' && /^[a-z]+\.[a-z]+$/.test(member)) yield `subject ${member}`;
    if (typeof member !== 'object' || member === null) continue;
    if ('subjects' in member) yield `stream of ${String(member.subjects)}`;
    if ('stream' in member && 'name' in member) yield `consumer ${String(member.name)} of ${String(member.stream)}`;
    if ('subject' in member && 'request' in member && 'reply' in member) {
      yield* schemaFacts(`${String(member.subject)} request`, jsonSchema(member.request as z.ZodType), 'written');
      yield* schemaFacts(`${String(member.subject)} reply`, jsonSchema(member.reply as z.ZodType), 'read');
    }
  }
  yield* schemaFacts('CompromiseEvent', jsonSchema(contracts.CompromiseEvent as z.ZodType), 'written');
  for (const name of ['AdvisoriesChanged', 'CallsRecorded', 'DeadLetter'])
    yield* schemaFacts(name, jsonSchema(contracts[name] as z.ZodType), 'read');
}

/** The names and types of each service's own metrics. */
export async function* metricFacts({ metrics_ports }: RunningCheckout): AsyncIterable<string> {
  for (const [service, port] of Object.entries(metrics_ports)) {
    const page = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
    for (const [, metric] of page.matchAll(/^# TYPE (assay_.*)/gm)) yield `${service} ${metric}`;
  }
}
