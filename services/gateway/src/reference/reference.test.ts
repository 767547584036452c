import { ENDPOINTS } from '@assay/api';
import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { openApiDocument } from './openapi.ts';
import { referencePage } from './page.ts';

const document = JSON.parse(JSON.stringify(openApiDocument()));

test('the document is valid OpenAPI 3.1', async () => {
  const validator = new Validator();
  expect([await validator.validate(structuredClone(document)), validator.version]).toEqual([{ valid: true }, '3.1']);
});

test.each(Object.entries(ENDPOINTS))('%s validates exactly the parameters in its path', (_, { path, params }) => {
  expect(Object.keys(params?.shape ?? {})).toEqual([...path.matchAll(/{(\w+)}/g)].map(([, name]) => name));
});

test('the page shows the webhook, links only to what it has, and loads nothing from elsewhere', () => {
  const page = referencePage(document);
  expect(page).toContain('X-Service-Signature');
  expect([...page.matchAll(/href="#(\w+)"/g)].map(([, id]) => id).filter((id) => !page.includes(`id="${id}"`))).toEqual(
    [],
  );
  expect(page).not.toMatch(/<script|(src|href)="(https?:)?\/\/|undefined/);
});
