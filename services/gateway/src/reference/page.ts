import type { Described, OpenApiDocument } from './openapi.ts';
import type { JsonSchema } from './schemas.ts';

const escape = (text: string) => text.replace(/[&<>"]/g, (found) => `&#${found.charCodeAt(0)};`);
const prose = (text = '') => escape(text).replace(/`([^`]+)`/g, '<code>$1</code>');
const code = (text: string) => `<code>${escape(text)}</code>`;
const nameOf = (name: string, required: boolean) => code(name) + (required ? '' : ' <small>optional</small>');

function table(header: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const line = (tag: string, cells: string[]) => `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join('')}</tr>`;
  return `<table><thead>${line('th', header)}</thead><tbody>${rows.map((cells) => line('td', cells)).join('')}</tbody></table>`;
}

function typeOf(schema: JsonSchema): string {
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

const bodyOf = (content: Described['responses'][string]['content']) =>
  Object.values(content ?? {})
    .slice(0, 1)
    .map(({ schema }) => typeOf(schema))
    .join('');

function operationSection({ method, path, operation }: { method: string; path: string; operation: Described }): string {
  const { operationId, summary, description, parameters, requestBody, responses } = operation;
  const types = Object.keys(requestBody?.content ?? {})
    .map(code)
    .join(' or ');
  return `<section id="${operationId}"><h3>${escape(summary)}</h3>
    <p class="route"><b>${method.toUpperCase()}</b> ${escape(path)}</p><p>${prose(description)}</p>
    ${table(
      ['Parameter', 'In', 'Type', 'Meaning'],
      parameters.map((one) => [nameOf(one.name, one.required), one.in, typeOf(one.schema), prose(one.description)]),
    )}
    ${requestBody ? `<p>Body: ${bodyOf(requestBody.content)}, as ${types}.</p>` : ''}
    ${table(
      ['Status', 'Body', 'Meaning'],
      Object.entries(responses).map(([status, one]) => [status, bodyOf(one.content), prose(one.description)]),
    )}</section>`;
}

/** The OpenAPI document as one page, with no script and nothing from another host. */
export function referencePage({ info, paths, webhooks, components }: OpenApiDocument): string {
  const operations = Object.entries({ ...paths, ...webhooks }).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method, path, operation })),
  );
  const groups = [...new Set(operations.flatMap(({ operation }) => operation.tags))].map((tag) => ({
    tag,
    members: operations.filter(({ operation }) => operation.tags.includes(tag)),
  }));
  const links = groups.map(
    ({ tag, members }) =>
      `<h2>${tag}</h2>${members.map(({ operation }) => `<a href="#${operation.operationId}">${escape(operation.summary)}</a>`).join('')}`,
  );
  const schemas = Object.entries(components.schemas).map(([name, schema]) => {
    const remark = schema.description ? prose(schema.description) : schema.type === 'array' && `An ${typeOf(schema)}.`;
    return `<section id="${name}"><h3>${name}</h3>${remark ? `<p>${remark}</p>` : ''}${table(['Field', 'Type', 'Meaning'], fieldsOf(schema))}</section>`;
  });

  return `<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${info.title}</title><link rel="icon" href="data:,"><link rel="stylesheet" href="/docs/style.css"></head><body>
    <nav aria-label="Contents">${links.join('')}<h2>More</h2><a href="#schemas">Schemas</a><a href="/openapi.json">openapi.json</a><a href="/portal">Portal</a></nav>
    <main><h1>${info.title}</h1><p>${prose(info.description)}</p>
    ${groups.map(({ tag, members }) => `<h2>${tag}</h2>${members.map(operationSection).join('')}`).join('')}
    <h2 id="schemas">Schemas</h2>${schemas.join('')}</main></body></html>`;
}

export const STYLE = `
  :root { color-scheme: light dark; --ink: #1a2129; --soft: #55616d; --line: #dbe1e6; --tint: #f3f6f8; --accent: #0b6b64; --paper: #fff }
  @media (prefers-color-scheme: dark) { :root { --ink: #e4e9ee; --soft: #9aa7b3; --line: #2c353e; --tint: #1a2128; --accent: #5fd0c5; --paper: #11161b } }
  body { margin: 0; font: 15px/1.55 system-ui, sans-serif; color: var(--ink); background: var(--paper) }
  nav { padding: 0.5rem 1.5rem 1.5rem; background: var(--tint); box-sizing: border-box }
  nav h2, th { font-size: 0.75rem; letter-spacing: 0.05em; text-transform: uppercase; color: var(--soft) }
  nav h2 { margin: 1.2rem 0 0.3rem }
  nav a { display: block; padding: 0.15rem 0; text-decoration: none }
  main { max-width: 54rem; padding: 1rem 1.25rem 4rem }
  main h2 { margin-top: 3rem; padding-bottom: 0.4rem; border-bottom: 2px solid var(--line) }
  section { margin-top: 2.2rem; overflow-x: auto }
  h3 { margin: 0 0 0.5rem }
  a, .route b { color: var(--accent) }
  small { color: var(--soft) }
  code, .route { font: 0.9em ui-monospace, monospace }
  .route { margin: 0; padding: 0.6rem 0.8rem; border-radius: 6px; background: var(--tint); overflow-wrap: anywhere }
  table { width: 100%; margin: 0.8rem 0; border-collapse: collapse }
  th, td { padding: 0.35rem 0.9rem 0.35rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
  @media (min-width: 56rem) { nav { position: fixed; inset: 0 auto 0 0; width: 17rem; overflow-y: auto } main { margin-left: 19rem } }`;
