import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';

interface Document {
  paths: Record<string, Record<string, { responses: Record<string, { content?: object }> } | undefined>>;
}

/** Checks real traffic against the OpenAPI document that the gateway serves. */
export async function contractOf(url: string) {
  const document = (await (await fetch(`${url}/openapi.json`)).json()) as Document;
  const ajv = formats.default(new Ajv2020({ strict: false })).addSchema(document, 'api');
  const templates = Object.keys(document.paths).map((template) => ({
    template,
    pattern: new RegExp(`^${template.replace(/{\w+}/g, '[^/]+')}(\\?|$)`),
  }));

  /** Throws unless `value` fits the schema at that place in the document. */
  function assertFits(place: string[], value: unknown): void {
    const validate = ajv.getSchema(
      `api#/${place.map((step) => encodeURIComponent(step.replaceAll('/', '~1'))).join('/')}`,
    );
    if (!validate?.(value))
      throw new Error(`${place.join(' ')} does not fit the OpenAPI document: ${ajv.errorsText(validate?.errors)}`);
  }

  return {
    assertFits,
    observe: (method: string, path: string, { status, body }: { status: number; body: unknown }): void => {
      const template = templates.find(({ pattern }) => pattern.test(path))?.template ?? '';
      const operation = document.paths[template]?.[method.toLowerCase()];
      if (!operation || status === 431) return; // Such a request reached no operation.
      const declared = operation.responses[status];
      if (!declared) throw new Error(`The OpenAPI document does not declare ${status} for ${method} ${template}`);
      if (declared.content || body !== undefined) {
        assertFits(
          [
            'paths',
            template,
            method.toLowerCase(),
            'responses',
            String(status),
            'content',
            'application/json',
            'schema',
          ],
          body,
        );
      }
    },
  };
}
