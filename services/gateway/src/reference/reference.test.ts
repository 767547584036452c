import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { catalogRoutes } from '../routes/catalog.ts';
import { checkRoutes } from '../routes/checks.ts';
import { sbomRoutes } from '../routes/sbom.ts';
import { usageRoutes } from '../routes/usage.ts';
import { webhookRoutes } from '../routes/webhooks.ts';
import { openApiDocument } from './openapi.ts';
import { referencePage } from './page.ts';

const document = JSON.parse(JSON.stringify(openApiDocument()));

test('the document is valid OpenAPI 3.1', async () => {
  const validator = new Validator();
  expect([await validator.validate(structuredClone(document)), validator.version]).toEqual([{ valid: true }, '3.1']);
});

test('it describes exactly the routes that are served', () => {
  const lines = (paths) =>
    Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method} ${path}`.toLowerCase().replace(/:\w+|{\w+}/g, '*')),
    );
  const served = [checkRoutes, catalogRoutes, sbomRoutes, usageRoutes, webhookRoutes].flatMap((routes) =>
    lines(routes()),
  );
  expect(lines(document.paths).sort()).toEqual(served.sort());
});

test('the page shows the webhook, links only to what it has, and loads nothing from elsewhere', () => {
  const page = referencePage(document);
  expect(page).toContain('X-Service-Signature');
  expect([...page.matchAll(/href="#(\w+)"/g)].map(([, id]) => id).filter((id) => !page.includes(`id="${id}"`))).toEqual(
    [],
  );
  expect(page).not.toMatch(/<script|(src|href)="(https?:)?\/\/|undefined/);
});
